import { setTimeout as sleep } from "node:timers/promises";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { READING_LIFETIME_MS } from "@/lib/analysis/pending/settled";
import { PendingTracker } from "@/lib/analysis/pending/tracker";
import { UpgradeTracker } from "@/lib/analysis/pending/upgrade-tracker";
import { RunningVersions } from "@/lib/analysis/running/running";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import type { Stoppable } from "@/lib/base/repeat";
import { recordsIn } from "@/lib/cluster/gate-records";
import { Guards } from "@/lib/cluster/guards";
import type { LiveSource } from "@/lib/cluster/live-source";
import { Readings } from "@/lib/cluster/readings";
import { RecoveryPoints } from "@/lib/cluster/recovery-points";
import type { Source } from "@/lib/cluster/source";
import { freezesInForce } from "@/lib/holds/freezes";
import { Renderer } from "@/lib/render/renderer";
import { takingBackOverruledPasses } from "./decisions/unreached-guards";
import { GateHealth, PROBE_LIFETIME_MS } from "./gate-health";
import { StoredPlans } from "./history/stored-plans";
import { WatchedReviews } from "./inbox/watched-reviews";

const CHANGES_APART_MS = 200;

export type Tracker = PendingTracker | UpgradeTracker;

/** Watches and plans the whole fleet once, for everyone. A plan must not depend on who looks at it. */
export class FleetMonitor {
  readonly renderer = new Renderer();
  readonly planner: UpgradePlanner;
  readonly deletions: PendingTracker;
  readonly upgrades: UpgradeTracker;
  readonly gate: GateHealth;
  readonly driftScan: DriftScan;
  readonly running: RunningVersions;
  readonly storedPlans: StoredPlans;
  /** For receipts. What is pending has its own. */
  readonly readings: Readings;
  readonly guards?: Guards;
  readonly points?: RecoveryPoints;
  readonly reviews?: WatchedReviews;
  private readonly passes?: Stoppable;
  private readonly listeners = new Set<() => void>();
  private pendingBefore = 0;
  private frozenBefore = "";
  private announcing?: NodeJS.Timeout;
  /** Readings and probes are renewed when they are asked for, so an open page must go on asking. */
  private readonly renewing = setInterval(() => this.listeners.size && this.renew(), PROBE_LIFETIME_MS / 2).unref();

  constructor(
    private readonly source: Source,
    live: LiveSource | undefined,
    isReadOnly = false,
    { scansDrift = true } = {},
  ) {
    const client = live?.client;
    const announce = () => this.announce();
    this.guards = live && new Guards(live);
    this.points = live && new RecoveryPoints(live);
    this.points?.subscribe(announce);
    this.reviews = live && new WatchedReviews(live, announce);
    this.passes = live && !isReadOnly ? takingBackOverruledPasses(live) : undefined;
    this.deletions = new PendingTracker(source, client, announce, this.guards);
    this.planner = new UpgradePlanner(source, this.renderer);
    this.upgrades = new UpgradeTracker(source, { planner: this.planner, client, guards: this.guards }, announce);
    this.gate = new GateHealth(source, client, announce);
    this.storedPlans = new StoredPlans(client);
    this.readings = new Readings(source, READING_LIFETIME_MS);
    this.driftScan = new DriftScan(source);
    if (scansDrift) this.driftScan.watch(announce);
    this.running = new RunningVersions(source, this.renderer, this.driftScan);
    // So that the first page need not wait for its readings.
    void source.connected().then(() => this.renew());
  }

  async brieflySettled(tracker: Tracker, patienceMs: number) {
    const since = Date.now() - patienceMs;
    // With no page open, this is a script that asks.
    if (!this.listeners.size) this.gate.doubt();
    this.gate.current();
    await Promise.race([
      Promise.all([tracker.settledItems(since), ...this.gate.awaited(since)]),
      sleep(patienceMs, undefined, { ref: false }),
    ]);
  }

  subscribe(listener: () => void) {
    this.gate.doubt();
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  announce() {
    this.announcing ??= setTimeout(() => {
      this.announcing = undefined;
      for (const listener of this.listeners) listener();
    }, CHANGES_APART_MS).unref();
  }

  close() {
    clearInterval(this.renewing);
    void this.passes?.stop();
    this.gate.close();
    this.driftScan.stop();
    this.running.stop();
    this.guards?.close();
    this.points?.close();
    this.reviews?.close();
    this.listeners.clear();
    this.source.close();
  }

  private renew() {
    const pending = this.deletions.items().length + this.upgrades.items().length;
    if (pending !== this.pendingBefore) this.gate.doubt();
    this.pendingBefore = pending;
    // A freeze begins and ends with no change that a watch would show.
    const frozen = freezesInForce(recordsIn(this.source), Date.now())
      .map(({ until }) => until)
      .join();
    if (frozen !== this.frozenBefore) this.announce();
    this.frozenBefore = frozen;
    this.gate.current();
  }
}
