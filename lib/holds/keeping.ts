import { RISKS } from "@/lib/plan/types";
import { hasExpired } from "./decisions";
import { type Planned, type Step, step } from "./facts";
import { ageOf, lapsed, moved, timeOf } from "./phases";
import type { Decided, HoldStatus, Keep } from "./state";

const DECISION_LASTS_MINUTES = 60;
/** Approvals on the same cluster wait for a keep, so one whose agent is away must not last for ever. */
const DEPLOYS_WITHIN_MS = 10 * 60_000;

export const isKeepOverdue = (keep: Keep | undefined, now: number) =>
  keep !== undefined && ageOf(keep.since, now) > DEPLOYS_WITHIN_MS;

/** An admin wanted it to stay, so a keep that fails is never followed by a deletion that only the policy allows. */
export function afterFailedKeep(status: HoldStatus, decisions: Decided[], planned: Planned): Planned {
  const { passes } = planned.ruling;
  const hasFailed = decisions.some(({ verdict, sequence }) => verdict === "keep" && sequence <= (status.lapsed ?? 0));
  return hasFailed && passes && passes !== "routine"
    ? { ...planned, ruling: { passes: false, heldFor: RISKS.filter((risk) => risk !== "routine") } }
    : planned;
}

export function keepStarted(
  status: HoldStatus,
  decided: Decided,
  observed: { planned: Planned; newest: number },
  now: number,
) {
  const { refusal, deploymentID } = observed.planned.keep ?? { refusal: "This cannot be kept." };
  const decision = decided.sequence;
  if (hasExpired(decided.at, DECISION_LASTS_MINUTES, now))
    return lapsed(status, decision, "The decision lapsed: it could not be carried out within an hour.", now);
  if (refusal) return lapsed(status, decision, refusal, now);
  const keep = { decision, since: timeOf(now), deploymentID };
  const message = "Waiting for the agent to deploy keepResources";
  return moved(status, { phase: "Keeping", keep, newest: observed.newest }, { message });
}

/** Takes a keep one step further. Gives nothing once it is deployed, and its object may be deleted. */
export function keepContinued(status: HoldStatus, keep: Keep, planned: Planned, now: number): Step | undefined {
  const next = planned.keep?.step;
  const failed = (why: string) => lapsed(status, keep.decision, `The keep failed: ${why}. Nothing was deleted.`, now);
  if (next?.is === "deployed") return undefined;
  if (next?.is === "failed") return step(failed(next.text));
  // The pause changes the deployment, so that a gate which was stalled as it asked for the keep no longer can.
  if (next && isKeepOverdue(keep, now))
    return step(failed("the agent did not deploy it within 10 minutes"), { do: "pause" });
  if (next?.is === "deploy") return step(status, { do: "deploy-keep", deploymentID: next.deploymentID });
  return next?.is === "spare-namespaces" || next?.is === "deploy-keeps" ? step(status, { do: next.is }) : step(status);
}
