import { gunzipSync, gzipSync } from "node:zlib";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { API, GROUP } from "@/lib/kube/holdfast-group";
import { type KubeObject, type Metadata, type Resource, resource, type Target } from "@/lib/kube/object";
import type { Cause, Plan, Risk } from "@/lib/plan/types";
import type { PolicySelector } from "@/lib/policy/selector";
import { migrate } from "./migrate";
import { isOpenPhase, type OpenPhase } from "./phases";
import type { ApprovalCount, Decided, HoldStatus, In } from "./state";

/** What Holdfast stores of holds. docs/reference/gate.md describes the format, which later versions must open. */

/** On a held deployment. Fleet replaces its labels whenever it writes it, so the loss of this one shows that it has. */
export const HELD_LABEL = `${GROUP}/held`;

/** etcd refuses an object of 1.5 MiB. */
const LARGEST_STORED_PLANS = 1_000_000;

export interface Subject {
  /** For an uninstall that a guard refused, the Secret of the release's newest revision. */
  target: Target;
  /** The release's name, for such an uninstall. */
  release?: string;
}

/** A deletion that the gate or a guard refused, or an upgrade that the gate keeps from the agent. */
export interface Hold extends KubeObject {
  spec: Subject;
  status: HoldStatus;
}

/** One that may not have been stored yet. */
export type NewHold = KubeObject & Pick<Hold, "spec"> & { status?: HoldStatus };

/** The change that an approval ahead is for. */
export interface Ahead {
  about: "deletion" | "upgrade";
  cluster: string;
  /** `NAMESPACE/NAME` */
  bundle: string;
  /** The deployment's. Absent for a first install. */
  uid?: string;
  /** Of what Fleet has staged. */
  version?: string;
  /** Of a review: the digest that each of these Bundles must have, and the GitRepo as it was at that time. */
  contents?: Record<string, string>;
  gitRepo?: string;
  repoBefore?: { commit?: string; generation?: number };
}

export interface DecidedItem {
  /** The hold's name, or an id of the same form for a release that is not held. */
  id: string;
  episode: number;
  titles: string[];
  clusters: string[];
  fingerprint: string;
  /** The PlanSet that holds the plans as they were shown. */
  planSet: string;
  /** Where its plans begin and end in that PlanSet, when it shares it with other items. */
  span?: [from: number, to: number];
  risk?: Risk;
  cause?: Cause;
  /** The id of the page that it was decided on, and so of its receipt. */
  page?: string;
  approvals?: ApprovalCount;
  /** Set when it has no hold yet. */
  ahead?: Ahead;
}

/** Never changed once made. Its name has its sequence number, so that of two made at once only one can be stored. */
export interface Decision extends KubeObject {
  spec: Decided & { items: DecidedItem[] };
}

export const TIMING_VERDICTS = ["promote", "break-freeze", "freeze", "end-freeze"] as const;

/** A Decision that approves nothing, and says only when changes may go. */
export interface TimingDecision extends KubeObject {
  spec: Pick<Decided, "sequence" | "by" | "at" | "reason" | "requestId"> & {
    verdict: (typeof TIMING_VERDICTS)[number];
    /** The holds that are promoted, or for which a freeze is broken. */
    items: DecidedItem[];
    freeze?: PolicySelector & { workspace: string; until: string };
    /** The sequence number of the freeze that it ends. */
    ends?: number;
  };
}

export type StoredDecision = Decision | TimingDecision;

export const isTiming = (decision: StoredDecision): decision is TimingDecision =>
  TIMING_VERDICTS.some((verdict) => verdict === decision.spec.verdict);

/** Plans can be large, so they are kept apart from the records that are watched. */
export interface PlanSet extends KubeObject {
  spec: { fingerprint: string; gzip: string };
}

const holdResource = (kind: string, plural: string): Resource<Hold> => ({ ...resource(API, kind, plural), migrate });

export const HOLDS = holdResource("Hold", "holds");
/** One for each deployment. Each version that Fleet stages for it is an episode. */
export const UPGRADE_HOLDS = holdResource("UpgradeHold", "upgradeholds");
/** What a guard refused. It is stored on the guard's own cluster. */
export const ATTEMPTS = holdResource("Attempt", "attempts");
export const DECISIONS = resource<StoredDecision>(API, "Decision", "decisions");
export const PLAN_SETS = resource<PlanSet>(API, "PlanSet", "plansets");

export const holdName = (kind: string, uid: string | undefined) => `${kind.toLowerCase()}-${uid}`;
export const upgradeHoldName = (uid: string | undefined) => holdName("upgrade", uid);
export const isUpgradeId = (id: string) => id.startsWith(upgradeHoldName(""));
export const decisionName = (sequence: number) => `decision-${String(sequence).padStart(6, "0")}`;

export const holdTypeOf = ({ kind }: NewHold) => [UPGRADE_HOLDS, ATTEMPTS].find((type) => type.kind === kind) ?? HOLDS;

export const newHold = ({ apiVersion, kind }: Resource, name: string, spec: Subject): NewHold => ({
  apiVersion,
  kind,
  metadata: { name },
  spec,
});

/** A `request` is for the deletion of a Cluster, a namespace or the like. */
export function kindOf({ kind, spec }: NewHold) {
  if (kind === UPGRADE_HOLDS.kind) return "upgrade";
  if (kind === ATTEMPTS.kind) return "attempt";
  return spec.target.kind === BUNDLE_DEPLOYMENTS.kind ? "deployment" : "request";
}

export const isOpen = (hold: NewHold | undefined): hold is Hold & { status: In<OpenPhase> } =>
  hold?.status !== undefined && isOpenPhase(hold.status);

export const targetOf = ({ spec: { target } }: Pick<Hold, "spec">): KubeObject => ({
  apiVersion: target.apiVersion,
  kind: target.kind,
  metadata: { namespace: target.namespace, name: target.name, uid: target.uid },
});

/** Absent when the plans are too large to store. */
export function planSet(metadata: Metadata, fingerprint: string, plans: Plan[] | object): PlanSet | undefined {
  const gzip = gzipSync(JSON.stringify(plans)).toString("base64");
  return gzip.length > LARGEST_STORED_PLANS
    ? undefined
    : { apiVersion: API, kind: PLAN_SETS.kind, metadata, spec: { fingerprint, gzip } };
}

export const plansIn = <Stored = Plan[]>({ spec }: PlanSet) =>
  JSON.parse(gunzipSync(Buffer.from(spec.gzip, "base64"), { maxOutputLength: 256 * 2 ** 20 }).toString()) as Stored;
