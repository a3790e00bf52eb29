import { digest } from "@/lib/plan/coverage";
import { type Count, clearanceReasonOf, countApprovals } from "./clearance-reason";
import { type DecisionsInForce, decisionsInForce } from "./decisions";
import { isInHistory } from "./ending";
import { type Effect, type Observation, type Planned, type Step, step } from "./facts";
import { afterFailedKeep, keepContinued, keepStarted } from "./keeping";
import {
  ageOf,
  changed,
  clearanceOf,
  deferralOf,
  hasBegun,
  isAlike,
  isLive,
  keepOf,
  lapsed,
  moved,
  startsAtOf,
  stillCovers,
  stopped,
  timeOf,
  withEvent,
} from "./phases";
import { type Hold, kindOf } from "./records";
import { afterFailedPoints, beforeClearance, withoutPreparations } from "./saving";
import type { Clearance, ClearanceReason, Deferral, HoldStatus } from "./state";

/** The transitions of a hold that has just been planned. */

type Judged = Observation & { planned: Planned };

/** Longer than an API server takes to restart. */
const DOUBT_LASTS_MINUTES = 5;

const CLEARANCE_MS = {
  /** Long enough for one DELETE. */
  deployment: 30_000,
  request: 30_000,
  attempt: 60_000,
  /** Long enough for a busy Fleet to come to the Bundle. */
  upgrade: 60_000,
  /** Helm gives each hook five minutes. */
  uninstall: 15 * 60_000,
  /** Its sender has to ask again. */
  observed: 10 * 60_000,
};

/** A cluster that is away for a moment must neither end a decision nor let it through unchecked. */
function doubted(status: HoldStatus, { other, approvals }: DecisionsInForce, planned: Planned, now: number) {
  const decided = approvals[0] ?? (other?.verdict === "keep" ? other : undefined);
  const ofKeep = decided?.verdict === "keep" && !keepOf(status) ? planned.keep?.doubt : undefined;
  const doubt = decided && (planned.shown.get(decided.sequence)?.doubt ?? ofKeep);
  if (!doubt) return undefined;
  const held = stopped(status, now);
  if (held.phase !== "Held" && held.phase !== "Keeping") return held;
  // Nothing is due on that cluster yet, and it may be back long before anything is.
  if (planned.deferral && deferralOf(held)) return changed(held, { doubtedSince: undefined });
  const { doubtedSince = timeOf(now) } = held;
  if (ageOf(doubtedSince, now) <= DOUBT_LASTS_MINUTES * 60_000)
    return changed(held, {
      doubtedSince,
      message: `Waiting to check the decision against the cluster, since ${doubt}`,
    });
  const text = `The decision lapsed after ${DOUBT_LASTS_MINUTES} minutes: ${doubt.replace(/\.$/, "")}.`;
  return lapsed(held, decided.sequence, text, now);
}

function published(before: HoldStatus, { summary, cause }: Planned, now: number): HoldStatus {
  const isDoubted = "doubtedSince" in before && before.doubtedSince;
  const trusted = isDoubted ? changed(before, { doubtedSince: undefined, message: undefined }) : before;
  if (!summary || isAlike(summary, before.plans)) return trusted;
  // A clearance, and the passes that go with it, were for the earlier plans.
  const isOther = summary.fingerprint !== before.plans?.fingerprint;
  const status = { ...(isOther ? stopped(trusted, now) : trusted), plans: summary, cause: cause ?? before.cause };
  return cause && !isInHistory(status)
    ? withEvent(status, { kind: "held", text: cause.text }, Date.parse(status.heldAt))
    : status;
}

/** Notes whether it takes a person. */
function ruled(status: HoldStatus, { ruling, inherited }: Planned, { needed }: Count, now: number) {
  if (inherited) return status;
  if (ruling.passes) return changed(status, { approvers: undefined });
  const waitsSince = status.approvers ? status.waitsSince : timeOf(now);
  return changed(status, { heldFor: ruling.heldFor, approvers: needed, waitsSince });
}

function clearanceFor(hold: Hold, clearanceReason: ClearanceReason, { planned, newest }: Judged): Clearance {
  const kind = kindOf(hold);
  const isObserved = kind === "request" && clearanceReason.kind === "observed";
  const lastsMs = CLEARANCE_MS[isObserved ? "observed" : hold.spec.release ? "uninstall" : kind];
  const { status } = hold;
  const keep = keepOf(status);
  return {
    ...clearanceReason,
    ...planned.terms,
    keep,
    at: timeOf(planned.at),
    until: timeOf(Math.min(planned.at + lastsMs, planned.nextFreezeAt ?? Infinity)),
    newest: status.phase === "Keeping" ? status.newest : newest,
  };
}

function newlyCleared(hold: Hold, clearance: Clearance, { guarded }: Planned, now: number): Step {
  const { status, metadata } = hold;
  // Unless its approver is waiting for it, nobody plans an attempt again. Its clearance is then stored even if it has run
  // out, and the approval lapses with it.
  const isStale = !isLive(clearance, now) && (kindOf(hold) !== "attempt" || startsAtOf(status));
  if (isStale || (status.phase === "Held" && ageOf(status.notBefore ?? "", now) < 0)) return step(status);
  const effects: Effect[] = kindOf(hold) === "upgrade" ? [{ do: "copy-version" }] : [];
  // A guard has its own policy, so it gets no pass for a harm that no person has approved.
  if (!guarded.length || (clearance.kind !== "approval" && clearance.kind !== "routine"))
    return step(moved(status, { phase: "Clearing", clearance }), ...effects);
  const id = digest([metadata.name, metadata.resourceVersion, now]);
  const passes = [...(status.passes ?? []), { id, clusters: guarded, at: timeOf(now) }];
  return step(moved(status, { phase: "Preparing", clearance: { ...clearance, passes: id } }, { passes }), ...effects);
}

/** Clears the hold, or takes its clearance one step further. */
function cleared(hold: Hold, clearanceReason: ClearanceReason, observed: Judged, now: number): Step {
  const { status } = hold;
  const wanted = clearanceFor(hold, clearanceReason, observed);
  const clearance = clearanceOf(status);
  if (!clearance) return newlyCleared(hold, wanted, observed.planned, now);
  const termsOf = ({ kind, decision, covers, permit }: Clearance) => [kind, decision, covers, permit];
  if (!isAlike(termsOf(clearance), termsOf(wanted))) return step(stopped(status, now));
  const passes = status.passes?.find(({ id }) => id === clearance.passes);
  if (status.phase === "Preparing" && passes)
    return step(moved(status, { phase: "Clearing", clearance }), { do: "give-passes", passes, clearanceReason });
  // Fleet repeats an upgrade. What nobody has agreed to must go through with its sender's own options and rights.
  const isOthers = kindOf(hold) === "upgrade" || (kindOf(hold) === "request" && clearanceReason.kind === "observed");
  return isOthers || !isLive(clearance, now) ? step(status) : step(status, { do: "delete" });
}

function stillHeld(before: HoldStatus, { obstacle, ahead }: Planned, mayBeCleared: boolean, now: number) {
  const status = withoutPreparations(stopped(before, now));
  const text = obstacle?.text ?? deferralOf(status)?.text ?? (mayBeCleared ? undefined : ahead?.text);
  const message = text && `${text.charAt(0).toUpperCase()}${text.slice(1)}`;
  // The reason for a lapse stays until the next decision.
  return status.phase !== "Held" || ((status.lapsed || status.havePointsFailed) && !mayBeCleared)
    ? status
    : changed(status, { message });
}

function withDeferral(status: HoldStatus, deferral: Deferral | undefined, now: number) {
  const held = deferral ? stopped(status, now) : status;
  if (held.phase !== "Held") return held;
  return changed(held, { deferral, ...(held.deferral && !deferral && { approvalsCountFrom: timeOf(now) }) });
}

/** From here on, the decisions that were made ahead count as the hold's own. It is then planned again, beside them. */
function matchedAhead(status: HoldStatus, { ahead, ruling }: Planned, now: number) {
  const isNew = ahead?.isBlock ? status.ahead?.item !== ahead.item : !ruling.passes && !status.ahead;
  if (!ahead || ahead.isOutgrown || !isNew || hasBegun(status)) return undefined;
  const { item, review, decision, since, text } = ahead;
  const matched = {
    ...stopped(status, now),
    ahead: { item, review, since, at: timeOf(now) },
    approvalsCountFrom: timeOf(now),
  };
  return withEvent({ ...matched, message: undefined }, { kind: "matched", text, decision, item }, now);
}

function decided(hold: Hold, observed: Judged, now: number): Step {
  const { planned, above } = observed;
  const keep = keepOf(hold.status);
  if (keep) {
    const next = keepContinued(hold.status, keep, planned, now);
    if (next || planned.obstacle) return next ?? step(stopped(hold.status, now));
    return cleared(hold, { kind: "keep", decision: keep.decision }, observed, now);
  }
  const inForce = decisionsInForce(hold.status, observed.decisions);
  const { other } = inForce;
  if (above && !other)
    return planned.obstacle || !stillCovers(above, now)
      ? step(stopped(hold.status, now))
      : cleared(hold, { kind: above.kind, decision: above.decision }, observed, now);
  return decidedByItself(hold, inForce, observed, now);
}

/** For a hold that is neither being kept nor covered by another deletion. */
function decidedByItself(hold: Hold, inForce: DecisionsInForce, observed: Judged, now: number): Step {
  const { planned } = observed;
  const { other } = inForce;
  const count = countApprovals(hold.status, inForce, planned, now);
  const halt = planned.deferral?.failedAt ? planned.deferral : hold.status.halt;
  const status = changed(ruled(hold.status, planned, count, now), { halt });
  if (count.lapse) return step(lapsed(status, count.lapse.decision, count.lapse.text, now));
  const matched = matchedAhead(status, planned, now);
  if (matched) return step(matched);
  const clearanceReason = clearanceReasonOf(inForce, count, planned);
  const deferral = clearanceReason && clearanceReason.kind !== "observed" ? planned.deferral : undefined;
  const timed = withDeferral(status, deferral, now);
  if (!clearanceReason && other?.verdict === "keep" && status.phase === "Held")
    return step(keepStarted(timed, other, observed, now));
  const isEarly = count.given.some(({ notBefore = "" }) => ageOf(notBefore, now) < 0);
  if (!clearanceReason || planned.obstacle || deferral || isEarly)
    return step(stillHeld(timed, planned, Boolean(clearanceReason), now));
  const ruledHold = { ...hold, status: timed };
  return (
    beforeClearance(ruledHold, clearanceReason, { planned, approval: count.given[0] }, now) ??
    cleared(ruledHold, clearanceReason, observed, now)
  );
}

export function judged(hold: Hold, seen: Judged, now: number): Step {
  const planned = afterFailedPoints(hold.status, afterFailedKeep(hold.status, seen.decisions, seen.planned));
  const observed = { ...seen, planned };
  // Its plans are then not published, or they would pass for those that the admin saw.
  const doubt = doubted(hold.status, decisionsInForce(hold.status, observed.decisions), planned, now);
  if (doubt) return step(doubt);
  const status = published(hold.status, planned, now);
  const next = status.phase === hold.status.phase ? decided({ ...hold, status }, observed, now) : step(status);
  return status.plans === hold.status.plans ? next : step(next.status, { do: "store-plans" }, ...next.effects);
}
