import { STILL_TARGETED } from "@/lib/plan/causes/deployment";
import type { Cause } from "@/lib/plan/types";
import { whyExpired } from "./clearance-reason";
import { areEnough, decisionOn, decisionsInForce, hasExpired } from "./decisions";
import { mayBeOnItsWay, REQUEST_ENDS_WITHIN_MS, UNASKED, withdrawn } from "./ending";
import { type Effect, type Observation, type Step, step, type TargetState } from "./facts";
import { ageOf, clearanceOf, isLive, lapsed, startsAtOf, timeOf, uncleared } from "./phases";
import { type Hold, kindOf } from "./records";
import { isAbandoned } from "./saving";
import type { HoldStatus } from "./state";

/** The quick transitions of a hold whose object is still there. They need no plan, so no cluster keeps them waiting. */

type Waiting = Extract<TargetState, { is: "waiting" }>;

/** A git job prunes and writes in several steps. After this, later commits must not rewrite the cause. */
const CAUSE_SETTLES_MS = 15_000;
const UNASKED_BLOCK_ENDS_MS = 3600_000;
const BETWEEN_TRIES_MS = 30_000;

const NOT_CARRIED_OUT =
  "The approval lapsed: the dashboard or command that recorded it did not carry it out in time. Approve again to retry.";

/** An approver who counts down stops once the guard's policy has let another request through, and does not come back. */
function overtakenApproval(status: HoldStatus) {
  const { approvals } = decisionsInForce(status, []);
  return areEnough(approvals, status) ? approvals[0]?.sequence : undefined;
}

/** Ends a clearance that has run out, or that was used in vain. */
function expired(hold: Hold, observed: Observation, now: number): Step | undefined {
  const { status } = hold;
  const clearance = clearanceOf(status);
  if (!clearance) return undefined;
  const isBegun = status.phase === "Begun";
  if (isBegun ? mayBeOnItsWay(status, observed) : isLive(clearance, now)) return undefined;
  const held = uncleared(status);
  const kind = kindOf(hold);
  const decision = kind === "attempt" && (clearance.decision ?? overtakenApproval(status));
  if (decision) return step(lapsed(held, decision, status.message ?? NOT_CARRIED_OUT, now));
  if (kind === "request" && clearance.kind === "observed" && !isBegun)
    return withdrawn(hold, { is: "withdrawn", text: UNASKED.observed }, observed, now);
  // Where another webhook refuses each try, there would otherwise never be a moment in which to block it.
  const rests = isBegun && held.phase === "Held" && !isLive(clearance, now - REQUEST_ENDS_WITHIN_MS);
  return step(rests ? { ...held, notBefore: timeOf(now + BETWEEN_TRIES_MS) } : held);
}

/** An attempt is planned only as someone decides, so an approval that stays alone would otherwise never end. */
function lapsedAlone(status: HoldStatus, now: number): Step | undefined {
  const [newest] = status.phase === "Held" ? decisionsInForce(status, []).approvals : [];
  if (newest && status.decisions && isAbandoned(status, now))
    return step(lapsed(status, newest.sequence, NOT_CARRIED_OUT, now));
  if (startsAtOf(status) || !newest?.minutes || !hasExpired(newest.at, newest.minutes, now)) return undefined;
  return step(lapsed(status, newest.sequence, `The approval lapsed: ${whyExpired(newest.minutes, true)}.`, now));
}

/** Also in the event that opened this episode, so that history keeps it when the next one starts. */
function withCause(status: HoldStatus, cause: Cause | undefined): HoldStatus {
  // The key has the commit, which the text need not name, and holds with different keys are on different pages.
  if (!cause || (cause.text === status.cause?.text && cause.key === status.cause.key)) return status;
  const events = status.events.map((event) =>
    event.kind === "held" && event.at === status.heldAt ? { ...event, text: cause.text } : event,
  );
  return { ...status, cause, events };
}

export const isCauseSettled = ({ cause, heldAt }: HoldStatus, now: number) =>
  cause !== undefined && cause.code !== STILL_TARGETED && ageOf(heldAt, now) > CAUSE_SETTLES_MS;

/** Left running, a held deployment can redeploy its old chart over a successor. */
function paused(status: HoldStatus, { isTargeted, isPaused }: NonNullable<Waiting["deployment"]>): Step {
  const effects: Effect[] = status.phase === "Held" && !isPaused ? [{ do: "pause" }] : [];
  if (isTargeted && !status.paused) effects.push({ do: "wake-bundle" });
  const isNoted = status.paused && (isTargeted || status.seenUntargeted);
  return step(isNoted ? status : { ...status, paused: true, seenUntargeted: !isTargeted }, ...effects);
}

export function whileWaiting(hold: Hold, observed: Observation & { target: Waiting }, now: number): Step {
  const { target, decisions } = observed;
  const ended = expired(hold, observed, now) ?? lapsedAlone(hold.status, now);
  if (ended) return ended;
  const { waitsFor: message = hold.status.message } = target;
  const status = withCause(message === hold.status.message ? hold.status : { ...hold.status, message }, target.cause);
  if (target.deployment) return paused(status, target.deployment);
  const block = decisionOn(status, decisions);
  // A first approval is a reason to wait for the second.
  const lastDecidedAt = (status.decisions ?? decisions).at(-1)?.at ?? "";
  const isUnasked =
    block?.verdict === "block" && [status.askedAt, lastDecidedAt].every((at) => ageOf(at, now) > UNASKED_BLOCK_ENDS_MS);
  // A deployment, an upgrade and an uninstall go on waiting, whether or not anyone asks.
  const isOneRequest = kindOf(hold) === "request" || (kindOf(hold) === "attempt" && !hold.spec.release);
  return isUnasked && isOneRequest
    ? withdrawn(hold, { is: "withdrawn", text: UNASKED.blocked }, observed, now)
    : step(status);
}
