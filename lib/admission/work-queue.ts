import { setTimeout as sleep } from "node:timers/promises";
import { slices } from "@/lib/base/slices";

/** A step that takes longer is waiting for a cluster, and gives its place to the next. */
const PLACE_KEPT_MS = 1_000;

/** Goes through many items without keeping the process from anything else, and again whenever it is asked meanwhile. */
export class WorkQueue<T> {
  private readonly underWay = new Set<Promise<unknown>>();
  private running?: Promise<void>;
  private isWanted = false;
  private isStopped = false;

  /** `step` gives a promise, which may not reject, only when it has begun some work. */
  constructor(
    private readonly items: () => Iterable<T>,
    private readonly step: (item: T) => Promise<unknown> | undefined,
    private readonly places: number,
  ) {}

  ask() {
    this.isWanted = true;
    this.running ??= this.run().finally(() => {
      this.running = undefined;
    });
  }

  async stop() {
    this.isStopped = true;
    await this.running;
  }

  private async run() {
    while (this.isWanted && !this.isStopped) {
      this.isWanted = false;
      await this.round();
    }
  }

  private async round() {
    const rest = slices();
    for (const item of this.items()) {
      while (this.underWay.size >= this.places) await Promise.race(this.underWay);
      await rest();
      if (this.isStopped) return;
      const work = this.step(item);
      if (!work) continue;
      const place = Promise.race([work, sleep(PLACE_KEPT_MS, undefined, { ref: false })]).then(() => {
        this.underWay.delete(place);
      });
      this.underWay.add(place);
    }
  }
}
