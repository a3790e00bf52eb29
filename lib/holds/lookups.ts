import { groupBy, present, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import type { BundleDeployment } from "@/lib/fleet/types";
import { BUNDLE_DEPLOYMENTS, CLUSTERS } from "@/lib/fleet/types";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { deploymentCause, requestCause } from "@/lib/plan/causes/deployment";
import { releaseName } from "@/lib/plan/headline";
import { described } from "@/lib/plan/object-outcomes";
import { scopeOf } from "@/lib/plan/scope";
import type { Plan } from "@/lib/plan/types";
import { type GatePolicies, policiesOf } from "@/lib/policy/policies";
import { decisionOn } from "./decisions";
import type { Observation } from "./facts";
import { withdrawalsOf } from "./items-ahead";
import { clearanceOf, isLive, keepOf, usedClearance } from "./phases";
import {
  type Decision,
  type Hold,
  isOpen,
  isTiming,
  kindOf,
  type StoredDecision,
  type TimingDecision,
  targetOf,
} from "./records";

/** Look-ups in the gate's records and Fleet's objects, as pure functions. */

export const isForDeployment = (hold: Hold) => hold.spec.target.kind === BUNDLE_DEPLOYMENTS.kind;

const coveringHolds = oncePer((holds: Hold[]) =>
  groupBy(
    holds.flatMap((hold) => (clearanceOf(hold.status)?.covers ?? []).map((uid) => ({ uid, hold }))),
    ({ uid }) => uid,
  ),
);

/** The deletions, such as a Cluster's, that this object follows from, with their used clearances. */
const covering = (holds: Hold[], uid: string, now: number) =>
  (coveringHolds(holds).get(uid) ?? []).flatMap(({ hold: { spec, status } }) => {
    // The releases of a Cluster are kept before it goes, and those of a GitRepo afterwards.
    const isHandedDown = keepOf(status) !== undefined && spec.target.kind !== CLUSTERS.kind;
    // A keep is handed down for as long as it is awaited, so that a gate which was down does not drop it.
    const awaited = isHandedDown && (status.phase === "Begun" || status.phase === "Finishing");
    const clearance = awaited ? status.clearance : usedClearance(status, now);
    return clearance ? { clearance, isHandedDown, isInDoubt: status.phase === "Begun" && !isLive(clearance, now) } : [];
  });

/** The clearance that takes the object with it. One that began and has run out may have come to nothing, and does not. */
export const clearedAbove = ({ holds }: Pick<Records, "holds">, uid: string, now: number) =>
  covering(holds, uid, now).find(({ isHandedDown, isInDoubt }) => !isHandedDown && !isInDoubt)?.clearance;

/** The decisions about each item's episode, oldest first, by `decisionKey`. */
function byItem<D extends StoredDecision>(decisions: D[]) {
  const entries = decisions.flatMap((decision) =>
    decision.spec.items.map(({ id, episode }) => ({ key: decisionKey(id, episode), decision })),
  );
  return new Map(
    [...groupBy(entries, ({ key }) => key)].map(([key, own]) => [key, own.map(({ decision }) => decision)]),
  );
}

const bySequence = (a: StoredDecision, b: StoredDecision) => a.spec.sequence - b.spec.sequence;

const sorted = oncePer((stored: StoredDecision[]) => {
  const all = stored.toSorted(bySequence);
  const decisions = all.filter((one): one is Decision => !isTiming(one));
  return { decisions, timings: all.filter(isTiming), about: byItem(decisions), newest: all.at(-1)?.spec.sequence ?? 0 };
});

export const decisionKey = (id: string, episode: number) => `${id} ${episode}`;

export interface Records {
  holds: Hold[];
  upgrades: Hold[];
  decisions: Decision[];
  timings: TimingDecision[];
  about: Map<string, Decision[]>;
  /** The highest sequence number of both. */
  newest: number;
  policies: GatePolicies;
}

export const recordsOf = (
  holds: Hold[],
  decisions: StoredDecision[],
  upgrades: Hold[] = [],
  policies = policiesOf([]),
): Records => ({
  holds,
  upgrades,
  ...sorted(decisions),
  policies,
});

const timingsByItem = oncePer(byItem<TimingDecision>);

export const timingsOn = ({ metadata, status }: Hold, { timings }: Records) =>
  (timingsByItem(timings).get(decisionKey(metadata.name, status.episode)) ?? []).map(({ spec }) => spec);

/** The id under which a decision has this hold. */
export const itemIdIn = ({ spec }: Decision, { metadata, status }: Hold) =>
  (spec.items.some(({ id }) => id === metadata.name) ? undefined : status.ahead?.item) ?? metadata.name;

/** With those that were made ahead. A withdrawal of those is a block. */
export function ownDecisions({ metadata, status: { episode, ahead } }: Hold, { about, decisions }: Records) {
  const own = about.get(decisionKey(metadata.name, episode));
  if (!ahead) return own;
  const early = (about.get(decisionKey(ahead.item, 0)) ?? []).filter(
    ({ spec }) => spec.sequence >= (ahead.since ?? 0) && (!spec.until || spec.until > ahead.at),
  );
  const withdrawals = withdrawalsOf(ahead.item, decisions).filter(
    ({ spec }) => spec.sequence > (early[0]?.spec.sequence ?? 0),
  );
  return unique([...early, ...withdrawals, ...(own ?? [])]).sort(bySequence);
}

/** The hold's own decisions, or else the keep of the GitRepo that it came from. */
export function decisionsOn(hold: Hold, records: Records, now: number): Decision[] {
  const { holds, decisions } = records;
  const own = ownDecisions(hold, records);
  if (own || kindOf(hold) === "upgrade") return own ?? [];
  const keep = covering(holds, hold.spec.target.uid, now).find(({ isHandedDown }) => isHandedDown)?.clearance.decision;
  return keep ? decisions.filter(({ spec }) => spec.sequence === keep) : [];
}

export const decidedOn = (hold: Hold, records: Records, now: number) =>
  decisionsOn(hold, records, now).map(({ spec }) => spec);

/** The decision that the hold follows now. */
export function decisionInForce(hold: Hold, records: Records, now: number): Decision | undefined {
  const decisions = decisionsOn(hold, records, now);
  const inForce = decisionOn(
    hold.status,
    decisions.map(({ spec }) => spec),
  );
  return decisions.find(({ spec }) => spec === inForce);
}

/** What the records say of a hold. */
export const observationOf = (hold: Hold, records: Records, now: number): Observation => ({
  of: "observed",
  decisions: decidedOn(hold, records, now),
  newest: records.newest,
  above: kindOf(hold) === "upgrade" ? undefined : clearedAbove(records, hold.spec.target.uid, now),
  mayFollow: covering(records.holds, hold.spec.target.uid, now).some(({ isInDoubt }) => isInDoubt),
});

/** The held object as the store has it. The store has no CRDs, and of those only the name matters. */
export function heldObject(fleet: Fleet, hold: Pick<Hold, "spec">): KubeObject | undefined {
  const { target } = hold.spec;
  if (target.kind === CRDS.kind) return targetOf(hold);
  const object = fleet.find(target, addressText(target));
  return object?.metadata.uid === target.uid ? object : undefined;
}

export const currentCause = (fleet: Fleet, hold: Hold, object: KubeObject) =>
  isForDeployment(hold)
    ? deploymentCause(fleet, object, hold.status.heldAt)
    : requestCause(object, hold.status.requestedBy);

export const openHoldsByUid = oncePer(
  (holds: Hold[]) => new Map(holds.filter(isOpen).map((hold) => [hold.spec.target.uid, hold as Hold])),
);

/** What an admin calls it: its releases' names, or the held object where that is no deployment. */
export const titlesOf = (target: KubeObject | undefined, plans: Plan[]) =>
  target && target.kind !== BUNDLE_DEPLOYMENTS.kind ? [described(target)] : unique(present(plans.map(releaseName)));

export const scopeOfHold = (fleet: Fleet, hold: Hold, object: KubeObject) =>
  scopeOf(fleet, object, hold.status.cause ?? currentCause(fleet, hold, object));

/** Nothing for the hold of a Cluster or the like. */
export const heldDeployment = (fleet: Fleet, hold: Hold): BundleDeployment | undefined =>
  isForDeployment(hold) ? heldObject(fleet, hold) : undefined;
