import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/base/errors";
import { nowText } from "@/lib/base/time";
import type { Planned } from "@/lib/holds/facts";
import type { Attempt } from "@/lib/holds/guard-records";
import { hasBegun, startsAtOf } from "@/lib/holds/phases";
import { ATTEMPTS, isOpen, type NewHold } from "@/lib/holds/records";
import type { Decided, HoldStatus } from "@/lib/holds/state";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, retryingConflicts } from "@/lib/kube/errors";
import { fingerprint } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { hasObjectsToSave, offersBackup } from "@/lib/plan/undo";
import { executeOnLatest } from "../executor";
import { attemptHoldStore, repeatRequest } from "./effects";
import { ATTEMPT_OBSERVATION, followAttempt } from "./follow";

const LONGEST_FAILURE = 500;
const DEFAULT_MINUTES = 60;

const LOOK_AGAIN_MS = 1_000;

const TRIES_TO_STORE_FAILURE = 30;
const BETWEEN_TRIES_MS = 2_000;

/**
 * A request mostly fails because its cluster is away, and then so does the write of that failure. Unless that is stored,
 * an uninstall reads as under way until its clearance ends, a quarter of an hour later.
 */
export async function retryingWhileAway<T>(
  tries: number,
  write: () => Promise<T>,
  pause: (ms: number) => Promise<unknown> = sleep,
): Promise<T> {
  return write().catch(async (error) => {
    if (tries <= 1 || !hasStatus(error, 0, 429, 500, 503, 504)) throw error;
    await pause(BETWEEN_TRIES_MS);
    return retryingWhileAway(tries - 1, write, pause);
  });
}

/** The plans that the admin saw, and what the gate's policy asks of an approval, where there is one. */
export interface ApprovalRequirements {
  plans: Plan[];
  needed?: number;
  minutes?: number;
  countdownSeconds?: number;
  pause?: (ms: number) => Promise<unknown>;
}

/** It is no conflict that a retry could get past. */
export class DecisionTooLate extends Error {}

/** Changes with each decision and each lapse. */
export const revisionOf = ({ events }: HoldStatus) => Date.parse(events.at(-1)?.at ?? "");

function plannedOf(decisions: Decided[], terms: ApprovalRequirements, at: number): Planned {
  const { plans, needed = 1, minutes = DEFAULT_MINUTES, countdownSeconds = 0 } = terms;
  const promising = plans.filter(({ recovery }) => recovery?.days);
  const compared = ({ sequence, fingerprint: shown }: Decided) =>
    [sequence, { needed, outgrown: shown === fingerprint(plans) ? undefined : "the plan has changed" }] as const;
  const ruling = { passes: false as const, heldFor: [] };
  return {
    at,
    ruling,
    needed,
    minutes,
    shown: new Map(decisions.map(compared)),
    guarded: [plans[0]?.cluster ?? ""],
    countdownMs: 1000 * countdownSeconds,
    needsPoints: promising.some(hasObjectsToSave),
    offersBackup: promising.some(offersBackup),
  };
}

function demandUnchanged({ status }: NewHold, seen: HoldStatus) {
  if (status?.episode === seen.episode && hasBegun(status))
    throw new DecisionTooLate("The work has begun, so it is too late to decide.");
  if (!status || revisionOf(status) !== revisionOf(seen))
    throw new DecisionTooLate("Someone else decided first, or it is no longer pending. Review it again.");
}

/**
 * Stores a decision on the attempt as it was seen. The last approval that it takes is then carried out with this client's
 * credentials, after its count-down and its recovery point, which can take long. A failure of that is stored with the attempt too.
 */
export async function decideAttempt(
  client: KubeClient,
  seen: Attempt,
  verdict: Omit<Decided, "sequence" | "at">,
  terms: ApprovalRequirements,
): Promise<{ carriedOut: Promise<NewHold> }> {
  const { plans, minutes, pause = sleep } = terms;
  const sequence = (seen.status.decisions?.at(-1)?.sequence ?? 0) + 1;
  const given = { ...verdict, sequence, at: nowText(), fingerprint: fingerprint(plans), minutes };
  const decisions = [...(seen.status.decisions ?? []), given];
  let request: Promise<unknown> | undefined;
  const store = attemptHoldStore(client, {
    plans,
    grant: { ...verdict, minutes, recoveryDays: 0 },
    delete: (attempt) => {
      request ??= repeatRequest(client, attempt);
    },
  });
  const giveUp = (tries: number) => async (error: unknown) => {
    const text = `The approval could not be carried out: ${messageOf(error).slice(0, LONGEST_FAILURE)}`;
    if (!(error instanceof DecisionTooLate))
      await retryingWhileAway(
        tries,
        () => executeOnLatest(store, seen, () => ({ of: "failure", text, decision: sequence })),
        pause,
      );
    throw error;
  };
  const proceed = () => {
    const planned = plannedOf(decisions, terms, Date.now());
    return executeOnLatest(store, seen, (attempt) => {
      const { episode, decisions: stored = [] } = attempt.status ?? {};
      const isStored =
        episode === seen.status.episode && stored.some(({ at, by }) => at === given.at && by === given.by);
      if (!isStored) demandUnchanged(attempt, seen.status);
      else if (stored.at(-1)?.sequence !== sequence || !isOpen(attempt)) return undefined;
      const observed = { ...ATTEMPT_OBSERVATION, newest: sequence, given };
      return given.verdict === "approve" ? { ...observed, target: { is: "waiting" }, planned } : observed;
    });
  };
  const follow = () => retryingConflicts(async () => followAttempt(client, await client.get(ATTEMPTS, seen.metadata)));
  const isAwaited = ({ status }: NewHold) => startsAtOf(status) && status?.decisions?.at(-1)?.sequence === sequence;
  async function carryOut(first: NewHold) {
    let attempt = first;
    while (isAwaited(attempt)) {
      await pause(LOOK_AGAIN_MS);
      attempt = await retryingWhileAway(TRIES_TO_STORE_FAILURE, proceed, pause);
    }
    return request ? request.then(() => follow().catch(() => attempt)) : attempt;
  }
  const carriedOut = carryOut(await proceed().catch(giveUp(1))).catch(giveUp(TRIES_TO_STORE_FAILURE));
  carriedOut.catch(() => {});
  return { carriedOut };
}
