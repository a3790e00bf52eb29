import { judged } from "./clearing";
import { withDecisions } from "./decisions";
import { finished, wentThrough, withdrawn } from "./ending";
import { type Facts, type Observation, type Step, step } from "./facts";
import { isOpenPhase, unusedPasses } from "./phases";
import type { Hold, NewHold } from "./records";
import { afterFailure, afterRefusal, afterRequest } from "./requests";
import { afterMakingPoints } from "./saving";
import type { HoldStatus } from "./state";
import { whileWaiting } from "./waiting";
import { withHealth } from "./wave-health";

function afterTargetState(hold: Hold, observed: Observation, now: number): Step {
  const { status } = hold;
  const { target, planned, outcome } = observed;
  // A second rollback can restore the release that the first did not.
  if (status.phase === "Failed" && target?.is === "withdrawn") return withdrawn(hold, target, observed, now);
  if (!isOpenPhase(status)) return step(outcome ? finished(hold, outcome, now) : status);
  if (!target || target.is === "through") return step(status);
  if (target.is !== "waiting") return withdrawn(hold, target, observed, now);
  const waiting = whileWaiting(hold, { ...observed, target }, now);
  const isBehind = observed.newest < (status.heard ?? 0);
  // Whether a decision came too late is known only once the deletion above has been looked at.
  if (observed.mayFollow) return waiting;
  if (!planned || isBehind || waiting.effects.length || waiting.status.phase !== status.phase) return waiting;
  return judged({ ...hold, status: waiting.status }, { ...observed, planned }, now);
}

function afterObservation(hold: Hold, observed: Observation, now: number): Step {
  const isThrough = observed.target?.is === "through" && isOpenPhase(hold.status);
  // Whether it went with no decision is known only once the deletion above has been looked at.
  if (isThrough && observed.mayFollow && hold.status.phase === "Held") return step(hold.status);
  const status = withDecisions(isThrough ? wentThrough(hold, observed, now) : hold.status, observed, now);
  return afterTargetState({ ...hold, status }, observed, now);
}

function withoutUnusedPasses(status: HoldStatus): Step {
  const unused = unusedPasses(status);
  const rest = status.passes?.filter((passes) => !unused.includes(passes));
  const effects = unused.map((passes) => ({ do: "take-back-passes", passes }) as const);
  return step(unused.length ? { ...status, passes: rest?.length ? rest : undefined } : status, ...effects);
}

/** The life of every hold: deletions, upgrades and what a guard refused. It gives the very same status when nothing changes. */
export function transition(hold: NewHold, facts: Facts, now: number): Step | undefined {
  if (facts.of === "refusal") return step(afterRefusal(hold, facts, now));
  if (!hold.status) return undefined;
  const stored = { ...hold, status: hold.status };
  if (facts.of === "request") return step(afterRequest(stored, facts, now));
  if (facts.of === "failure") return step(afterFailure(stored, facts, now));
  if (facts.of === "points") return step(afterMakingPoints(hold.status, facts.progress, now));
  if (facts.of === "health") return step(withHealth(hold.status, facts.health, facts.subject, now));
  return facts.of === "passes" ? withoutUnusedPasses(hold.status) : afterObservation(stored, facts, now);
}
