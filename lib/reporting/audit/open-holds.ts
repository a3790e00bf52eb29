import { causeOf, pageIdOf, titleOf } from "@/lib/analysis/pending/attempt-plans";
import { stagedIn } from "@/lib/analysis/pending/staged";
import { holdsUpgrades, isRegistered, recordsIn } from "@/lib/cluster/gate-records";
import type { SeenAttempt } from "@/lib/cluster/guards";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { waitsForPerson } from "@/lib/holds/approvals";
import { isBlocked } from "@/lib/holds/decisions";
import { decisionInForce, heldObject, type Records } from "@/lib/holds/lookups";
import { deferralOf } from "@/lib/holds/phases";
import { type Hold, isOpen } from "@/lib/holds/records";
import { isTerminating } from "@/lib/kube/object";
import { STILL_TARGETED } from "@/lib/plan/causes/deployment";
import { upgradeCause } from "@/lib/plan/causes/staged";
import type { Cause, Risk } from "@/lib/plan/types";
import { clustersOfHold, workspacesOf } from "./workspaces";

export const HOLD_SUBJECTS = ["deletion", "upgrade", "guard"] as const;
/** `waiting` is for a person. `halted` is behind a wave that has failed, and `deferred` waits for a freeze or a wave.
 * `proceeding` is being planned, passes by itself, or is approved. */
export const HOLD_STATES = ["waiting", "blocked", "halted", "deferred", "proceeding"] as const;

/** Something that the gate or a guard holds now, as the dashboard would list it. */
export interface OpenHold {
  about: (typeof HOLD_SUBJECTS)[number];
  state: (typeof HOLD_STATES)[number];
  /** Absent until the gate has planned it, and for what a guard holds. */
  risk?: Risk;
  cause?: Cause;
  /** When it was held, came to need approval, or its last decision lapsed, whichever is last. */
  since: string;
  releases: string[];
  clusters: string[];
  workspaces: string[];
  record: { hold: Hold } | { attempt: SeenAttempt };
}

export const pathOf = (about: OpenHold["about"], cause: Cause) =>
  `/${about === "upgrade" ? "upgrades" : "deletions"}/${pageIdOf(cause, true)}`;

export function sinceOf(status: { heldAt: string; waitsSince?: string; events: { at: string; kind: string }[] }) {
  const lapsedAt = status.events.findLast(({ kind }) => kind === "lapsed")?.at;
  return [status.waitsSince, lapsedAt].reduce<string>((latest, at) => (at && at > latest ? at : latest), status.heldAt);
}

function stateOf(hold: Hold, records: Records, now: number): OpenHold["state"] {
  if (decisionInForce(hold, records, now)?.spec.verdict === "block") return "blocked";
  const deferral = deferralOf(hold.status);
  if (deferral?.isStopped) return "waiting";
  if (deferral) return deferral.reason === "halt" ? "halted" : "deferred";
  // That one cannot be approved, and ends when Fleet next writes the deployment.
  return waitsForPerson(hold, records, now) && hold.status.cause?.code !== STILL_TARGETED ? "waiting" : "proceeding";
}

function guardHold(seen: SeenAttempt): OpenHold {
  const { spec, status } = seen.attempt;
  const held = isBlocked(status) ? "blocked" : "waiting";
  return {
    about: "guard",
    state: status.phase === "Held" ? held : "proceeding",
    cause: causeOf(spec, status.reason),
    since: sinceOf(status),
    releases: [titleOf(spec)],
    clusters: [seen.cluster],
    workspaces: [workspaceOf(seen.cluster)],
    record: { attempt: seen },
  };
}

function isStillThere(fleet: Fleet, hold: Hold) {
  const object = isOpen(hold) && heldObject(fleet, hold);
  return object && !isTerminating(object);
}

export function openHolds(source: Source, attempts: SeenAttempt[]): OpenHold[] {
  const [fleet, records, now] = [source.fleet(), recordsIn(source), source.now()];
  const gateHold = (about: OpenHold["about"], hold: Hold, cause: Cause | undefined): OpenHold => ({
    about,
    state: stateOf(hold, records, now),
    risk: hold.status.plans?.risk,
    cause,
    since: sinceOf(hold.status),
    releases: hold.status.plans?.titles ?? [],
    clusters: clustersOfHold(fleet, hold),
    workspaces: workspacesOf(fleet, clustersOfHold(fleet, hold), hold),
    record: { hold },
  });
  return [
    ...(isRegistered(source) ? records.holds : [])
      .filter((hold) => isStillThere(fleet, hold))
      .map((hold) => gateHold("deletion", hold, hold.status.cause)),
    ...stagedIn(fleet, records, holdsUpgrades(source)).flatMap(({ hold, deployment }) =>
      hold ? gateHold("upgrade", hold, upgradeCause(fleet, deployment)) : [],
    ),
    ...attempts.filter(({ attempt }) => isOpen(attempt)).map(guardHold),
  ];
}
