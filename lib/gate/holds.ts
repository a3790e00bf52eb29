import { groupBy, present, unique } from "@/lib/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import {
  type Clearance,
  type Decision,
  HOLDS,
  type Hold,
  type HoldEvent,
  type HoldStatus,
  holdName,
  isOpen,
  targetOf,
} from "@/lib/holds/records";
import { addressText, type KubeObject, type Target } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { oncePer } from "@/lib/memo";
import { deploymentCause, requestCause } from "@/lib/plan/causes/deployment";
import { releaseName } from "@/lib/plan/headline";
import { described } from "@/lib/plan/ledger";
import type { Cause, Plan } from "@/lib/plan/types";
import { type Policies, policiesOf } from "@/lib/policy/policies";

/** The rules of a hold's life, as pure functions. */

const EVENTS_KEPT = 40;
const HELD_FOR_OUTLASTS_MS = 24 * 3600_000;

export const isForDeployment = (hold: Hold) => hold.spec.target.kind === BUNDLE_DEPLOYMENTS.kind;

export const withEvent = (status: HoldStatus, event: HoldEvent): HoldStatus => ({
  ...status,
  events: [...status.events, event].slice(-EVENTS_KEPT),
});

/** A flapping bundle or a later commit must not carry through what was waiting, or blocked, under a stricter policy. */
export function inheritedHeldFor(earlier: HoldStatus | undefined, now: string) {
  const isRecent = Date.parse(now) - Date.parse(earlier?.events.at(-1)?.at ?? "") < HELD_FOR_OUTLASTS_MS;
  return earlier?.phase === "Withdrawn" && isRecent ? earlier.heldFor : undefined;
}

/** A new hold, or the next episode of one that had ended. */
export function openedHold(earlier: Hold | undefined, target: Target, requestedBy: string, now: string): Hold {
  const status: HoldStatus = {
    phase: "Held",
    episode: (earlier?.status.episode ?? 0) + 1,
    heldAt: now,
    askedAt: now,
    requestedBy,
    heldFor: inheritedHeldFor(earlier?.status, now),
    events: earlier?.status.events ?? [],
  };
  return {
    apiVersion: HOLDS.apiVersion,
    kind: HOLDS.kind,
    metadata: earlier?.metadata ?? { name: holdName(target.kind, target.uid) },
    spec: { target },
    status: withEvent(status, {
      at: now,
      kind: "held",
      by: requestedBy,
      text: `Refused to delete ${target.kind} ${target.name}`,
    }),
  };
}

/** Records the cause, also in the event that opened this episode, so that history keeps it when the next one starts. */
export const withCause = (status: HoldStatus, cause: Cause): HoldStatus => ({
  ...status,
  cause,
  events: status.events.map((event) =>
    event.kind === "held" && event.at === status.heldAt ? { ...event, text: cause.text } : event,
  ),
});

export const isLive = (clearance: Clearance | undefined, now: number): clearance is Clearance =>
  clearance !== undefined && now < Date.parse(clearance.until);

/** The live clearance of another hold, such as a Cluster's, whose deletion this object follows from. */
export const coveringClearance = ({ covering }: Records, uid: string, kind: Clearance["kind"], now: number) =>
  covering.get(uid)?.find(({ clearance }) => clearance.kind === kind && isLive(clearance, now))?.clearance;

/** The same, where that deletion takes this object with it. */
export const clearedAbove = (records: Records, uid: string, now: number) =>
  coveringClearance(records, uid, "approval", now) ?? coveringClearance(records, uid, "observed", now);

/** How a hold ends that the policy let through. */
export const POLICY_ENDINGS = {
  waived: { phase: "Passed", kind: "passed", text: "The policy needs no approval for its risk" },
  observed: { phase: "Passed", kind: "observed", text: "It would have been held, but the policy only observes" },
} as const;

const coveredUids = ({ status: { clearance } }: Hold) =>
  (clearance?.covers ?? []).map((uid) => ({ uid, clearance: clearance as Clearance }));

/** The decisions about each item's episode, oldest first, by `decisionKey`. */
const decisionsByItem = oncePer((decisions: Decision[]) => {
  const entries = decisions
    .toSorted((a, b) => a.spec.sequence - b.spec.sequence)
    .flatMap((decision) => decision.spec.items.map(({ id, episode }) => ({ key: decisionKey(id, episode), decision })));
  return new Map(
    [...groupBy(entries, ({ key }) => key)].map(([key, own]) => [key, own.map(({ decision }) => decision)]),
  );
});

export const decisionKey = (id: string, episode: number) => `${id} ${episode}`;

export interface Records {
  holds: Hold[];
  upgrades: Hold[];
  decisions: Decision[];
  about: Map<string, Decision[]>;
  policies: Policies;
  covering: Map<string, { clearance: Clearance }[]>;
}

export const recordsOf = (
  holds: Hold[],
  decisions: Decision[],
  upgrades: Hold[] = [],
  policies = policiesOf([]),
): Records => ({
  holds,
  upgrades,
  decisions,
  about: decisionsByItem(decisions),
  policies,
  covering: groupBy(holds.filter(({ status }) => status.clearance).flatMap(coveredUids), ({ uid }) => uid),
});

/** The decision that the gate should follow now: the hold's own, or the keep of the GitRepo that it came from. */
export function standingDecision(hold: Hold, records: Records, now: number): Decision | undefined {
  const { decisions, about } = records;
  const inherited = coveringClearance(records, hold.spec.target.uid, "keep", now)?.decision;
  const decision =
    about.get(decisionKey(hold.metadata.name, hold.status.episode))?.at(-1) ??
    (inherited ? decisions.find(({ spec }) => spec.sequence === inherited) : undefined);
  return decision && decision.spec.sequence > (hold.status.lapsed ?? 0) ? decision : undefined;
}

/** The held object as the store has it. The store has no CRDs, and of those only the name matters. */
export function heldObject(fleet: Fleet, hold: Hold): KubeObject | undefined {
  const { target } = hold.spec;
  if (target.kind === CRDS.kind) return targetOf(hold);
  const object = fleet.find(target, addressText(target));
  return object?.metadata.uid === target.uid ? object : undefined;
}

export const currentCause = (fleet: Fleet, hold: Hold, object: KubeObject) =>
  isForDeployment(hold)
    ? deploymentCause(fleet, object, hold.status.heldAt)
    : requestCause(object, hold.status.requestedBy);

export const openHoldsByUid = (holds: Hold[]) =>
  new Map(holds.filter(isOpen).map((hold) => [hold.spec.target.uid, hold as Hold]));

/** What an admin calls it: its releases' names, or the held object where that is no deployment. */
export const titlesOf = (target: KubeObject | undefined, plans: Plan[]) =>
  target && target.kind !== BUNDLE_DEPLOYMENTS.kind ? [described(target)] : unique(present(plans.map(releaseName)));
