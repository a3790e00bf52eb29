import { setTimeout as sleep } from "node:timers/promises";

const LULL_MS = 250;
const LONGEST_MS = 10_000;

/** Many deletions that arrive at once. Any other work would slow their answers, so it waits for a lull, but not for ever. */
export class Burst {
  private firstAt = Number.NEGATIVE_INFINITY;
  private lastAt = Number.NEGATIVE_INFINITY;

  get isUnderWay() {
    return performance.now() < Math.min(this.lastAt + LULL_MS, this.firstAt + LONGEST_MS);
  }

  begin() {
    this.firstAt = performance.now();
  }

  goOn() {
    this.lastAt = performance.now();
  }

  async passed() {
    while (this.isUnderWay) await sleep(LULL_MS);
  }
}
