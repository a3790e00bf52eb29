import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { lastValue } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import type { Unread } from "@/lib/plan/types";
import { ClusterScan, PACE, type ScanIntervals, totalsOf } from "./cluster-scan";

const PARALLEL_CLUSTERS = 8;
/** Reading an edit takes a few small requests, and a slow cluster must not keep the others waiting. */
const PARALLEL_UPDATES = 32;
/** Changes that arrive within this time share one check. */
const TICK_MS = 250;
const MOST_ROUNDS = 4;

/** The checks of some clusters. */
export type DriftScanPart = Pick<DriftScan, "clusters" | "unread" | "brieflySettled" | "checkAgain" | "changes">;

/** Keeps a check of every deployment of the fleet, whatever Fleet says of it. */
export class DriftScan {
  private scans = new Map<string, ClusterScan>();
  private readonly running = new Map<ClusterScan, Promise<void>>();
  private readonly limit = pLimit(PARALLEL_CLUSTERS);
  /** For clusters that cannot be read. They cost no request, so they wait behind none that can. */
  private readonly oneByOne = pLimit(1);
  /** For changed objects, which wait behind no whole check. */
  private readonly updates = pLimit(PARALLEL_UPDATES);
  private readonly updating = new Set<ClusterScan>();
  private readonly lastClusters = lastValue<ClusterScan[]>();
  private timer?: NodeJS.Timeout;
  private onChange = () => {};
  private changeCount = 0;
  private awaitedSince = 0;

  constructor(
    private readonly source: Source,
    private readonly pace: ScanIntervals = PACE,
  ) {}

  /** Watches what is deployed and goes on checking, until `stop`. `onChange` is called whenever findings may have changed. */
  watch(onChange: () => void) {
    this.onChange = () => {
      this.changeCount++;
      onChange();
    };
    this.timer = setInterval(() => this.startDue(), TICK_MS).unref();
    this.startDue();
  }

  stop() {
    clearInterval(this.timer);
    this.timer = undefined;
    for (const cluster of this.scans.values()) cluster.stop();
    this.updates.clearQueue();
    this.limit.clearQueue();
    this.oneByOne.clearQueue();
  }

  /** Resolves once every deployment has been checked, or has changed under each of several tries. */
  async settled() {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await Promise.all(this.startDue());
      if (!this.clusters().some((cluster) => cluster.isAwaited())) return;
    }
  }

  /** The same, but only while a first check, or one that was asked for, has just begun. So a slow cluster costs one wait. */
  async brieflySettled(patienceMs: number) {
    if (!this.clusters().some((cluster) => cluster.isAwaited())) return;
    this.startDue();
    const leftMs = this.awaitedSince + patienceMs - Date.now();
    if (leftMs > 0) await Promise.race([this.settled(), sleep(leftMs, undefined, { ref: false })]);
  }

  /** Grows with each check that ends or is asked for, and when a cluster begins or ceases to be watched. */
  changes() {
    return this.changeCount;
  }

  within(includes: (cluster: string) => boolean): DriftScanPart {
    const clusters = () => this.clusters().filter(({ id }) => includes(id));
    return {
      clusters,
      unread: () => this.unread().filter(({ cluster }) => includes(cluster)),
      brieflySettled: (patienceMs) => this.brieflySettled(patienceMs),
      checkAgain: (some = clusters()) => this.checkAgain(some.filter(({ id }) => includes(id))),
      changes: () => this.changes(),
    };
  }

  checkAgain(clusters = this.clusters()) {
    for (const cluster of clusters) cluster.notBefore = Date.now();
    this.startDue();
    this.onChange();
  }

  clusters(): ClusterScan[] {
    const ids = this.source.fleet().clusterIds();
    return this.lastClusters([ids], () => {
      const clusters = ids.map((id) => this.scans.get(id) ?? new ClusterScan(id, this.source, this.pace));
      const earlier = this.scans;
      this.scans = new Map(clusters.map((driftScan) => [driftScan.id, driftScan]));
      for (const [id, gone] of earlier) if (!this.scans.has(id)) gone.stop();
      return clusters;
    });
  }

  unread(): Unread[] {
    return this.clusters().flatMap((driftScan) =>
      [driftScan.problem(), ...totalsOf(driftScan.checked()).problems].flatMap((reason) =>
        reason ? [{ cluster: driftScan.id, reason }] : [],
      ),
    );
  }

  private follow() {
    let hasChanged = false;
    for (const driftScan of this.clusters()) {
      if (driftScan.follow()) hasChanged = true;
      if (this.updating.has(driftScan) || !driftScan.hasChanges()) continue;
      this.updating.add(driftScan);
      void this.updates(() => driftScan.checkChanges()).then((isNews) => {
        this.updating.delete(driftScan);
        if (isNews) this.onChange();
      });
    }
    if (hasChanged) this.onChange();
  }

  private startDue() {
    if (this.timer) this.follow();
    for (const driftScan of this.clusters()) {
      if (!driftScan.isDue() || this.running.has(driftScan)) continue;
      const limit = this.source.cluster(driftScan.id).state === "unread" ? this.oneByOne : this.limit;
      // Pages must be answered between one cluster and the next.
      const done = limit(() => setImmediate().then(() => driftScan.check())).then(() => {
        this.running.delete(driftScan);
        this.onChange();
      });
      this.running.set(driftScan, done);
      if (driftScan.isAwaited()) this.awaitedSince = Date.now();
    }
    return [...this.running.values()];
  }
}
