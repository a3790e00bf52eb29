import type { KubeObject } from "@/lib/kube/object";
import type { ClusterIndex } from "../cluster-index";
import { type ObjectOutcomes, refOf } from "../object-outcomes";
import type { UpgradeWarning } from "../types";
import type { DeployHook } from "./hooks";
import type { Pair } from "./pairs";
import type { UpgradeInput } from "./plan";
import type { Continued } from "./successors";

/** What each check of an upgrade is given. */
export interface CheckContext {
  upgrade: UpgradeInput;
  /** Every object of the release, changed or not. */
  pairs: Pair[];
  /** What is there on both sides: the pairs that are, renamed workloads, and live objects that the release takes over. */
  continued: Continued[];
  /** The hooks that this deploy runs. */
  hooks: DeployHook[];
  /** What a hook deletes and Helm then creates anew, so that none of its fields is fixed or another manager's. */
  remade?: KubeObject[];
  /** Nothing for an object outside the release. */
  pairOf(object: KubeObject): Pair | undefined;
  /** The same, or else the two sides of a hook that this deploy makes anew. */
  pairOrHookOf(object: KubeObject): Pair | undefined;
  /** The cluster before the upgrade. Unless `seesCluster`, it has only the release's own objects. */
  now: ClusterIndex;
  /** What goes and breaks. Its index is the cluster with the new version written, and nothing deleted yet. */
  outcomes: ObjectOutcomes;
  /** The live object, whole and with its field managers, if it was read. */
  liveOf(object: KubeObject): KubeObject | undefined;
  /**
   * Whether `now` has what lies outside the release. Ask only when the answer depends on it: an upgrade is first planned
   * from the release alone, and the whole cluster is read if a check has asked.
   */
  seesCluster(): boolean;
}

/** Harm that a check found, or could not rule out. No text in it quotes a secret value. */
export interface UpgradeFinding extends Pick<UpgradeWarning, "code" | "text" | "field" | "link"> {
  risk: "outage" | "unknown";
  /** The object whose change does it. */
  object?: KubeObject;
  /** What stops working, or may. By default, `object`. */
  hurts?: KubeObject[];
  fix: string;
}

/** One sentence on what a check looked at and found harmless. */
export interface Passed {
  checked: string;
}

/** Gives nothing when the upgrade has nothing of its kind. */
export type UpgradeCheck = (context: CheckContext) => (UpgradeFinding | Passed)[];

export const isFinding = (result: UpgradeFinding | Passed): result is UpgradeFinding => "code" in result;

/** A finding also shows in the outcomes or the doubts, which a policy goes by. */
export function markFinding(
  outcomes: ObjectOutcomes,
  { risk, object, hurts, ...warning }: UpgradeFinding,
): UpgradeWarning {
  const hurt = hurts?.length ? hurts : object ? [object] : [];
  for (const victim of hurt) outcomes.mark(victim, risk === "outage" ? "broken" : "unknown", warning.text);
  if (risk === "unknown" && hurt.every((victim) => outcomes.goes(victim))) outcomes.doubts.add(warning.text);
  return { ...warning, object: object && refOf(object), hurts: hurts?.length ? hurts.map(refOf) : undefined };
}
