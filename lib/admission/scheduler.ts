import { messageOf } from "@/lib/base/errors";
import type { Log } from "@/lib/base/log";
import { clearanceOf, deferralOf, unusedPasses } from "@/lib/holds/phases";
import type { Hold, NewHold } from "@/lib/holds/records";
import { hasStatus } from "@/lib/kube/errors";
import { execute, executeOnLatest, type HoldStore } from "./executor";
import type { RunningTasks } from "./running-tasks";
import { WorkQueue } from "./work-queue";

const PARALLEL_STEPS = 8;
const SOONEST_MS = 250;
const LATEST_MS = 5 * 60_000;
const WHILE_DEFERRED_MS = 3600_000;
const SURROUNDINGS_EVERY_MS = 30_000;

/** By the clock, so that the holds of one cluster are planned together and share a reading of it. */
const nextLookAtSurroundings = (now: number) => Math.ceil(now / SURROUNDINGS_EVERY_MS) * SURROUNDINGS_EVERY_MS;

/** Each wait is as long as all those before it. */
export const backingOff = (waitedMs: number, soonestMs = SOONEST_MS) =>
  Math.min(LATEST_MS, Math.max(soonestMs, waitedMs));

export interface JobResult {
  hold: NewHold;
  /** Set when it may turn out differently with no change that a watch would show. */
  isUnsettled?: boolean;
}

/** One way of gathering facts about holds, and executing them. */
export interface Job<H extends NewHold = NewHold> {
  doing: string;
  /** Gives each hold as it is by its turn, since a round can be long. */
  holds(): Iterable<H>;
  /** All that can change its result, or nothing while it cannot run. With no such function, it runs in every round. */
  inputsOf?(hold: H): unknown;
  /** Inputs that change often, and seldom change the result. A change of these alone waits for up to half a minute. */
  surroundingsOf?(hold: H): unknown;
  /** `waitedMs` is how long the inputs have been the same. Giving nothing has it run again in the next round. */
  run(hold: H, waitedMs: number): Promise<JobResult | undefined>;
}

interface Turn {
  inputs: string;
  surroundings: string;
  /** A clearance that the job has given is no reason to run it again, and one that has gone is. */
  isCleared: boolean;
  since: number;
  next: number;
}

const isCleared = ({ status }: NewHold) => clearanceOf(status) !== undefined;

/** What waits for a freeze or a wave is planned again when that is over, and may be thousands of holds for days. */
function restOf({ hold, isUnsettled }: JobResult, waitedMs: number) {
  if (deferralOf(hold.status) && waitedMs > LATEST_MS) return WHILE_DEFERRED_MS;
  return isUnsettled ? backingOff(waitedMs) : LATEST_MS;
}

/** For a hold whose inputs are as they were at its last turn. */
function isDue(last: Turn, hold: NewHold, surroundings: string) {
  if (last.surroundings !== surroundings) last.next = Math.min(last.next, nextLookAtSurroundings(Date.now()));
  return last.isCleared !== isCleared(hold) || Date.now() >= last.next;
}

/** Decides when each job runs for each hold, in a gate or a guard. What then happens is for the transition to say. */
export class Scheduler {
  private readonly queues: WorkQueue<NewHold>[];

  constructor(
    private readonly store: HoldStore,
    private readonly tasks: RunningTasks,
    jobs: Job[],
  ) {
    this.queues = jobs.map((job) => this.queueOf(job));
  }

  ask() {
    for (const queues of this.queues) queues.ask();
  }

  async stop() {
    await Promise.all(this.queues.map((queues) => queues.stop()));
  }

  private queueOf(job: Job) {
    const turns = new Map<string, Turn>();
    function* holds() {
      const gone = new Set(turns.keys());
      for (const hold of job.holds()) {
        gone.delete(hold.metadata.name);
        yield hold;
      }
      for (const name of gone) turns.delete(name);
    }
    return new WorkQueue(holds, (hold) => this.begin(job, hold, turns), PARALLEL_STEPS);
  }

  private begin(job: Job, hold: NewHold, turns: Map<string, Turn>) {
    const { name } = hold.metadata;
    return this.tasks.once(`${job.doing} ${name}`, async () => {
      const inputs = job.inputsOf ? JSON.stringify(job.inputsOf(hold)) : "";
      if (inputs === undefined) return;
      const last = turns.get(name);
      const isSame = last?.inputs === inputs;
      const surroundings = JSON.stringify(job.surroundingsOf?.(hold));
      if (isSame && !isDue(last, hold, surroundings)) return;
      const since = isSame ? last.since : Date.now();
      const ran = await job.run(hold, Date.now() - since).catch((error) => this.report(hold, error));
      if (!ran || !job.inputsOf) return;
      const next = Date.now() + restOf(ran, Date.now() - since);
      turns.set(name, { inputs, surroundings, isCleared: isCleared(ran.hold), since, next });
    });
  }

  /** An admin who waits on a hold does not read the log, so a failure goes on the hold too. */
  private async report(hold: NewHold, error: unknown): Promise<never> {
    const text = `Holdfast failed, and will try again. ${messageOf(error)}`;
    if (!hasStatus(error, 409))
      await executeOnLatest(this.store, hold, () => ({ of: "failure", text })).catch(() => {});
    throw error;
  }
}

/** A job of its own, so that a cluster which is down keeps no other step waiting. */
export const takingBackPasses = (store: HoldStore, holds: () => readonly Hold[], log: Log): Job<Hold> => ({
  doing: "deleting the guards' unused Approvals for",
  holds: () => holds().filter(({ status }) => unusedPasses(status).length),
  inputsOf: ({ status }) => unusedPasses(status),
  async run(hold) {
    try {
      return { hold: await execute(store, hold, { of: "passes" }) };
    } catch (error) {
      if (hasStatus(error, 409)) return undefined;
      // Not on the hold, where each write would void a plan that is being made.
      log(
        `Cannot delete the guards' unused Approvals for ${hold.metadata.name}, and will try again: ${messageOf(error)}`,
      );
      return { hold, isUnsettled: true };
    }
  },
});
