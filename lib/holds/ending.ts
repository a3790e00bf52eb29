import { type HoldOutcome, type Observation, type Step, step, type TargetState } from "./facts";
import { ageOf, givenClearance, isLive, moved, stopped, timeOf, unusedPasses, withEvent } from "./phases";
import { type Hold, kindOf } from "./records";
import type { Clearance, HoldEvent, HoldStatus, In, State } from "./state";

/** How a hold ends. Each sentence here says only what has been seen. */

/** After this, an outcome that has not come is no longer waited for. */
const FINISHES_WITHIN_MS = 24 * 3600_000;
/** An API server gives up on a write after 34 seconds. */
export const REQUEST_ENDS_WITHIN_MS = 35_000;

export const UNASKED = {
  observed: "It would have been held, and nobody has asked again",
  blocked: "The request was blocked, and nobody has repeated it for an hour",
};

const BYPASSED = "with no decision, while the gate was lifted or bypassed";

type Said = Pick<HoldEvent, "kind" | "text">;
type Texts = Partial<Record<Clearance["kind"] | "none", Said>>;

const BY_POLICY: Texts = {
  waived: { kind: "passed", text: "The policy lets this level of risk through with no approval" },
  observed: { kind: "observed", text: "It would have been held, but the policy only observes" },
};

const KEPT: Said = { kind: "kept", text: "Fleet no longer manages the release, and its objects stay" };

const DELETED: Texts = {
  ...BY_POLICY,
  routine: { kind: "passed", text: "It deletes nothing, so it needed no decision" },
};

/** What is said at the moment that a request has gone through. Of the others, nothing is said before their outcome. */
const LET_THROUGH: Record<ReturnType<typeof kindOf>, Texts> = {
  deployment: { ...DELETED, keep: KEPT },
  // The releases of a GitRepo are kept only after it has gone.
  request: DELETED,
  attempt: {
    waived: { kind: "passed", text: "The guard no longer had a reason to refuse the request, and let it through" },
  },
  upgrade: {
    ...BY_POLICY,
    approval: { kind: "released", text: "Let through, as approved" },
    routine: { kind: "passed", text: "It is routine, so it needed no decision" },
    none: { kind: "released", text: `Let through ${BYPASSED}` },
  },
};

/** An upgrade enters the history once it has a plan, which a first install may not have. */
export const isInHistory = ({ events, heldAt }: HoldStatus) =>
  events.some(({ kind, at }) => kind === "held" && at === heldAt);

/** How often in a row the same change came and went before this episode. */
export function timesWithdrawn({ events, heldAt }: HoldStatus) {
  const endings = events.filter(({ at, kind }) => at <= heldAt && ENDING_KINDS.includes(kind));
  const isReturn = ({ kind, text }: HoldEvent) => kind === "withdrawn" && text !== UNASKED.observed;
  return endings.length - 1 - endings.findLastIndex((event) => !isReturn(event));
}

const ENDING_KINDS: HoldEvent["kind"][] = ["withdrawn", "passed", "observed", "released", "deleted", "kept", "failed"];

export function wentThrough(hold: Hold, { above, target }: Observation, now: number): HoldStatus {
  const { status } = hold;
  const kind = kindOf(hold);
  const own = target?.is === "through" && target.isOther ? undefined : givenClearance(status);
  const clearance = own ?? (above && { ...above, covers: undefined, passes: undefined });
  const said = LET_THROUGH[kind][clearance?.kind ?? "none"];
  const state: State =
    clearance && said && kind !== "upgrade"
      ? { phase: clearance.kind === "keep" ? "Kept" : "Passed", clearance }
      : { phase: "Finishing", clearance, since: timeOf(now) };
  // The passes that were used must stay, or the guard would stop what was approved.
  const unused = own ? unusedPasses(status) : status.passes;
  const next = moved(status, state, {
    passes: unused?.length ? unused : undefined,
    finishedAt: state.phase === "Finishing" ? undefined : timeOf(now),
  });
  return said && (isInHistory(status) || !clearance)
    ? withEvent(next, { ...said, decision: clearance?.decision }, now)
    : next;
}

/** A request is let through for one version of its object. On any other, the API server asks the webhook again. */
export function mayBeOnItsWay({ clearance, versions }: In<"Begun">, { target, readAt }: Observation) {
  if (readAt === undefined) return true;
  const version = target?.is === "through" ? undefined : target?.version;
  return isLive(clearance, readAt - REQUEST_ENDS_WITHIN_MS) && (!version || !versions || versions.includes(version));
}

export function withdrawn(
  hold: Hold,
  { is, text }: Extract<TargetState, { text: string }>,
  observed: Observation,
  now: number,
): Step {
  const { status } = hold;
  const kind = kindOf(hold);
  if (status.phase === "Begun" && mayBeOnItsWay(status, observed)) return step(stopped(status, now));
  const next = moved(status, { phase: is === "failed" ? "Failed" : "Withdrawn" });
  const ended = isInHistory(status) || kind !== "upgrade" ? withEvent(next, { kind: is, text }, now) : next;
  // Nothing else makes Fleet look again, and unpause the deployment.
  return kind === "deployment" || kind === "upgrade" ? step(ended, { do: "wake-bundle" }) : step(ended);
}

function endedState(hold: Hold, clearance: Clearance | undefined, isOverdue: boolean): State {
  if (!clearance) return { phase: "Lost" };
  if (clearance.kind === "rescue" || (clearance.kind === "keep" && !isOverdue)) return { phase: "Kept", clearance };
  if (kindOf(hold) !== "upgrade") return { phase: isOverdue ? "Released" : "Deleted", clearance };
  return { phase: clearance.kind === "approval" ? "Released" : "Passed", clearance };
}

function saidOfDeletion(hold: Hold, clearance: Clearance | undefined, { is, text }: HoldOutcome): Said {
  const unasked = kindOf(hold) === "attempt" ? "with no approval of its own" : BYPASSED;
  const how = clearance ? ", as approved" : ` ${unasked}`;
  if (clearance?.kind === "keep")
    return is === "done" ? { ...KEPT, text: text ?? KEPT.text } : { kind: "released", text: `Let through. ${text}` };
  if (clearance?.kind === "rescue")
    return is === "done"
      ? {
          kind: "kept",
          text: "Fleet no longer manages the release, and the objects that were rescued by hand are still there",
        }
      : {
          kind: "released",
          text: `An admin recorded a rescue by hand, and Fleet no longer manages the release. ${text}`,
        };
  return is === "done"
    ? { kind: "deleted", text: `Deleted${how}${text ? `. ${text}` : ""}` }
    : { kind: "released", text: `Let through${how}. ${text}` };
}

/** A pass that worked needs no second entry. */
function saidOfUpgrade(status: HoldStatus, clearance: Clearance | undefined, { is }: HoldOutcome): Said | undefined {
  const isAwaited = clearance?.kind === "approval" || status.phase === "Failed";
  return is === "done" && isAwaited ? { kind: "applied", text: "The agent has applied it" } : undefined;
}

function whileFinishing(status: HoldStatus & { since: string }, outcome: HoldOutcome, now: number): HoldOutcome {
  const isOverdue = outcome.is === "waiting" && ageOf(status.since, now) > FINISHES_WITHIN_MS;
  return isOverdue ? { is: "unseen", text: `It had not finished after a day. ${outcome.text}` } : outcome;
}

export function finished(hold: Hold, seen: HoldOutcome, now: number): HoldStatus {
  const { status } = hold;
  const isUpgrade = kindOf(hold) === "upgrade";
  // The agent tries a failed upgrade again.
  if (status.phase !== "Finishing" && !(status.phase === "Failed" && isUpgrade && seen.is === "done")) return status;
  const { clearance } = status;
  const outcome = status.phase === "Finishing" ? whileFinishing(status, seen, now) : seen;
  const { is, text: message } = outcome;
  if (is === "waiting") return message === status.message ? status : { ...status, message };
  const decision = clearance?.decision;
  if (is === "failed") {
    const failed = moved(status, { phase: "Failed", clearance }, { message });
    return withEvent(failed, { kind: "failed", text: message, decision }, now);
  }
  const next = moved(status, endedState(hold, clearance, seen.is === "waiting"), { message, finishedAt: timeOf(now) });
  const said = isUpgrade ? saidOfUpgrade(status, clearance, outcome) : saidOfDeletion(hold, clearance, outcome);
  return said ? withEvent(next, { ...said, decision }, now) : next;
}
