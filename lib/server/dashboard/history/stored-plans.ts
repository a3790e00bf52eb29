import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { type DecidedItem, PLAN_SETS, plansIn } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import type { Plan } from "@/lib/plan/types";

const PARALLEL_READS = 8;
/** In characters of gzipped base64. Plans take some twenty times as much once they are read. */
const MOST_REMEMBERED = 4_000_000;

/** Where an item's plans are stored. A hold's own PlanSet is overwritten, so that one goes by its fingerprint too. */
export type PlansAt = Pick<DecidedItem, "planSet" | "span"> & { fingerprint?: string };

/** Reads stored plans for the pages. Many items share one PlanSet, and an open page asks for it again and again. */
export class StoredPlans {
  private readonly limit = pLimit(PARALLEL_READS);
  private readonly sets = new LRUCache<string, { plans: Plan[]; size: number }, PlansAt>({
    maxSize: MOST_REMEMBERED,
    sizeCalculation: ({ size }) => size,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: { planSet: name, fingerprint } }) => {
      const set = await this.limit(() => this.client?.find(PLAN_SETS, { name }));
      const isWanted = set && (!fingerprint || set.spec.fingerprint === fingerprint);
      return isWanted ? { plans: plansIn(set), size: set.spec.gzip.length } : undefined;
    },
  });

  constructor(private readonly client: KubeClient | undefined) {}

  /** Absent when they were not stored, or are no longer. */
  async at(context: PlansAt | undefined): Promise<Plan[] | undefined> {
    if (!context?.planSet) return undefined;
    const set = await this.sets.fetch(`${context.planSet} ${context.fingerprint}`, { context });
    return set?.plans.slice(...(context.span ?? []));
  }
}
