import type { PendingItem } from "@/lib/analysis/pending/items";
import { unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import { isRegistered, recordsIn } from "@/lib/cluster/gate-records";
import { EVERY_WORKSPACE, workspaceOf } from "@/lib/fleet/workspaces";
import type { Records } from "@/lib/holds/lookups";
import { clustersIn } from "@/lib/plan/impact";
import type { Unread } from "@/lib/plan/types";
import { owner, type Visitor } from "@/lib/policy/visitor";
import { HttpError, READ_ONLY } from "../http-error";
import type { DeletionDetail, DeletionSummary } from "../views/fleet";
import { withSomeNames } from "./abridged";
import { type WorkspaceFilter, workspacesOfItem } from "./concerns";
import type { DashboardSetup } from "./dashboard";
import { type Decider, decide, parsed } from "./decisions/decide";
import { decideAttempts, isAboutAttempts } from "./decisions/decide-attempts";
import { deletionsOf } from "./deletions";
import type { FleetMonitor } from "./fleet-monitor";
import type { ViewContext } from "./item-view";
import { listOf } from "./list";
import { type OtherRelease, withOverlaps } from "./overlaps";

/** How long a page waits for a reading that has just begun, rather than show a plan that is about to be replaced. */
const DETAIL_PATIENCE_MS = 1_500;
/** A list is about every cluster, so it waits only for what is at hand. */
const LIST_PATIENCE_MS = 25;

const NOUNS = { deletions: "deletion", upgrades: "upgrade" };
const MAY_NOT_DECIDE = "You lack the permission to decide in this workspace.";
const HIDDEN =
  "A change that is pending on this cluster is hidden, because it also concerns a workspace that you may not see";

type Kind = keyof typeof NOUNS;

const summariesOf = oncePer((details: DeletionDetail[]) =>
  details.map(({ items: _, remedy: __, itemCount: ___, ...summary }): DeletionSummary => summary),
);

/** The pending deletions and upgrades of some workspaces, or of all, and deciding on them. */
export class PendingPages {
  private readonly views = lastValueOfEach<DeletionDetail[]>();

  private readonly visible = oncePer((items: PendingItem[]) => {
    const { covers } = this;
    return covers ? items.filter((item) => this.isIn(item, covers)) : items;
  });

  constructor(
    private readonly setup: DashboardSetup,
    private readonly monitor: FleetMonitor,
    private readonly covers: WorkspaceFilter | undefined,
  ) {}

  items(kind: Kind) {
    return this.visible(this.monitor[kind].items());
  }

  async shown(kind: Kind, patienceMs = LIST_PATIENCE_MS) {
    await this.monitor.brieflySettled(this.monitor[kind], patienceMs);
    const all = this.monitor[kind].items();
    const records = recordsIn(this.setup.source);
    return this.views(all, [records.decisions], () => deletionsOf(this.visible(all), this.viewContext(records)));
  }

  async list(kind: Kind, query: URLSearchParams) {
    return listOf(summariesOf(await this.shown(kind)), query, {
      words: (row) => [row.headline, row.cause, ...row.releases, ...row.clusters],
      filters: ["risk", "state"],
      shown: withSomeNames,
    });
  }

  async detail(kind: Kind, id: string, visitor = owner("")): Promise<DeletionDetail> {
    const shown = await this.shown(kind, DETAIL_PATIENCE_MS);
    const found = shown.find((candidate) => candidate.id === id);
    const orHidden = this.covers ? ", or it concerns a workspace that you may not see" : "";
    if (!found) throw new HttpError(404, `This ${NOUNS[kind]} is no longer pending${orHidden}.`);
    const clusters = new Set(found.clusters);
    const neighbours = [...shown.flatMap(({ items }) => items), ...(await this.keptOn(clusters))];
    const detail = { ...found, items: withOverlaps(found.items, neighbours) };
    if (visitor.may("decide", EVERY_WORKSPACE)) return detail;
    const barred = this.barredTo(visitor, this.items(kind));
    const unavailable = this.setup.isReadOnly ? READ_ONLY : MAY_NOT_DECIDE;
    const items = detail.items.map((item) =>
      barred.has(item.id) ? { ...item, actions: item.actions.map(({ verdict }) => ({ verdict, unavailable })) } : item,
    );
    return { ...detail, items };
  }

  /** What someone cannot see on their own cluster must not read as all clear. */
  unread(): Unread[] {
    const { covers, monitor } = this;
    if (!covers) return monitor.deletions.unread();
    const hidden = [...monitor.deletions.items(), ...monitor.upgrades.items()].filter((it) => !this.isIn(it, covers));
    const clusters = unique(hidden.flatMap(({ plans }) => clustersIn(plans)));
    return [...monitor.deletions.unread(), ...clusters.map((cluster) => ({ cluster, reason: HIDDEN }))].filter(
      ({ cluster }) => covers(workspaceOf(cluster)),
    );
  }

  async decide(body: unknown, visitor = owner(this.setup.live?.user ?? "")) {
    const { live } = this.setup;
    const barred = this.barredTo(visitor, [...this.items("deletions"), ...this.items("upgrades")]);
    if (parsed(body).items.some(({ id }) => barred.has(id))) throw new HttpError(403, MAY_NOT_DECIDE);
    const viewContext = (records: Records) => this.viewContext(records);
    const deciderOf = (source: Decider["source"], kinds: Kind[]): Decider => ({
      source,
      viewContext,
      guards: this.monitor.guards,
      user: visitor.user,
      trackers: kinds.map((kind) => this.decidable(kind, visitor)),
    });
    if (live && isAboutAttempts(body)) return decideAttempts(deciderOf(live.source, ["deletions"]), body);
    const readOnly = this.readOnlyReason();
    if (readOnly || !live) throw new HttpError(409, readOnly ?? "");
    return decide(deciderOf(live.source, ["deletions", "upgrades"]), body);
  }

  /** The releases that were kept on these clusters, with the plans that this saved them from. */
  private async keptOn(clusters: Set<string>): Promise<OtherRelease[]> {
    const { holds, decisions } = recordsIn(this.setup.source);
    const kept = new Set(holds.filter(({ status }) => status.phase === "Kept").map(({ metadata }) => metadata.name));
    const items = decisions
      .flatMap(({ spec }) => (spec.verdict === "keep" ? spec.items : []))
      .filter((item) => kept.has(item.id) && item.clusters.every((cluster) => clusters.has(cluster)));
    return Promise.all(
      [...new Map(items.map((item) => [item.id, item])).values()].map(async ({ id, titles, planSet, span }) => {
        // A pending plan is worth showing even while a stored one cannot be read.
        const plans = await this.monitor.storedPlans.at({ planSet, span }).catch(() => undefined);
        return { id, title: titles.join(", "), state: "kept" as const, plans: plans ?? [] };
      }),
    );
  }

  /** Deciding plans again, and what then reaches beyond the visitor's workspaces is not theirs to decide. */
  private decidable(kind: Kind, visitor: Visitor): Decider["trackers"][number] {
    const tracker = this.monitor[kind];
    const isTheirs = (item: PendingItem) => this.isIn(item, (workspace) => visitor.may("decide", workspace));
    return {
      items: () => tracker.items().filter(isTheirs),
      itemsWith: (records) => tracker.itemsWith(records).filter(isTheirs),
      refresh: (items) => tracker.refresh(items),
    };
  }

  private barredTo(visitor: Visitor, items: PendingItem[]) {
    const barred = items.filter((item) => !this.isIn(item, (workspace) => visitor.may("decide", workspace)));
    return new Set(barred.map(({ id }) => id));
  }

  private isIn(item: PendingItem, covers: WorkspaceFilter) {
    return workspacesOfItem(this.setup.source.fleet(), item).every(covers);
  }

  private readOnlyReason() {
    const { source, live } = this.setup;
    if (!live) return "A snapshot is read-only.";
    if (source.sync().state !== "live") return "The management cluster cannot be read, so this may be out of date.";
    return isRegistered(source)
      ? undefined
      : "Until the gate is installed, Holdfast only reads. You can run the rescue command yourself.";
  }

  private viewContext(records: Records): ViewContext {
    const { source } = this.setup;
    return {
      records,
      now: Date.now(),
      readOnly: this.readOnlyReason(),
      isSnapshot: !this.setup.live,
      canWriteTo: (cluster) => Boolean(this.setup.live) && source.cluster(cluster).state === "read",
    };
  }
}
