import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { messageOf } from "@/lib/base/errors";
import { isRegistered } from "@/lib/cluster/gate-records";
import type { LiveSource } from "@/lib/cluster/live-source";
import { REVIEWS, type Review } from "@/lib/holds/reviews";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { Mirror } from "@/lib/kube/watch";
import type { Plan } from "@/lib/plan/types";
import { itemsOf, readReview } from "../reviews/store";

const UNTIL_INSTALLED_MS = 5_000;
const PARALLEL_READS = 4;
/** A review's plans are stored a moment after the review. */
const PLANS_FOLLOW_MS = 500;
const RETRY_MS = 10_000;

interface Contents {
  items?: PendingItem[];
  problem?: string;
  failedAt?: number;
  reading?: Promise<void>;
}

/** What the policy judges of a plan. All of a hundred reviews would fill the memory. */
const judged = ({ upgrade: _, ...plan }: Plan): Plan => ({
  ...plan,
  objects: plan.objects.filter(({ outcome }) => outcome === "unknown").slice(0, 1),
  hooks: [],
  notes: [],
});

/** The stored reviews. It watches them from the first question on, and reads the plans of each once. */
export class WatchedReviews {
  private mirror?: Mirror<Review>;
  private readonly contents = new Map<string, Contents>();
  private readonly limit = pLimit(PARALLEL_READS);
  private isClosed = false;

  constructor(
    private readonly source: LiveSource,
    private readonly onChange: () => void,
  ) {}

  all() {
    return this.watch()?.values() ?? [];
  }

  /** Why `all` may lack some. */
  problem() {
    const mirror = this.watch();
    if (!isRegistered(this.source) || (mirror?.synced && !mirror.failure)) return undefined;
    return mirror?.failure?.message ?? "They are still being read";
  }

  /** A review is named after its plans, so they never change. */
  contentsOf({ metadata: { name } }: Review): Readonly<Contents> {
    const contents = this.contents.get(name) ?? {};
    this.contents.set(name, contents);
    if (!contents.items && Date.now() - (contents.failedAt ?? 0) > RETRY_MS)
      contents.reading ??= this.limit(() => this.read(name, contents));
    return contents;
  }

  close() {
    this.isClosed = true;
    this.limit.clearQueue();
    this.mirror?.stop();
  }

  private watch() {
    if (this.isClosed) return this.mirror;
    this.mirror ??= new Mirror(this.source.client, REVIEWS, {
      keep: (review: Review) => withoutBookkeeping(review) as Review,
      whileAbsentMs: UNTIL_INSTALLED_MS,
      isExpected: () => isRegistered(this.source),
      onChange: () => {
        for (const name of this.contents.keys()) if (!this.mirror?.items.has(name)) this.contents.delete(name);
        this.onChange();
      },
    });
    return this.mirror;
  }

  private async read(name: string, contents: Contents) {
    const read = () => readReview(this.source.client, name);
    try {
      const stored = (await read()) ?? (await sleep(PLANS_FOLLOW_MS, undefined, { ref: false }).then(read));
      if (!stored) throw new Error("Its plans are not stored");
      contents.items = itemsOf(stored, this.source).map((item) => ({ ...item, plans: item.plans.map(judged) }));
      contents.problem = undefined;
    } catch (error) {
      contents.problem = messageOf(error);
      contents.failedAt = Date.now();
    }
    contents.reading = undefined;
    this.onChange();
  }
}
