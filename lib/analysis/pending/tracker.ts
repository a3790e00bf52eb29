import { groupBy, present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { isRegistered, recordsIn } from "@/lib/cluster/gate-records";
import type { Guards } from "@/lib/cluster/guards";
import { Readings } from "@/lib/cluster/readings";
import { savedAttempts } from "@/lib/cluster/saved-attempts";
import type { Source } from "@/lib/cluster/source";
import type { Records } from "@/lib/holds/lookups";
import type { KubeClient } from "@/lib/kube/client";
import { clustersIn } from "@/lib/plan/impact";
import type { Unread } from "@/lib/plan/types";
import { Renderer } from "@/lib/render/renderer";
import { AppliedReleases } from "../upgrade/applied-releases";
import { withAttempts } from "./attempts";
import { GatePlans } from "./gate-plans";
import { type PendingInputs, type PendingItem, pendingItems } from "./items";
import { LazyValue } from "./lazy-value";
import { withPromisedUndo } from "./recovery-terms";
import { replanner } from "./replanner";
import { READING_LIFETIME_MS, settled } from "./settled";

const appearanceOf = ({ id, hold, guarded }: PendingItem) =>
  `${id} ${hold?.status.episode} ${guarded?.attempt.status.askedAt} ${guarded?.attempt.status.events.length}`;
const clustersOfItems = (items: PendingItem[]) => clustersIn(items.flatMap(({ plans }) => plans));

const halfReadPlans = oncePer((items: PendingItem[]) =>
  groupBy(
    items.flatMap(({ plans }) => plans.filter(({ basis }) => basis === "status")),
    ({ cluster }) => cluster,
  ),
);

/** Keeps what is pending up to date, without ever making its caller wait for a cluster or a chart. */
export class PendingTracker {
  private readonly readings: Readings;
  private readonly applied: AppliedReleases;
  private readonly gatePlans: GatePlans;
  /** When something last became pending on each cluster. */
  private readonly newsAt = new Map<string, number>();
  private seen: string[] = [];
  private readonly latest: LazyValue<PendingItem[]>;
  private readonly plan = replanner();

  constructor(
    private readonly source: Source,
    client: KubeClient | undefined,
    onChange?: () => void,
    private readonly guards?: Guards,
  ) {
    this.latest = new LazyValue((now) => this.itemsAt(now), onChange);
    const { changed } = this.latest;
    this.readings = new Readings(source, READING_LIFETIME_MS, changed);
    this.applied = new AppliedReleases(source, new Renderer(), changed);
    this.gatePlans = new GatePlans(source, client, changed);
    source.subscribe(changed);
    guards?.subscribe(changed);
  }

  items(): PendingItem[] {
    return this.latest.get();
  }

  private itemsAt(now: number) {
    const items = this.itemsWith(recordsIn(this.source));
    const known = new Set(this.seen);
    this.seen = items.map(appearanceOf);
    const news = items.filter((item) => !known.has(appearanceOf(item)));
    // What has just become pending must not be planned from a reading made for something else.
    for (const cluster of clustersOfItems(news)) {
      this.newsAt.set(cluster, now);
      this.readings.latest(now, cluster);
    }
    return items;
  }

  /** The same, once the readings that they lack have arrived. A page gives `since`, and waits for none that began earlier. */
  settledItems(since?: number): Promise<PendingItem[]> {
    return settled(
      () => (since === undefined ? this.latest.withoutLag() : this.items()),
      () => [...this.readings.awaited(since), ...this.applied.awaited(since), ...this.gatePlans.awaited(since)],
    );
  }

  /** Reads these items' clusters anew. */
  async refresh(items: PendingItem[]) {
    const now = Date.now();
    await Promise.all(clustersOfItems(items).map((cluster) => this.readings.since(now, cluster)));
  }

  itemsWith(records: Records): PendingItem[] {
    const { source } = this;
    const world: PendingInputs = {
      fleet: source.fleet(),
      records,
      isGateRegistered: isRegistered(source),
      installedOn: (cluster) => source.cluster(cluster).installed,
      readingOf: (cluster) => this.applied.into(this.readings.latest(this.newsAt.get(cluster) ?? 0, cluster), cluster),
      now: Date.now(),
    };
    const items = pendingItems(world, this.plan).map((item) => this.gatePlans.withGatePlans(item));
    const all = withAttempts(items, { ...world, attempts: this.guards?.attempts() ?? savedAttempts(source) });
    return all.map((item) =>
      withPromisedUndo(item, { source, policies: records.policies, holds: records.holds, guards: this.guards }),
    );
  }

  /** Clusters that could hide a pending uninstall. */
  unread(): Unread[] {
    const ids = this.source.fleet().clusterIds();
    const halfRead = halfReadPlans(this.items());
    return ids.flatMap((cluster) => {
      const { state, problem = `Still connecting to ${cluster}`, installed, lostAt } = this.source.cluster(cluster);
      if (state !== "read") return [{ cluster, reason: problem, lostAt }];
      const failure = halfRead.get(cluster)?.[0].unknowns.slice(0, 1) ?? [];
      const corrupt = (installed?.corrupt ?? []).map((release) => release.problem);
      return present([...failure, ...corrupt, this.guards?.problemWith(cluster)]).map((reason) => ({
        cluster,
        reason,
      }));
    });
  }
}
