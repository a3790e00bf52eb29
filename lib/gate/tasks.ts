import type { Hold } from "@/lib/holds/records";
import { hasStatus, messageOf } from "@/lib/kube/errors";
import { nowText } from "@/lib/webhook/group";
import type { GateContext } from "./context";

const AFTER_FAILURE_MS = 5_000;

/** The gate's background steps, by name. */
export class Tasks {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failedAt = new Map<string, number>();

  constructor(private readonly context: GateContext) {}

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
        this.context.log(`Failed at ${name}, and will try again: ${messageOf(error)}`);
      }
    };
    const running = run().finally(() => this.running.delete(name));
    this.running.set(name, running);
    return running;
  }

  /** An admin who waits on a hold does not read the gate's log, so a failure goes on the hold too. */
  async reporting(hold: Hold, step: () => Promise<unknown>) {
    try {
      await step();
    } catch (error) {
      const failure = { text: `The gate failed, and will try again. ${messageOf(error)}`, at: nowText() };
      if (!hasStatus(error, 409))
        await this.context.holds.change(hold, (status) => ({ ...status, failure })).catch(() => {});
      throw error;
    }
  }

  async finished() {
    await Promise.all(this.running.values());
  }
}
