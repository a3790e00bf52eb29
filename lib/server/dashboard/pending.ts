import type { PendingItem } from "@/lib/analysis/pending/items";
import { unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import { isRegistered, recordsIn } from "@/lib/cluster/gate-records";
import { EVERY_WORKSPACE, workspaceOf } from "@/lib/fleet/workspaces";
import { REVIEW_PREFIX } from "@/lib/holds/constants";
import type { Records } from "@/lib/holds/lookups";
import { clustersIn } from "@/lib/plan/impact";
import type { Unread } from "@/lib/plan/types";
import type { Permission } from "@/lib/policy/visitor";
import { owner, type Visitor } from "@/lib/policy/visitor";
import type { Verdict } from "@/lib/server/views/fleet";
import { HttpError, READ_ONLY } from "../http-error";
import type { DeletionDetail, DeletionSummary } from "../views/fleet";
import { withSomeNames } from "./abridged";
import { type WorkspaceFilter, workspacesOfItem } from "./concerns";
import type { DashboardSetup } from "./dashboard";
import { type Decider, decide, parsed } from "./decisions/decide";
import { decideAttempts, isAboutAttempts } from "./decisions/decide-attempts";
import { deletionOf, deletionsOf } from "./deletions";
import type { FleetMonitor } from "./fleet-monitor";
import type { ViewContext } from "./item-view";
import { listOf } from "./list";
import { type OtherRelease, withOverlaps } from "./overlaps";
import { deletionIdOf } from "./page-id";
import { itemsOf, readReview, reviewNameIn } from "./reviews/store";
import { Rollouts } from "./rollouts";

/** How long a page waits for a reading that has just begun, rather than show a plan that is about to be replaced. */
const DETAIL_PATIENCE_MS = 1_500;
/** A list is about every cluster, so it waits only for what is at hand. */
const LIST_PATIENCE_MS = 25;

const NOUNS = { deletions: "deletion", upgrades: "upgrade" };
const LACKING = {
  decide: "You lack the permission to decide in this workspace.",
  "break-freeze": "You lack the permission to break a freeze in this workspace.",
};
const permissionFor = (verdict: Verdict) => (verdict === "break-freeze" ? verdict : "decide");
const HIDDEN =
  "A change that is pending on this cluster is hidden, because it also concerns a workspace that you may not see";

type Kind = keyof typeof NOUNS;

const summariesOf = oncePer((details: DeletionDetail[]) =>
  details.map(({ items: _, remedy: __, itemCount: ___, ...summary }): DeletionSummary => summary),
);

/** The pending deletions and upgrades of some workspaces, or of all, and deciding on them. */
export class PendingPages {
  private readonly rollouts: Rollouts;
  private readonly views = lastValueOfEach<DeletionDetail[]>();

  private readonly visible = oncePer((items: PendingItem[]) => {
    const { covers } = this;
    return covers ? items.filter((item) => this.isIn(item, covers)) : items;
  });

  constructor(
    private readonly setup: DashboardSetup,
    private readonly monitor: FleetMonitor,
    private readonly covers: WorkspaceFilter | undefined,
  ) {
    this.rollouts = new Rollouts(setup.source, setup.live?.source);
  }

  items(kind: Kind) {
    return this.visible(this.monitor[kind].items());
  }

  async shown(kind: Kind, patienceMs = LIST_PATIENCE_MS) {
    await this.monitor.brieflySettled(this.monitor[kind], patienceMs);
    const all = this.monitor[kind].items();
    const records = recordsIn(this.setup.source);
    return this.views(all, [records.decisions, records.timings], () =>
      deletionsOf(this.visible(all), this.viewContext(records)),
    );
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
    const own = this.items(kind).filter((item) => deletionIdOf(item) === id);
    const detail = { ...found, items: withOverlaps(found.items, neighbours), rollouts: await this.rollouts.of(own) };
    return this.asOpenTo(visitor, detail, own);
  }

  /** A review that the visitor may not see is answered like one that does not exist. */
  async review(name: string, visitor: Visitor) {
    const { live, source } = this.setup;
    const stored = live && (await readReview(live.source.client, name));
    if (!stored?.review.spec.workspaces.every((workspace) => visitor.may("view", workspace)))
      throw new HttpError(404, "There is no such review in the workspaces that you may see.");
    return { ...stored, items: itemsOf(stored, source, this.monitor.guards) };
  }

  detailOf(id: string, items: PendingItem[], visitor: Visitor) {
    return this.asOpenTo(visitor, deletionOf(id, items, this.viewContext(recordsIn(this.setup.source))), items);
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
    const { verdict, items: chosen } = parsed(body);
    const first = chosen[0]?.id ?? "";
    const reviewed = first.startsWith(REVIEW_PREFIX) && (await this.review(reviewNameIn(first), visitor)).items;
    const permission = permissionFor(verdict);
    const barred = this.barredTo(
      visitor,
      permission,
      reviewed || [...this.items("deletions"), ...this.items("upgrades")],
    );
    if (chosen.some(({ id }) => barred.has(id))) throw new HttpError(403, LACKING[permission]);
    const viewContext = (records: Records) => this.viewContext(records);
    const deciderOf = (source: Decider["source"], kinds: Kind[]): Decider => ({
      source,
      viewContext,
      guards: this.monitor.guards,
      user: visitor.user,
      trackers: reviewed
        ? [{ items: () => [], itemsWith: () => reviewed, refresh: async () => {} }]
        : kinds.map((kind) => this.decidable(kind, visitor, permission)),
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
  private decidable(kind: Kind, visitor: Visitor, permission: Permission): Decider["trackers"][number] {
    const tracker = this.monitor[kind];
    const isTheirs = (item: PendingItem) => this.isIn(item, (workspace) => visitor.may(permission, workspace));
    return {
      items: () => tracker.items().filter(isTheirs),
      itemsWith: (records) => tracker.itemsWith(records).filter(isTheirs),
      refresh: (items) => tracker.refresh(items),
    };
  }

  /** With each action that the visitor may not take unavailable. */
  private asOpenTo(visitor: Visitor, detail: DeletionDetail, pending: PendingItem[]): DeletionDetail {
    const barredOf = (permission: keyof typeof LACKING) =>
      this.barredTo(visitor, permission, visitor.may(permission, EVERY_WORKSPACE) ? [] : pending);
    const barred = { decide: barredOf("decide"), "break-freeze": barredOf("break-freeze") };
    const items = detail.items.map((item) => ({
      ...item,
      actions: item.actions.map((action) => {
        const permission = permissionFor(action.verdict);
        const unavailable = this.setup.isReadOnly ? READ_ONLY : LACKING[permission];
        return barred[permission].has(item.id) ? { ...action, unavailable } : action;
      }),
    }));
    return { ...detail, items };
  }

  private barredTo(visitor: Visitor, permission: Permission, items: PendingItem[]) {
    const barred = items.filter((item) => !this.isIn(item, (workspace) => visitor.may(permission, workspace)));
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
      fleet: source.fleet(),
      records,
      now: Date.now(),
      readOnly: this.readOnlyReason(),
      isSnapshot: !this.setup.live,
      contexts: this.setup.contexts,
      canWriteTo: (cluster) => Boolean(this.setup.live) && source.cluster(cluster).state === "read",
    };
  }
}
