import { present, unique } from "@/lib/base/collections";
import { holdsUpgrades, momentIn, upgradeRecordsProblem } from "@/lib/cluster/gate-records";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { maskedShapes } from "@/lib/masking/text";
import type { Unread } from "@/lib/plan/types";
import type { InboxList } from "../../views/inbox";
import { someUnread, withSomeNames } from "../abridged";
import type { Dashboard } from "../dashboard";
import { listOf } from "../list";
import { revertRows } from "./revert-rows";
import { recentReviews, reviewRow } from "./review-rows";
import { pendingRows, restoreRows, uninstallRows, worstFirst } from "./rows";

const GUARD_UNKNOWN = "It is not known whether this cluster has a guard, or what that has refused";

/** All that waits for a person's decision, in the workspaces of one dashboard. It asks no downstream cluster. */
export class Inbox {
  constructor(private readonly dashboard: Dashboard) {}

  async list(query: URLSearchParams): Promise<InboxList> {
    const { source, recovery } = this.dashboard;
    const { deletions, upgrades, reviews } = await this.changes();
    const rows = worstFirst([
      ...pendingRows(deletions, "deletion"),
      ...pendingRows(upgrades, "upgrade"),
      ...uninstallRows(source, deletions),
      ...restoreRows(recovery.all()),
      ...reviews,
      ...(await revertRows(this.dashboard)),
    ]);
    const list = listOf(rows, query, {
      words: (row) => [row.headline, row.cause, ...row.releases, ...row.clusters],
      filters: ["kind", "state", "risk"],
      shown: withSomeNames,
    });
    const [unread, problems] = [this.unread(), this.problems()];
    return { ...list, ...someUnread(unread), problems, isComplete: unread.length + problems.length === 0 };
  }

  /** Every pending deletion and upgrade, decided or not, and the reviews that wait. */
  async changes() {
    const { pending, setup } = this.dashboard;
    // This starts the reads that reviews need, which the pending changes then give a moment to arrive.
    this.reviews();
    const [deletions, upgrades] = await Promise.all([pending.shown("deletions"), pending.shown("upgrades")]);
    const moment = { ...momentIn(setup.source), holdsUpgrades: holdsUpgrades(setup.source) };
    const reviews = present(this.reviews().map(({ review, items }) => items && reviewRow(review, items, moment)));
    return { deletions, upgrades, reviews };
  }

  /** Differs whenever the reviews or the half-approved reverts of these workspaces do. */
  changeKey() {
    const reviews = this.reviews().map(({ review, items, problem }) => [review.spec.at, items?.length, problem]);
    const reverts = this.dashboard.setup.source
      .all(DRIFT_ACTIONS)
      .filter(({ spec }) => spec.awaitsApproval && spec.clusters.some((id) => this.dashboard.covers(workspaceOf(id))));
    return [reviews, reverts.length, this.dashboard.monitor.reviews?.problem()];
  }

  private reviews() {
    const { covers, monitor } = this.dashboard;
    const visible = monitor.reviews?.all().filter(({ spec }) => spec.workspaces.every(covers)) ?? [];
    return recentReviews(visible, Date.now()).map((review) => ({ review, ...monitor.reviews?.contentsOf(review) }));
  }

  private unread(): Unread[] {
    const { source, pending, monitor, covers } = this.dashboard;
    const { guards, points } = monitor;
    const unread = pending.unread();
    const named = new Set(unread.map(({ cluster }) => cluster));
    const unasked = guards
      ? source
          .fleet()
          .clusterIds()
          .filter((cluster) => !guards.registration(cluster))
      : [];
    const others = [...unasked.map((cluster) => ({ cluster, reason: GUARD_UNKNOWN })), ...(points?.problems() ?? [])];
    return [...unread, ...others.filter(({ cluster }) => !named.has(cluster) && covers(workspaceOf(cluster)))];
  }

  private problems() {
    const { source, monitor } = this.dashboard;
    const [sync, records, listing] = [source.sync(), upgradeRecordsProblem(source), monitor.reviews?.problem()];
    const unread = this.reviews().filter(({ items }) => !items);
    const problems = present([
      sync.state !== "live" && `The management cluster cannot be read. ${sync.message ?? ""}`,
      records && `What the gate holds cannot be read. ${records}`,
      listing && `Reviews may be missing. ${listing}`,
      ...unread.map(({ problem = "It is still being read" }) => `A review is missing. ${problem}`),
    ]);
    return unique(problems).slice(0, 10).map(maskedShapes);
  }
}
