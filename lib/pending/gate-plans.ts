import pLimit from "p-limit";
import { isOpen, PLAN_SETS, plansIn } from "@/lib/gate/records";
import type { KubeClient } from "@/lib/kube/client";
import type { Plan } from "@/lib/plan/types";
import { BackgroundCache } from "@/lib/store/background-cache";
import type { Source } from "@/lib/store/source";
import type { PendingItem } from "./items";
import { READING_LIFETIME_MS } from "./settled";

const PARALLEL_READS = 8;

/** The gate may reach a cluster or a chart that this machine cannot. Its plan is then the one to show, and to approve. */
export class GatePlans {
  private readonly cache: BackgroundCache<Plan[]>;
  private readonly limit = pLimit(PARALLEL_READS);

  constructor(
    private readonly source: Source,
    private readonly client: KubeClient | undefined,
    onLoad: () => void,
  ) {
    this.cache = new BackgroundCache(READING_LIFETIME_MS, onLoad);
  }

  awaited(since?: number) {
    return this.cache.awaited(since);
  }

  into(item: PendingItem): PendingItem {
    const { client } = this;
    const summary = isOpen(item.hold) ? item.hold.status.plans : undefined;
    const blindSpots = new Set(item.plans.filter((plan) => this.isBlind(plan)).map(({ cluster }) => cluster));
    // The gate may have planned an upgrade from the release's records, on a cluster that it could not read whole.
    const mayKnowMore = (cluster: string) => item.staged || !summary?.unread.includes(cluster);
    if (!client || !summary || ![...blindSpots].some(mayKnowMore)) return item;
    const load = () =>
      this.limit(() => client.get(PLAN_SETS, { name: item.id }))
        .then(plansIn)
        .catch(() => []);
    const version = `${summary.fingerprint} ${summary.unread}`;
    const stored = this.cache.peek({ key: `${item.id} ${item.hold?.status.episode}`, version, load }) ?? [];
    const sighted = new Set(
      stored.filter((plan) => plan.basis === "cluster" && !isUnrendered(plan)).map(({ cluster }) => cluster),
    );
    const isBetter = ({ cluster }: Plan) => blindSpots.has(cluster) && sighted.has(cluster);
    const better = stored.filter(isBetter).map((plan) => ({ ...plan, cause: item.cause }));
    return { ...item, plans: [...better, ...item.plans.filter((plan) => !isBetter(plan))] };
  }

  private isBlind(plan: Plan) {
    return isUnrendered(plan) || (plan.basis === "status" && this.source.cluster(plan.cluster).state === "unread");
  }
}

const isUnrendered = ({ action, upgrade }: Plan) => action === "upgrade" && !upgrade;
