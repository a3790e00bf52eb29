import type { Records } from "@/lib/gate/holds";
import { PLAN_SETS, plansIn } from "@/lib/gate/records";
import { isRegistered, recordsIn } from "@/lib/gate/watched";
import type { KubeClient } from "@/lib/kube/client";
import { clustersIn } from "@/lib/plan/impact";
import type { Plan, Unread } from "@/lib/plan/types";
import { BackgroundCache } from "@/lib/store/background-cache";
import { Readings } from "@/lib/store/readings";
import type { Source } from "@/lib/store/source";
import { type PendingItem, pendingItems } from "./items";

/** Only releases are watched downstream, so a claim made since the last reading shows within this time. */
const READING_LIFETIME_MS = 30_000;
const MOST_ROUNDS = 3;

const appearanceOf = ({ id, hold }: PendingItem) => `${id} ${hold?.status.episode}`;
const clustersOfItems = (items: PendingItem[]) => clustersIn(items.flatMap(({ plans }) => plans));

/** Keeps what is pending up to date, without ever making its caller wait for a cluster. */
export class PendingTracker {
  private readonly readings: Readings;
  private readonly gatePlans: BackgroundCache<Plan[]>;
  /** When something last became pending on each cluster. */
  private readonly newsAt = new Map<string, number>();
  private seen: string[] = [];
  private memo?: { items: PendingItem[]; at: number };

  constructor(
    private readonly source: Source,
    private readonly client: KubeClient | undefined,
    onChange: () => void = () => {},
  ) {
    const changed = () => {
      this.memo = undefined;
      onChange();
    };
    this.readings = new Readings(source, READING_LIFETIME_MS, changed);
    this.gatePlans = new BackgroundCache(READING_LIFETIME_MS, changed);
    source.subscribe(changed);
  }

  items(): PendingItem[] {
    const now = Date.now();
    if (!this.memo || now - this.memo.at > READING_LIFETIME_MS / 3) {
      const items = this.itemsWith(recordsIn(this.source));
      const known = new Set(this.seen);
      this.seen = items.map(appearanceOf);
      const news = items.filter((item) => !known.has(appearanceOf(item)));
      // What has just become pending must not be planned from a reading made for something else.
      for (const cluster of clustersOfItems(news)) {
        this.newsAt.set(cluster, now);
        this.readings.latest(now, cluster);
      }
      this.memo = { items, at: now };
    }
    return this.memo.items;
  }

  /** The same, once the readings that they lack have arrived. One that began before `since` is not waited for. */
  async settledItems(since?: number): Promise<PendingItem[]> {
    for (let round = 1; ; round++) {
      const items = this.items();
      const loads = [...this.readings.awaited(since), ...this.gatePlans.awaited(since)];
      // On a cluster whose releases never stop changing, no reading is ever the last.
      if (!loads.length || round > MOST_ROUNDS) return items;
      await Promise.all(loads);
    }
  }

  /** Reads these items' clusters anew. */
  async refresh(items: PendingItem[]) {
    const now = Date.now();
    await Promise.all(clustersOfItems(items).map((cluster) => this.readings.since(now, cluster)));
  }

  itemsWith(records: Records): PendingItem[] {
    const { source } = this;
    return pendingItems({
      fleet: source.fleet(),
      records,
      isGateRegistered: isRegistered(source),
      installedOn: (cluster) => source.cluster(cluster).installed,
      readingOf: (cluster) => this.readings.latest(this.newsAt.get(cluster) ?? 0, cluster),
      now: Date.now(),
    }).map((item) => this.withGatesPlans(item));
  }

  /** Clusters that could hide a pending uninstall. */
  unread(): Unread[] {
    const ids = this.source.fleet().clusterIds();
    const halfRead = this.items().flatMap(({ plans }) => plans.filter(({ basis }) => basis === "status"));
    return ids.flatMap((cluster) => {
      const { state, problem = `Still connecting to ${cluster}`, installed } = this.source.cluster(cluster);
      if (state !== "read") return [{ cluster, reason: problem }];
      const failure = halfRead.find((plan) => plan.cluster === cluster)?.unknowns.slice(0, 1) ?? [];
      return [...failure, ...(installed?.corrupt ?? []).map((release) => release.problem)].map((reason) => ({
        cluster,
        reason,
      }));
    });
  }

  /** The gate may reach a cluster that this machine cannot. Its plan is then the one to show, and to approve. */
  private withGatesPlans(item: PendingItem): PendingItem {
    const { client } = this;
    const version = item.scope && item.hold?.status.plans?.fingerprint;
    const isBlind = ({ cluster, basis }: Plan) => basis === "status" && this.source.cluster(cluster).state === "unread";
    if (!client || !version || !item.plans.some(isBlind)) return item;
    const load = () =>
      client
        .get(PLAN_SETS, { name: item.id })
        .then(plansIn)
        .catch(() => []);
    const blindSpots = new Set(item.plans.filter(isBlind).map(({ cluster }) => cluster));
    const better = (this.gatePlans.peek({ key: item.id, version, load }) ?? []).filter(
      ({ cluster, basis }) => basis === "cluster" && blindSpots.has(cluster),
    );
    const own = item.plans.filter(({ cluster }) => !better.some((plan) => plan.cluster === cluster));
    return { ...item, plans: [...better.map((plan) => ({ ...plan, cause: item.cause })), ...own] };
  }
}
