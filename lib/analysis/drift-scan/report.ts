import { sum } from "@/lib/base/collections";
import { Acceptances } from "@/lib/drift/acceptances";
import { shown, tellingFirst } from "@/lib/drift/comparison";
import type { Difference, DriftState, ObjectId, Remark } from "@/lib/drift/types";
import type { Fleet } from "@/lib/fleet/fleet";
import type { Unread } from "@/lib/plan/types";
import { acceptanceOf } from "./accepted";
import type { DriftScanPart } from "./drift-scan";
import { type BundleRuleProblem, type Found, foundIn, remarksOf, ruleProblemsIn, worstFirst } from "./found";

export interface ReportedObject extends ObjectId {
  cluster: string;
  /** The bundle's name. */
  bundle: string;
  state: Exclude<DriftState, "not-owned">;
  reason: string;
  /** Set when it exists and is not this bundle's. */
  owner?: string;
  liveKnown: boolean;
  fleetReports: boolean;
  hook: boolean;
  differences: (Difference & { desired?: string; live?: string })[];
  remarks: Remark[];
  snippet?: string;
}

export interface AcceptedObject extends ReportedObject {
  acceptance: { by: string; at: string; reason: string; until?: string };
}

/** The JSON of `holdfast drift`. Only `resources` is drift that nobody has accepted. */
export interface DriftReport {
  resources: ReportedObject[];
  additions: ReportedObject[];
  falseAlarms: ReportedObject[];
  accepted: AcceptedObject[];
  ruleProblems: BundleRuleProblem[];
  /** How many objects were compared. */
  checked: number;
  unread: Unread[];
}

function reported(found: Found, fleet: Fleet): ReportedObject {
  const { ref, state, reason, owner, liveKnown, fleetClaim, isHook, snippet, desired, live, differences } =
    found.finding;
  return {
    cluster: found.cluster,
    bundle: found.bundle.split("/").at(-1) ?? "",
    ...ref,
    state: state === "not-owned" ? "modified" : state,
    reason,
    owner: state === "not-owned" ? (owner ?? "unknown") : undefined,
    liveKnown,
    fleetReports: Boolean(fleetClaim),
    hook: isHook,
    differences: tellingFirst(differences)
      .map((difference) => shown({ left: desired, right: live }, difference))
      // Every object has dozens of fields that the server filled in.
      .filter((difference) => difference.verdict !== "equivalent" || difference.desired !== undefined),
    remarks: remarksOf(found, fleet),
    snippet,
  };
}

export function driftReportOf(
  driftScan: DriftScanPart,
  fleet: Fleet,
  acceptances = new Acceptances([], 0),
): DriftReport {
  const all: ReportedObject[] = [];
  const accepted: AcceptedObject[] = [];
  for (const found of foundIn(driftScan).sort(worstFirst)) {
    const spec = acceptanceOf(found, acceptances)?.spec;
    const acceptance = spec && { by: spec.by, at: spec.at, reason: spec.reason, until: spec.until };
    if (acceptance) accepted.push({ ...reported(found, fleet), acceptance });
    else all.push(reported(found, fleet));
  }
  const clusters = driftScan.clusters();
  const unsettled = clusters.filter((cluster) => cluster.isAwaited());
  return {
    resources: all.filter(({ state }) => state !== "added" && state !== "false-alarm"),
    additions: all.filter(({ state }) => state === "added"),
    falseAlarms: all.filter(({ state }) => state === "false-alarm"),
    accepted,
    ruleProblems: ruleProblemsIn(driftScan),
    checked: sum(clusters.flatMap((cluster) => cluster.checked().map(({ objects }) => objects))),
    unread: [
      ...driftScan.unread(),
      ...unsettled.map(({ id }) => ({ cluster: id, reason: "A release there changed each time that it was checked" })),
    ],
  };
}

export function driftExitStatus({ resources, unread }: DriftReport, allowUnread: boolean) {
  if (resources.length) return 1;
  return unread.length && !allowUnread ? 2 : 0;
}
