import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { messageOf } from "@/lib/base/errors";
import { maskedShapes } from "@/lib/masking/text";

const MOST_JOBS = 200_000;
/** An open page asks every few seconds. Once nobody does, the work is left where it is. */
const IDLE_MS = 60_000;
const FIRST_RETRY_MS = 60_000;
const RETRY_GROWTH = 4;
/** So many are done before the order is worked out again. */
const BATCH = 20;

export type Outcome<V> = { value: V } | { problem: string };

/** Gives nothing when it is no longer wanted. Throws a sentence when it fails. */
type Load<V> = () => Promise<V | undefined>;

interface Job<V> {
  outcome?: Outcome<V>;
  /** How many deployments have asked for it. */
  askers: number;
  tries: number;
  retryAt: number;
}

/** Gets a test of whether an answer that was just given is now out of date. */
export type Watch = (isOutdated: () => boolean) => void;

/** Slow work that many deployments share. Each piece is done once, one at a time, and the most wanted first. */
export class Jobs<V> {
  private readonly jobs = new LRUCache<string, Job<V>>({ max: MOST_JOBS });
  private readonly waiting = new Map<Job<V>, Load<V>>();
  private working?: Promise<void>;
  private wantedUntil = 0;

  /** What is known so far. A failure stands while it is tried again, which happens less and less often. */
  ask(key: string, load: Load<V>, watch: Watch): Outcome<V> | undefined {
    let job = this.jobs.get(key);
    if (!job) {
      job = { askers: 0, tries: 0, retryAt: 0 };
      this.jobs.set(key, job);
    }
    const { outcome, tries } = job;
    if (outcome && "value" in outcome) return outcome;
    job.askers++;
    const isDue = Date.now() >= job.retryAt;
    if (isDue) this.waiting.set(job, load);
    watch(() => job.tries !== tries || (!isDue && Date.now() >= job.retryAt));
    return outcome;
  }

  /** Resolves once nothing waits, or nobody has called this for a while. */
  work() {
    this.wantedUntil = Date.now() + IDLE_MS;
    if (this.waiting.size)
      this.working ??= this.workOff().finally(() => {
        this.working = undefined;
      });
    return this.working;
  }

  stop() {
    this.wantedUntil = 0;
  }

  private async workOff() {
    while (this.waiting.size) {
      for (const job of [...this.waiting.keys()].sort((a, b) => b.askers - a.askers).slice(0, BATCH)) {
        await setImmediate();
        if (Date.now() > this.wantedUntil) return;
        await this.run(job);
      }
    }
  }

  private async run(job: Job<V>) {
    try {
      const value = await this.waiting.get(job)?.();
      if (value !== undefined) job.outcome = { value };
    } catch (error) {
      job.outcome = { problem: maskedShapes(messageOf(error)).replace(/\.?$/, ".") };
      job.retryAt = Date.now() + FIRST_RETRY_MS * RETRY_GROWTH ** job.tries;
    }
    job.tries++;
    this.waiting.delete(job);
  }
}
