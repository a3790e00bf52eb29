import type { Resource } from "@/lib/kube/object";
import { maskedShapes } from "@/lib/masking/text";
import type { HoldFailure, Refusal, Request } from "./facts";
import { mayProceed } from "./may-proceed";
import {
  ageOf,
  clearanceOf,
  givenClearance,
  hasGoneThrough,
  isLive,
  isOpenPhase,
  lapsed,
  moved,
  startsAtOf,
  timeOf,
  wentThroughAt,
  withEvent,
} from "./phases";
import { type Hold, kindOf, type NewHold, newHold } from "./records";
import type { Clearance, HoldStatus } from "./state";

/** The transitions that a request sets off: it was refused, it is let through, or it failed. */

const USED_AHEAD_KEPT = 50;
const ASKED_AGAIN_MS = 60_000;
const HELD_FOR_OUTLASTS_MS = 24 * 3600_000;
/** For a request that a guard allows with no clearance of the attempt's own. */
const ALLOWED_FOR_MS = 30_000;

/** A flapping bundle or a later commit must not carry through what was waiting, or blocked, under a stricter policy. */
function inheritedHeldFor(earlier: HoldStatus | undefined, now: number) {
  const isRecent = ageOf(earlier?.events.at(-1)?.at ?? "", now) < HELD_FOR_OUTLASTS_MS;
  return earlier?.phase === "Withdrawn" && isRecent ? earlier.heldFor : undefined;
}

/** An approval ahead serves once. One whose change was withdrawn has not served. */
function usedAheadAfter(earlier: HoldStatus | undefined) {
  const { ahead, usedAhead, phase } = earlier ?? {};
  return ahead && phase !== "Withdrawn" ? [...(usedAhead ?? []), ahead.item].slice(-USED_AHEAD_KEPT) : usedAhead;
}

function opened(hold: NewHold, { by, text, upgrade, reason, isDoubt }: Refusal, now: number): HoldStatus {
  const earlier = hold.status;
  const status: HoldStatus = {
    phase: "Held",
    episode: (earlier?.episode ?? 0) + 1,
    heldAt: timeOf(now),
    askedAt: timeOf(now),
    requestedBy: by,
    upgrade,
    reason,
    isDoubt,
    decisions: kindOf(hold) === "attempt" ? [] : undefined,
    heldFor: inheritedHeldFor(earlier, now),
    usedAhead: usedAheadAfter(earlier),
    wentThroughAt: earlier && wentThroughAt(earlier),
    passes: earlier?.passes,
    events: earlier?.events ?? [],
  };
  return text ? withEvent(status, { kind: "held", by, text }, now) : status;
}

/** For a dry run, by which a webhook is probed. */
export function sampleHold(type: Resource, now: number): Hold {
  const { apiVersion, kind, plural } = type;
  const hold = newHold(type, `${kind.toLowerCase()}-probe`, {
    target: { apiVersion, kind, plural, name: "probe", uid: "probe" },
  });
  return { ...hold, status: opened(hold, { of: "refusal", by: "probe" }, now) };
}

/** Nobody else will carry out an attempt's approval, so it ends. One that has begun does once nothing is on its way. */
function givenUp(status: HoldStatus, decision: number, text: string, now: number): HoldStatus {
  if (status.phase !== "Begun") return lapsed(status, decision, text, now);
  return isLive(status.clearance, now) ? { ...lapsed(status, decision, text, now), message: text } : status;
}

export function afterRefusal(hold: NewHold, refusal: Refusal, now: number): HoldStatus {
  const { status } = hold;
  // A slow replica can refuse what another has let go. That UID never comes back, but a deployment or a release goes on.
  if (status && hasGoneThrough(status) && kindOf(hold) !== "upgrade" && !hold.spec.release) return status;
  if (!status || !isOpenPhase(status)) return opened(hold, refusal, now);
  const { despite = [] } = refusal;
  const { reason, isDoubt } = refusal.reason ? refusal : status;
  const asked = { ...status, askedAt: timeOf(now), reason, isDoubt };
  const { passes = "", decision = 0 } = clearanceOf(status) ?? {};
  if (despite.includes(passes))
    return givenUp(
      asked,
      decision,
      "The approval lapsed: the request now puts more at risk than the approver was shown.",
      now,
    );
  return reason !== status.reason || ageOf(status.askedAt, now) > ASKED_AGAIN_MS ? asked : status;
}

/** The point of no return. It is stored before the webhook answers, so a block comes either before it or after. */
export function afterRequest(hold: Hold, request: Request, now: number): HoldStatus {
  const { status } = hold;
  if (!isOpenPhase(status) || !mayProceed(hold, request, now)) return status;
  const { version } = request;
  const own = givenClearance(status);
  const newest = status.decisions?.at(-1)?.sequence ?? 0;
  // An approval that was being carried out lapses with this clearance, if the request comes to nothing.
  const { decision } = clearanceOf(status) ?? {};
  const clearance: Clearance =
    own && isLive(own, now) ? own : { kind: "waived", decision, until: timeOf(now + ALLOWED_FOR_MS), newest };
  const earlier = status.phase === "Begun" ? status.versions : [];
  const versions = earlier && version ? [...new Set([...earlier, version])] : undefined;
  if (status.phase === "Begun" && clearance === own && versions?.length === earlier?.length) return status;
  return moved(status, { phase: "Begun", clearance, versions });
}

export function afterFailure({ status }: Hold, failure: HoldFailure, now: number): HoldStatus {
  const [text, { decision }] = [maskedShapes(failure.text), failure];
  if (decision === undefined) return { ...status, failure: { text, at: timeOf(now) } };
  const carried = startsAtOf(status) ? status.decisions?.at(-1)?.sequence : clearanceOf(status)?.decision;
  return isOpenPhase(status) && carried === decision ? givenUp(status, decision, text, now) : status;
}
