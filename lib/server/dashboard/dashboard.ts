import { LRUCache } from "lru-cache";
import { foundIn } from "@/lib/analysis/drift-scan/found";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { sum } from "@/lib/base/collections";
import { lastValue } from "@/lib/base/memo";
import { contextFlags, type KubeContext } from "@/lib/base/shell";
import { holdsUpgrades, recordsIn } from "@/lib/cluster/gate-records";
import { limitedSource } from "@/lib/cluster/limited-source";
import type { LiveSource } from "@/lib/cluster/live-source";
import { savedAttempts } from "@/lib/cluster/saved-attempts";
import type { Source } from "@/lib/cluster/source";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { EVERY_WORKSPACE, workspaceOf, workspacesIn } from "@/lib/fleet/workspaces";
import { digest } from "@/lib/plan/coverage";
import type { Permission, Visitor } from "@/lib/policy/visitor";
import { HttpError } from "../http-error";
import { needsDecision } from "../views/constants";
import type { BundleRow, ClusterRow, HistoryRow, Status } from "../views/fleet";
import { someUnread, withSomeNames } from "./abridged";
import { changeKeyOf } from "./change-key";
import { recordsWithin, type WorkspaceFilter, workspacesOfPlan } from "./concerns";
import { demandAcknowledged } from "./decisions/acknowledgement";
import { DeploymentPages } from "./deployments/pages";
import { Drift } from "./drift";
import { driftAsOf } from "./drift-coverage";
import { FleetMonitor } from "./fleet-monitor";
import { freezesIn } from "./freezes";
import { GuardPages } from "./guard/pages";
import { episodesIn } from "./history/episodes";
import { historyRows } from "./history/history";
import { Receipts } from "./history/receipts";
import { Inbox } from "./inbox/inbox";
import {
  bundleIds,
  bundleRows,
  clusterRows,
  statesIn,
  tallyOf,
  withBundleReason,
  withClusterReason,
} from "./inventory-rows";
import { listOf } from "./list";
import { MatrixPages } from "./matrix/pages";
import { PendingPages } from "./pending";
import { RecoveryPages } from "./recovery/pages";
import { ReleasePages } from "./releases/pages";
import { ReviewPages } from "./reviews/pages";
import { partComparison } from "./upgrade-parts";
import { NewVersions } from "./versions";
import { WhatIf } from "./what-if";

const REMEMBERED_VIEWS = 100;

export interface DashboardSetup {
  /** The whole fleet, also in a dashboard that is limited to some workspaces. */
  source: Source;
  /** The context, or the snapshot's folder. */
  name: string;
  live?: { source: LiveSource; user: string };
  /** By cluster, for commands to copy. Absent with sign-in, where each visitor has a kubeconfig of their own. */
  contexts?: ReadonlyMap<string, KubeContext>;
  notice?: string;
  isReadOnly?: boolean;
}

/** Everything that the HTTP API can ask for, about the whole fleet or about some workspaces. */
export class Dashboard {
  readonly source: Source;
  readonly deployments: DeploymentPages;
  readonly drift: Drift;
  readonly releases: ReleasePages;
  readonly matrix: MatrixPages;
  readonly whatIf: WhatIf;
  readonly versions: NewVersions;
  readonly guard: GuardPages;
  readonly receipts: Receipts;
  readonly recovery: RecoveryPages;
  readonly reviews: ReviewPages;
  readonly planner: UpgradePlanner;
  readonly pending: PendingPages;
  readonly covers: WorkspaceFilter;
  readonly inbox = new Inbox(this);
  private readonly limitedViews = new LRUCache<string, Dashboard>({ max: REMEMBERED_VIEWS });
  /** The pending items are new after any change, also of a downstream cluster, so rows that rest on them follow it. */
  private readonly lastRows = {
    bundles: lastValue<BundleRow[]>(),
    clusters: lastValue<ClusterRow[]>(),
    history: lastValue<HistoryRow[]>(),
  };
  private readonly lastAlarms = lastValue<Record<"bundles" | "clusters", Set<string>>>();
  private probesAnswered = 0;

  constructor(
    readonly setup: DashboardSetup,
    readonly monitor = new FleetMonitor(setup.source, setup.live?.source, setup.isReadOnly),
    private readonly workspaces?: readonly string[],
  ) {
    const source = workspaces ? limitedSource(setup.source, workspaces) : setup.source;
    this.source = source;
    this.covers = (workspace) => workspaces?.includes(workspace) ?? true;
    this.planner = workspaces ? new UpgradePlanner(source, monitor.renderer) : monitor.planner;
    this.pending = new PendingPages(setup, monitor, workspaces && this.covers);
    this.deployments = new DeploymentPages(source, setup.live?.source, this.pending, this.covers);
    this.reviews = new ReviewPages(setup, source, this.pending);
    this.whatIf = new WhatIf(source, this.planner);
    this.guard = new GuardPages(
      { source, gate: monitor.gate, guards: monitor.guards, contexts: setup.contexts },
      () => {
        this.probesAnswered++;
        monitor.announce();
      },
    );
    this.drift = new Drift(
      source,
      monitor.driftScan.within((cluster) => this.covers(workspaceOf(cluster))),
    );
    this.receipts = new Receipts({
      storedPlans: monitor.storedPlans,
      readings: monitor.readings,
      episodesOn: (page) => episodesIn(this.records(), this.attempts(), page),
      pending: () => this.pending.items("deletions"),
      mayRead: (plan) => workspacesOfPlan(setup.source.fleet(), plan).every(this.covers),
    });
    this.recovery = new RecoveryPages(setup, monitor.points, this.covers);
    this.releases = new ReleasePages(source);
    this.matrix = new MatrixPages(source, monitor.running);
    this.versions = new NewVersions(source);
  }

  get tracker() {
    return this.monitor.deletions;
  }

  /** The dashboard of the workspaces where the visitor has this permission. Absent when there is none. */
  within(visitor: Visitor, permission: Permission = "view"): Dashboard | undefined {
    if (visitor.may(permission, EVERY_WORKSPACE)) return this;
    const workspaces = workspacesIn(this.source.fleet()).filter((workspace) => visitor.may(permission, workspace));
    if (!workspaces.length) return undefined;
    const limitedView = this.limitedViews.get(workspaces.join()) ?? new Dashboard(this.setup, this.monitor, workspaces);
    this.limitedViews.set(workspaces.join(), limitedView);
    return limitedView;
  }

  /** Half a fleet would read as a fleet with nothing pending. */
  whyIncomplete() {
    const { state, message } = this.source.sync();
    if (state === "loading") return "Holdfast is still reading the fleet. Ask again in a moment.";
    return state === "failed" ? `Holdfast cannot read the fleet. ${message}` : undefined;
  }

  async status(user = this.setup.live?.user): Promise<Status> {
    const { source, pending } = this;
    const { name, live, notice } = this.setup;
    const [deletions, upgrades] = await Promise.all([pending.shown("deletions"), pending.shown("upgrades")]);
    const fleet = source.fleet();
    const tallies = [...fleet.deployments.byNamespace.values()].map(tallyOf);
    return {
      source: name,
      contextFlags: contextFlags("THE_MANAGEMENT_CLUSTER", this.setup.contexts?.get(LOCAL_CLUSTER)),
      mode: live ? "live" : "snapshot",
      user: live && user,
      notice,
      fleetVersion: fleet.version,
      gate: { ...this.monitor.gate.current(), upgrades: holdsUpgrades(source) },
      sync: source.sync(),
      driftAsOf: driftAsOf(this.drift.driftScan),
      freezes: this.freezesInForce(),
      ...someUnread(pending.unread()),
      deploymentStates: statesIn(tallies),
      counts: {
        clusters: fleet.clusterIds().length,
        bundles: bundleIds(fleet).length,
        deployments: sum(tallies.map(({ deployments }) => deployments)),
        deploymentsReady: sum(tallies.map(({ ready }) => ready)),
        needDecision: deletions.filter(({ state }) => needsDecision(state)).length,
        upgradesNeedDecision: upgrades.filter(({ state }) => needsDecision(state)).length,
      },
    };
  }

  deletions(query: URLSearchParams) {
    return this.pending.list("deletions", query);
  }

  deletion(id: string, visitor?: Visitor) {
    return this.pending.detail("deletions", id, visitor);
  }

  upgrades(query: URLSearchParams) {
    return this.pending.list("upgrades", query);
  }

  upgrade(id: string, visitor?: Visitor) {
    return this.pending.detail("upgrades", id, visitor);
  }

  /** Of a pending upgrade, or of a change that was tried here. */
  partVersionsOf(key: string) {
    const isShown = this.pending.items("upgrades").some(({ plans }) => plans.some((it) => it.upgrade?.key === key));
    return (isShown ? this.monitor.planner : this.planner).partVersionsOf(key);
  }

  upgradePart(query: URLSearchParams, trying?: Dashboard) {
    const key = query.get("key") ?? "";
    return partComparison(this.partVersionsOf(key) ?? trying?.partVersionsOf(key), query.get("part") ?? "");
  }

  bundles(query: URLSearchParams) {
    const items = this.pending.items("deletions");
    const rows = this.lastRows.bundles([this.source.fleet(), items], () => bundleRows(this.source, items));
    return listOf(rows, query, {
      words: (row) => [row.id, row.source, row.commit],
      filters: ["state"],
      shown: (row) => ({ ...withBundleReason(this.source, row), falseAlarms: this.hasFalseAlarms(row, "bundles") }),
    });
  }

  clusters(query: URLSearchParams) {
    const items = this.pending.items("deletions");
    const rows = this.lastRows.clusters([this.source.fleet(), items], () => clusterRows(this.source, items));
    return listOf(rows, query, {
      words: (row) => [row.id, ...row.groups, ...Object.entries(row.labels).map((label) => label.join("="))],
      filters: ["state", "access"],
      shown: (row) => ({ ...withClusterReason(this.source, row), falseAlarms: this.hasFalseAlarms(row, "clusters") }),
    });
  }

  history(query: URLSearchParams) {
    const attempts = this.attempts();
    const inputs = [
      recordsIn(this.setup.source),
      this.workspaces && this.source.fleet(),
      ...attempts.map(({ attempt }) => attempt),
    ];
    const rows = this.lastRows.history(inputs, () => historyRows(episodesIn(this.records(), attempts)));
    return listOf(rows, query, {
      words: (row) => [row.kind, row.by, row.text, row.cause, ...row.releases, ...row.clusters],
      filters: ["kind", "about"],
      shown: withSomeNames,
    });
  }

  decide(body: unknown, visitor?: Visitor) {
    return this.pending.decide(body, visitor);
  }

  /** For a caller whose answer was lost. */
  decisionFor(requestId: string) {
    const isAsked = (decided: { requestId?: string }) => decided.requestId === requestId;
    const records = this.records();
    const decision = records.decisions.find(({ spec }) => isAsked(spec));
    if (decision) demandAcknowledged(decision, records);
    const timing = records.timings.find(({ spec }) => isAsked(spec));
    const record =
      decision ?? timing ?? this.attempts().find(({ attempt }) => attempt.status.decisions?.some(isAsked))?.attempt;
    if (record) return { name: record.metadata.name };
    if (this.source.sync().state !== "live") throw new HttpError(503, "The management cluster cannot be read.");
    throw new HttpError(404, "No decision is stored for this request.");
  }

  /** Someone who is limited to some workspaces is not told even that something changed in another. */
  subscribe(listener: () => void) {
    if (!this.workspaces) return this.monitor.subscribe(listener);
    let last = this.changeKey();
    return this.monitor.subscribe(() => {
      const earlier = last;
      last = this.changeKey();
      if (last !== earlier) listener();
    });
  }

  close() {
    this.monitor.close();
  }

  /** The list of drift leaves these out, so a Modified row needs a link of its own to them. */
  private hasFalseAlarms({ id, ready, deployments }: BundleRow | ClusterRow, among: "bundles" | "clusters") {
    if (ready === deployments) return undefined;
    const { driftScan } = this.drift;
    const alarms = this.lastAlarms([driftScan.changes()], () => {
      const found = foundIn(driftScan).filter(({ finding }) => finding.state === "false-alarm");
      return { bundles: new Set(found.map((it) => it.bundle)), clusters: new Set(found.map((it) => it.cluster)) };
    });
    return alarms[among].has(id) || undefined;
  }

  private freezesInForce() {
    return freezesIn(this.setup.source, this.covers).filter(({ isInForce }) => isInForce);
  }

  private records() {
    const { source } = this.setup;
    return this.workspaces ? recordsWithin(source.fleet(), recordsIn(source), this.covers) : recordsIn(source);
  }

  private attempts() {
    const all = this.monitor.guards?.attempts() ?? savedAttempts(this.setup.source);
    return all.filter(({ cluster }) => this.covers(workspaceOf(cluster)));
  }

  private changeKey() {
    const { source, pending, monitor } = this;
    const items = [...pending.items("deletions"), ...pending.items("upgrades")];
    return digest([
      changeKeyOf({ source, items, records: this.records(), attempts: this.attempts() }),
      [pending.unread(), monitor.gate.current(), this.drift.progress(), this.probesAnswered, this.freezesInForce()],
      this.inbox.changeKey(),
      this.recovery.all().map(({ point }) => point.metadata.resourceVersion),
    ]);
  }
}
