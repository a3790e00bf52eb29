import { setTimeout as sleep } from "node:timers/promises";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import type { Records } from "@/lib/gate/holds";
import { holdsUpgrades, isRegistered, recordsIn } from "@/lib/gate/watched";
import { Guards } from "@/lib/guard/watch";
import type { PendingItem } from "@/lib/pending/items";
import { PendingTracker } from "@/lib/pending/tracker";
import { UpgradeTracker } from "@/lib/pending/upgrade-tracker";
import type { LiveSource } from "@/lib/store/live-source";
import type { Source } from "@/lib/store/source";
import { UpgradePlanner } from "@/lib/upgrade/planner";
import { decide } from "./decide";
import { decideAttempts, isAboutAttempts } from "./decide-attempts";
import { deletionsOf, needsDecision, type Standing } from "./deletions";
import { Drift } from "./drift";
import { GateHealth, PROBE_LIFETIME_MS } from "./gate-health";
import { GuardPages } from "./guard";
import { historyRows } from "./history";
import { bundleIds, bundleRows, clusterRows, isReady } from "./inventory-rows";
import { listOf } from "./list";
import { Refusal } from "./refusal";
import { Releases } from "./releases";
import { partComparison } from "./upgrade-parts";
import { NewVersions } from "./versions";
import type { DeletionDetail, DeletionSummary, Status } from "./views";
import { WhatIf } from "./what-if";

/** How long a page waits for a reading that has just begun, rather than show a plan that is about to be replaced. */
const READ_PATIENCE_MS = 1_500;
const CHANGES_APART_MS = 200;

export interface DashboardSetup {
  source: Source;
  /** The context, or the snapshot's folder. */
  name: string;
  live?: { source: LiveSource; user: string };
  notice?: string;
}

const summariesOf = (details: DeletionDetail[], query: URLSearchParams) =>
  listOf(
    details.map(({ items: _, remedy: __, ...summary }): DeletionSummary => summary),
    query,
    { words: (row) => [row.headline, row.cause, ...row.releases, ...row.clusters], filters: ["risk", "state"] },
  );

function withId(details: DeletionDetail[], id: string, noun: string) {
  const detail = details.find((candidate) => candidate.id === id);
  if (!detail) throw new Refusal(404, `This ${noun} is no longer pending.`);
  return detail;
}

/** Everything that the HTTP API can ask for. */
export class Dashboard {
  readonly drift: Drift;
  readonly releases: Releases;
  readonly planner: UpgradePlanner;
  readonly whatIf: WhatIf;
  readonly versions: NewVersions;
  readonly guard: GuardPages;
  private readonly guards?: Guards;
  private readonly tracker: PendingTracker;
  private readonly staged: UpgradeTracker;
  private readonly gate: GateHealth;
  private readonly listeners = new Set<() => void>();
  private readonly views = new WeakMap<PendingItem[], DeletionDetail[]>();
  private announcing?: NodeJS.Timeout;
  /** Readings and probes are renewed when they are asked for, so an open page must go on asking. */
  private readonly renewing = setInterval(() => this.listeners.size && this.renew(), PROBE_LIFETIME_MS / 2).unref();

  constructor(readonly setup: DashboardSetup) {
    const client = setup.live?.source.client;
    const guarding = setup.live && { guards: new Guards(setup.live.source), user: setup.live.user };
    this.guards = guarding?.guards;
    this.tracker = new PendingTracker(setup.source, client, () => this.announce(), this.guards);
    this.planner = new UpgradePlanner(setup.source);
    this.whatIf = new WhatIf(setup.source, this.planner);
    this.staged = new UpgradeTracker(setup.source, { planner: this.planner, client }, () => this.announce());
    this.gate = new GateHealth(setup.source, client, () => this.announce());
    this.guard = new GuardPages({ source: setup.source, gate: this.gate, live: guarding }, () => this.announce());
    this.drift = new Drift(setup.source, () => this.announce());
    this.releases = new Releases(setup.source);
    this.versions = new NewVersions(setup.source);
    // So that the first page need not wait for its readings.
    void setup.source.connected().then(() => this.renew());
  }

  async status(): Promise<Status> {
    const { source, name, live, notice } = this.setup;
    const [deletions, upgrades] = await Promise.all([this.shown(this.tracker), this.shown(this.staged)]);
    const fleet = source.fleet();
    const deployments = fleet.all(BUNDLE_DEPLOYMENTS);
    return {
      source: name,
      mode: live ? "live" : "snapshot",
      user: live?.user,
      notice,
      fleetVersion: fleet.version,
      gate: { ...this.gate.current(), upgrades: holdsUpgrades(source) },
      sync: source.sync(),
      unread: this.tracker.unread(),
      counts: {
        clusters: fleet.clusterIds().length,
        bundles: bundleIds(fleet).length,
        deployments: deployments.length,
        deploymentsReady: deployments.filter(isReady).length,
        needDecision: deletions.filter(needsDecision).length,
        upgradesNeedDecision: upgrades.filter(needsDecision).length,
      },
    };
  }

  async deletions(query: URLSearchParams) {
    return summariesOf(await this.shown(this.tracker), query);
  }

  async deletion(id: string) {
    return withId(await this.shown(this.tracker), id, "deletion");
  }

  async upgrades(query: URLSearchParams) {
    return summariesOf(await this.shown(this.staged), query);
  }

  async upgrade(id: string) {
    return withId(await this.shown(this.staged), id, "upgrade");
  }

  upgradePart(query: URLSearchParams) {
    return partComparison(this.planner.sidesOf(query.get("key") ?? ""), query.get("part") ?? "");
  }

  bundles(query: URLSearchParams) {
    return listOf(bundleRows(this.setup.source, this.tracker.items()), query, {
      words: (row) => [row.id, row.source, row.commit],
      filters: ["state"],
    });
  }

  clusters(query: URLSearchParams) {
    return listOf(clusterRows(this.setup.source, this.tracker.items()), query, {
      words: (row) => [row.id, ...row.groups, ...Object.entries(row.labels).map((label) => label.join("="))],
      filters: ["state", "access"],
    });
  }

  history(query: URLSearchParams) {
    return listOf(historyRows(recordsIn(this.setup.source), this.guards?.attempts() ?? []), query, {
      words: (row) => [row.kind, row.by, row.text, ...row.releases, ...row.clusters],
      filters: ["kind", "about"],
    });
  }

  decide(body: unknown) {
    const { live } = this.setup;
    const standing = (records: Records) => this.standing(records);
    if (live && isAboutAttempts(body)) return decideAttempts({ ...live, trackers: [this.tracker], standing }, body);
    const readOnly = this.readOnlyReason();
    if (readOnly || !live) throw new Refusal(409, readOnly ?? "");
    return decide({ ...live, trackers: [this.tracker, this.staged], standing }, body);
  }

  subscribe(listener: () => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  close() {
    clearInterval(this.renewing);
    this.drift.close();
    this.guards?.close();
    this.listeners.clear();
    this.setup.source.close();
  }

  private async shown(tracker: PendingTracker | UpgradeTracker) {
    const since = Date.now() - READ_PATIENCE_MS;
    this.gate.current();
    await Promise.race([
      Promise.all([tracker.settledItems(since), ...this.gate.awaited(since)]),
      sleep(READ_PATIENCE_MS, undefined, { ref: false }),
    ]);
    const items = tracker.items();
    const deletions = this.views.get(items) ?? deletionsOf(items, this.standing(recordsIn(this.setup.source)));
    this.views.set(items, deletions);
    return deletions;
  }

  private readOnlyReason() {
    const { source, live } = this.setup;
    if (!live) return "A snapshot is read-only.";
    if (source.sync().state !== "live") return "The management cluster cannot be read, so this may be out of date.";
    return isRegistered(source)
      ? undefined
      : "Until the gate is installed, Holdfast only reads. You can run the rescue command yourself.";
  }

  private standing(records: Records): Standing {
    const { source } = this.setup;
    return {
      records,
      now: Date.now(),
      readOnly: this.readOnlyReason(),
      canWriteTo: (cluster) => source.cluster(cluster).state === "read",
    };
  }

  private renew() {
    this.gate.current();
    this.tracker.items();
    this.staged.items();
  }

  private announce() {
    this.announcing ??= setTimeout(() => {
      this.announcing = undefined;
      for (const listener of this.listeners) listener();
    }, CHANGES_APART_MS).unref();
  }
}
