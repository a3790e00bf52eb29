import { messageOf } from "@/lib/base/errors";
import type { Log } from "@/lib/base/log";
import { hasStatus } from "@/lib/kube/errors";

const AFTER_FAILURE_MS = 5_000;

/** Background steps, by name. */
export class RunningTasks {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failedAt = new Map<string, number>();

  constructor(private readonly log: Log) {}

  /** Runs a task unless it is running already, or has just failed. What it gives never rejects. */
  once(name: string, task: () => Promise<unknown>) {
    if (this.running.has(name) || Date.now() - (this.failedAt.get(name) ?? 0) < AFTER_FAILURE_MS) return undefined;
    this.failedAt.delete(name);
    const run = async () => {
      try {
        await task();
      } catch (error) {
        // A conflict means that something has changed, and that change starts the next sweep.
        if (hasStatus(error, 409)) return;
        this.failedAt.set(name, Date.now());
        this.log(`Failed at ${name}, and will try again: ${messageOf(error)}`);
      }
    };
    const running = run().finally(() => this.running.delete(name));
    this.running.set(name, running);
    return running;
  }

  async finished() {
    await Promise.all(this.running.values());
  }
}
