import { setTimeout as sleep } from "node:timers/promises";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import type { Records } from "@/lib/gate/holds";
import { isRegistered, recordsIn } from "@/lib/gate/watched";
import type { PendingItem } from "@/lib/pending/items";
import { PendingTracker } from "@/lib/pending/tracker";
import type { LiveSource } from "@/lib/store/live-source";
import type { Source } from "@/lib/store/source";
import { decide } from "./decide";
import { deletionsOf, needsDecision, type Standing } from "./deletions";
import { Drift } from "./drift";
import { GateHealth, PROBE_LIFETIME_MS } from "./gate-health";
import { historyRows } from "./history";
import { bundleIds, bundleRows, clusterRows, isReady } from "./inventory-rows";
import { listOf } from "./list";
import { Refusal } from "./refusal";
import { Releases } from "./releases";
import type { DeletionDetail, DeletionSummary, Status } from "./views";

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

/** Everything that the HTTP API can ask for. */
export class Dashboard {
  readonly drift: Drift;
  readonly releases: Releases;
  private readonly tracker: PendingTracker;
  private readonly gate: GateHealth;
  private readonly listeners = new Set<() => void>();
  private readonly views = new WeakMap<PendingItem[], DeletionDetail[]>();
  private announcing?: NodeJS.Timeout;
  /** Readings and probes are renewed when they are asked for, so an open page must go on asking. */
  private readonly renewing = setInterval(() => this.listeners.size && this.renew(), PROBE_LIFETIME_MS / 2).unref();

  constructor(private readonly setup: DashboardSetup) {
    const client = setup.live?.source.client;
    this.tracker = new PendingTracker(setup.source, client, () => this.announce());
    this.gate = new GateHealth(setup.source, client, () => this.announce());
    this.drift = new Drift(setup.source, () => this.announce());
    this.releases = new Releases(setup.source);
    // So that the first page need not wait for its readings.
    void setup.source.connected().then(() => this.renew());
  }

  async status(): Promise<Status> {
    const { source, name, live, notice } = this.setup;
    const deletions = await this.allDeletions();
    const fleet = source.fleet();
    const deployments = fleet.all(BUNDLE_DEPLOYMENTS);
    return {
      source: name,
      mode: live ? "live" : "snapshot",
      user: live?.user,
      notice,
      fleetVersion: fleet.version,
      gate: this.gate.current(),
      sync: source.sync(),
      unread: this.tracker.unread(),
      counts: {
        clusters: fleet.clusterIds().length,
        bundles: bundleIds(fleet).length,
        deployments: deployments.length,
        deploymentsReady: deployments.filter(isReady).length,
        needDecision: deletions.filter(needsDecision).length,
      },
    };
  }

  async deletions(query: URLSearchParams) {
    const rows = (await this.allDeletions()).map(({ items: _, remedy: __, ...summary }): DeletionSummary => summary);
    return listOf(rows, query, {
      words: (row) => [row.headline, row.cause, ...row.releases, ...row.clusters],
      filters: ["risk", "state"],
    });
  }

  async deletion(id: string) {
    const deletion = (await this.allDeletions()).find((candidate) => candidate.id === id);
    if (!deletion) throw new Refusal(404, "This deletion is no longer pending.");
    return deletion;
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
    return listOf(historyRows(recordsIn(this.setup.source)), query, {
      words: (row) => [row.kind, row.by, row.text, ...row.releases, ...row.clusters],
      filters: ["kind"],
    });
  }

  decide(body: unknown) {
    const { live } = this.setup;
    const readOnly = this.readOnlyReason();
    if (readOnly || !live) throw new Refusal(409, readOnly ?? "");
    return decide({ ...live, tracker: this.tracker, standing: (records) => this.standing(records) }, body);
  }

  subscribe(listener: () => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  close() {
    clearInterval(this.renewing);
    this.drift.close();
    this.listeners.clear();
    this.setup.source.close();
  }

  private async allDeletions() {
    const since = Date.now() - READ_PATIENCE_MS;
    this.gate.current();
    await Promise.race([
      Promise.all([this.tracker.settledItems(since), ...this.gate.awaited(since)]),
      sleep(READ_PATIENCE_MS, undefined, { ref: false }),
    ]);
    const items = this.tracker.items();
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
  }

  private announce() {
    this.announcing ??= setTimeout(() => {
      this.announcing = undefined;
      for (const listener of this.listeners) listener();
    }, CHANGES_APART_MS).unref();
  }
}
