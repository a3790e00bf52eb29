import pLimit from "p-limit";
import { messageOf } from "@/lib/base/errors";
import type { Log } from "@/lib/base/log";
import type { KubeClient } from "@/lib/kube/client";
import type { Target } from "@/lib/kube/object";
import { Burst } from "./burst";
import { recordLateRefusal } from "./refusals";

const PARALLEL_WRITES = 4;

/**
 * The holds that this replica has yet to store. Thousands of deletions arrive faster than an API server stores holds,
 * and a refusal protects by itself, so in a burst it is sent first. If the gate dies before the hold is stored, that is
 * as if it had been down: the next one has Fleet ask again.
 */
export class HoldQueue {
  readonly burst = new Burst();
  private readonly unstored = new Map<string, Promise<unknown>>();
  private readonly limit = pLimit(PARALLEL_WRITES);
  private underWay = 0;

  constructor(
    private readonly client: KubeClient,
    private readonly log: Log,
  ) {}

  get isBusy() {
    return this.underWay >= PARALLEL_WRITES || this.unstored.size > 0;
  }

  has(uid: string | undefined) {
    return this.unstored.has(uid ?? "");
  }

  /** Counts an answer that waits for the API server. */
  async awaiting<T>(answer: () => Promise<T>) {
    this.underWay++;
    return answer().finally(() => this.underWay--);
  }

  /** A change that is reverted meanwhile needs no hold, which would pause a healthy deployment. */
  add(target: Target, requestedBy: string, isReverted: () => boolean) {
    if (this.has(target.uid)) return;
    if (!this.unstored.size) this.burst.begin();
    this.burst.goOn();
    const stored = this.limit(async () => {
      await this.burst.passed();
      if (!isReverted()) await recordLateRefusal(this.client, target, requestedBy);
    })
      .catch((error) => this.log(`Cannot store the hold of ${target.kind} ${target.name}: ${messageOf(error)}`))
      .finally(() => this.unstored.delete(target.uid));
    this.unstored.set(target.uid, stored);
  }

  async drained() {
    await Promise.all(this.unstored.values());
  }
}
