import { setTimeout as sleep } from "node:timers/promises";
import { acceptancesIn } from "@/lib/analysis/drift-scan/accepted";
import { driftReportOf } from "@/lib/analysis/drift-scan/report";
import { type Report, reportOf } from "@/lib/analysis/pending/report";
import { recordsProblem, upgradeRecordsProblem } from "@/lib/cluster/gate-records";
import { EVERY_WORKSPACE, workspaceOf } from "@/lib/fleet/workspaces";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { RISKS } from "@/lib/plan/types";
import type { Visitor } from "@/lib/policy/visitor";
import { HttpError } from "../http-error";
import type { DeletionDetail, DeletionState } from "../views/fleet";
import type { DriftProgress, HoldRow, HoldsReport, PointsReport } from "../views/reports";
import type { Dashboard } from "./dashboard";
import type { FleetMonitor } from "./fleet-monitor";
import { PendingPages } from "./pending";
import { pointsReport, unreadForPoints } from "./recovery/rows";

/** A proxy gives up on an answer after about a minute. */
const PATIENCE_MS = 20_000;
/** Someone may be about to block, so one slow chart must not keep the list back. Its plan then says that it is unknown. */
const HOLDS_PATIENCE_MS = 5_000;

const RENEWAL_SHARED_MS = 3_000;
const renewals = new WeakMap<FleetMonitor, Promise<void>>();

const WAIT_FOR_DECISION: DeletionState[] = ["held", "halted", "blocked"];

const endsWithin = (patienceMs: number, work: Promise<unknown>) =>
  Promise.race([work.then(() => true), sleep(patienceMs, false, { ref: false })]);

const ofManagement = (reason: string | undefined) => (reason ? [{ cluster: MANAGEMENT, reason }] : []);

function holdRow(action: HoldRow["action"], detail: DeletionDetail): HoldRow {
  const { id, risk, clusters, releases, headline, cause, states, since } = detail;
  const waiting = WAIT_FOR_DECISION.find((state) => state in states);
  const state = waiting ?? detail.state;
  return { id, action, state, risk, clusters, releases, headline, cause, states, since, waitsForDecision: !!waiting };
}

/** What the commands print, for the workspaces that one visitor may view. A page shows what is at hand, but these wait. */
export class Reports {
  private readonly covers: (workspace: string) => boolean;
  private readonly pages: PendingPages;

  constructor(
    private readonly dashboard: Dashboard,
    private readonly monitor: FleetMonitor,
    visitor: Visitor,
  ) {
    this.covers = (workspace) => visitor.may("view", workspace);
    this.pages = new PendingPages(dashboard.setup, monitor, this.covers(EVERY_WORKSPACE) ? undefined : this.covers);
  }

  async holds(): Promise<HoldsReport> {
    await endsWithin(HOLDS_PATIENCE_MS, this.planned());
    this.demandLive();
    const [deletions, upgrades] = await Promise.all([this.pages.shown("deletions"), this.pages.shown("upgrades")]);
    const holds = [...deletions.map((it) => holdRow("uninstall", it)), ...upgrades.map((it) => holdRow("upgrade", it))];
    return {
      holds: holds.sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk)),
      unread: [...this.pages.unread(), ...ofManagement(upgradeRecordsProblem(this.dashboard.setup.source))],
      gate: this.monitor.gate.current(),
    };
  }

  async pending(): Promise<Report> {
    if (!(await endsWithin(PATIENCE_MS, this.plannedAnew())))
      throw new HttpError(503, "Holdfast is still planning what is pending. Ask again in a moment.");
    this.demandLive();
    return reportOf(
      [...this.pages.items("deletions"), ...this.pages.items("upgrades")],
      [...this.pages.unread(), ...ofManagement(recordsProblem(this.dashboard.setup.source))],
    );
  }

  /** A watch may be behind, so only checks that began after `asked` count, on any replica. */
  async drift(asked = Date.now()): Promise<DriftProgress> {
    const { source } = this.dashboard;
    const { driftScan } = this.monitor;
    const own = driftScan.within((cluster) => this.covers(workspaceOf(cluster)));
    const since = Math.min(asked, Date.now());
    for (const cluster of own.clusters()) cluster.notBefore = Math.max(cluster.notBefore, since);
    const checking = source.connected().then(() => driftScan.settled());
    const isDone = (await endsWithin(PATIENCE_MS, checking)) || !own.clusters().some((it) => it.isAwaited());
    this.demandLive();
    return { since, report: isDone ? driftReportOf(own, source.fleet(), acceptancesIn(source)) : undefined };
  }

  async points(): Promise<PointsReport> {
    const { source, recovery } = this.dashboard;
    const { points } = this.monitor;
    const reading = source.connected().then(() => points?.settled());
    if (!(await endsWithin(PATIENCE_MS, reading)))
      throw new HttpError(503, "Holdfast is still reading the recovery points. Ask again in a moment.");
    this.demandLive();
    const unread = unreadForPoints(source, points).filter(({ cluster }) => this.covers(workspaceOf(cluster)));
    return pointsReport(recovery.all(), unread);
  }

  private async planned() {
    const { guards, deletions, upgrades } = this.monitor;
    await this.dashboard.source.connected();
    await guards?.settled();
    await Promise.all([deletions.settledItems(), upgrades.settledItems()]);
  }

  /** With no page open, a reading can be minutes old. Callers share one renewal, also one who asks again after a 503. */
  private async plannedAnew() {
    const { monitor } = this;
    const renew = async () => {
      await this.planned();
      await Promise.all([monitor.deletions, monitor.upgrades].map((tracker) => tracker.refresh(tracker.items())));
    };
    if (!renewals.has(monitor)) {
      const forget = () => setTimeout(() => renewals.delete(monitor), RENEWAL_SHARED_MS).unref();
      renewals.set(monitor, renew().finally(forget));
    }
    await renewals.get(monitor);
    await this.planned();
  }

  /** A page says how old its data is. A script would take it for current. */
  private demandLive() {
    const { state, message = "" } = this.dashboard.source.sync();
    if (state !== "live") throw new HttpError(503, `Holdfast cannot read the management cluster. ${message}`.trim());
  }
}
