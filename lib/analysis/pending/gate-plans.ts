import pLimit from "p-limit";
import { groupBy } from "@/lib/base/collections";
import { oncePerList } from "@/lib/base/memo";
import { BackgroundCache } from "@/lib/cluster/background-cache";
import type { Source } from "@/lib/cluster/source";
import { isOpen, PLAN_SETS, plansIn } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { isSetOff } from "@/lib/plan/causes/shipped";
import { fingerprint, growth } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import type { PendingItem } from "./items";
import { READING_LIFETIME_MS } from "./settled";

const PARALLEL_READS = 8;

const fingerprintOf = oncePerList(fingerprint);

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

  withGatePlans(item: PendingItem): PendingItem {
    const { client } = this;
    const summary = isOpen(item.hold) ? item.hold.status.plans : undefined;
    const blindSpots = new Set(item.plans.filter((plan) => this.isBlind(plan)).map(({ cluster }) => cluster));
    if (!client || !summary || !blindSpots.size) return item;
    // A fingerprint does not tell whether an upgrade was rendered.
    if (!item.staged && summary.fingerprint === fingerprintOf(item.plans)) return item;
    const load = () =>
      this.limit(() => client.get(PLAN_SETS, { name: item.id }))
        .then(plansIn)
        .catch(() => []);
    const version = `${summary.fingerprint} ${summary.unread}`;
    const stored = this.cache.peek({ key: `${item.id} ${item.hold?.status.episode}`, version, load }) ?? [];
    const own = groupBy(item.plans, ({ cluster }) => cluster);
    const sighted = new Set(
      stored.filter((plan) => knowsMore(plan, own.get(plan.cluster) ?? [])).map(({ cluster }) => cluster),
    );
    const isBetter = ({ cluster }: Plan) => blindSpots.has(cluster) && sighted.has(cluster);
    const better = stored.filter(isBetter).map((plan) => (isSetOff(plan) ? plan : { ...plan, cause: item.cause }));
    return { ...item, plans: [...better, ...item.plans.filter((plan) => !isBetter(plan))] };
  }

  private isBlind(plan: Plan) {
    return isUnrendered(plan) || (plan.basis === "status" && this.source.cluster(plan.cluster).state === "unread");
  }
}

const isUnrendered = ({ action, upgrade }: Plan) => action === "upgrade" && !upgrade;

/** With no route of its own, the gate may still have rendered what this machine cannot. An approval of less would lapse. */
function knowsMore(gates: Plan, own: Plan[]) {
  if (isUnrendered(gates)) return false;
  return gates.basis === "cluster" || own.some(isUnrendered) || growth(own, [gates], () => false) !== undefined;
}
