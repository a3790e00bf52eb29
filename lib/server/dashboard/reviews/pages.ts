import { mergeHeadline } from "@/lib/analysis/review/headline";
import { planReview } from "@/lib/analysis/review/plan";
import type { ReviewReport, ReviewRequest } from "@/lib/analysis/review/types";
import { present, worstOf } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { httpsLink } from "@/lib/base/https-link";
import { isRegistered, recordsIn } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import type { Records } from "@/lib/holds/lookups";
import { REVIEWS, type Review } from "@/lib/holds/reviews";
import { ignoring } from "@/lib/kube/errors";
import type { Plan } from "@/lib/plan/types";
import { aheadMinutes } from "@/lib/policy/ruling";
import type { Visitor } from "@/lib/policy/visitor";
import { HttpError } from "@/lib/server/http-error";
import type { ReviewDetail, ReviewRow } from "@/lib/server/views/reviews";
import { approvalOfItem } from "../ahead-view";
import type { DashboardSetup } from "../dashboard";
import { listOf } from "../list";
import type { PendingPages } from "../pending";
import { approvalOfReview } from "./approval";
import { storeReview } from "./store";

const NOT_STORED = "This review has no page, and cannot be approved ahead";

const PARTIAL =
  "The merge also reaches a GitRepo in a workspace that the token may not review, and what it does there is unknown. Let the token review there too, or name the GitRepos that matter with --gitrepo.";

export interface SentReview extends ReviewRequest {
  /** Set when the merge also reaches a GitRepo that the sender may not review. */
  isPartial?: boolean;
}

function asPartial(report: ReviewReport): ReviewReport {
  const doubted = { ...report, unknowns: [...report.unknowns, PARTIAL] };
  if (report.risk !== "routine") return doubted;
  return { ...doubted, risk: "unknown", headline: mergeHeadline({ ...doubted, risk: "unknown" }, []) };
}

function rowOf({ metadata: { name }, spec }: Review, records: Records): ReviewRow {
  const { headline, risk, by, at, gitRepos, clusterCount, commit, title } = spec;
  const items = records.decisions.flatMap((decision) => (decision.spec.review === name ? decision.spec.items : []));
  const approvals = present(items.map(({ id }) => approvalOfItem(id, records, Date.now())));
  const approval = approvals.length
    ? worstOf(["approved", "used", "withdrawn", "ended"] as const, approvals)
    : undefined;
  return {
    id: name,
    headline,
    risk,
    by,
    at,
    gitRepos,
    clusterCount,
    commit,
    title,
    url: httpsLink(spec.url),
    approval,
  };
}

/** Reviews of checkouts: planning and storing one, and showing those that a visitor may see. */
export class ReviewPages {
  constructor(
    private readonly setup: DashboardSetup,
    private readonly source: Source,
    private readonly pending: PendingPages,
  ) {}

  async plan(request: SentReview, visitor: Visitor): Promise<ReviewReport> {
    const planned = await planReview(this.source, request).catch((error) => {
      throw error instanceof InputError ? new HttpError(400, error.message) : error;
    });
    const { changes, setOff } = planned;
    const report = request.isPartial ? asPartial(planned.report) : planned.report;
    const { live, isReadOnly } = this.setup;
    const unstored = (why: string) => ({ ...report, notes: [...report.notes, `${NOT_STORED}: ${why}.`] });
    if (!changes.length) return report;
    if (!live || isReadOnly || !isRegistered(live.source)) return unstored("this Holdfast only reads");
    const sent = { request, by: visitor.user };
    const id = await storeReview(live.source, sent, { report, changes }).catch(ignoring(403, 404));
    if (!id) return unstored("it is too large to store, or the gate was installed by an earlier version of Holdfast");
    return {
      ...report,
      review: { id, path: `/reviews/${id}`, approval: await this.approvalOf(id, { ...report, setOff }, visitor) },
    };
  }

  /** Who has approved is told only to someone who may open the page. */
  private async approvalOf(id: string, report: ReviewReport & { setOff: Plan[] }, visitor: Visitor) {
    if (!recordsIn(this.setup.source).decisions.some(({ spec }) => spec.review === id)) return undefined;
    const stored = await this.pending.review(id, visitor).catch((error) => {
      if (!(error instanceof HttpError)) throw error;
    });
    return stored ? approvalOfReview(report, stored.items, recordsIn(this.setup.source), Date.now()) : undefined;
  }

  async list(query: URLSearchParams, visitor: Visitor) {
    const stored = (await this.setup.live?.source.client.list(REVIEWS).catch(ignoring(404))) ?? [];
    const records = recordsIn(this.setup.source);
    const rows = stored
      .filter(({ spec }) => spec.workspaces.every((workspace) => visitor.may("view", workspace)))
      .map((review) => rowOf(review, records))
      .sort((a, b) => b.at.localeCompare(a.at));
    return listOf(rows, query, {
      words: (row) => [row.id, row.headline, row.title, row.commit, ...row.gitRepos],
      filters: ["risk"],
    });
  }

  async detail(id: string, visitor: Visitor): Promise<ReviewDetail> {
    const { review, contents, items } = await this.pending.review(id, visitor);
    const { changes: _, ...rest } = contents;
    const records = recordsIn(this.setup.source);
    return {
      ...rowOf(review, records),
      ...rest,
      notes: [...(review.spec.notes ?? []).map((note) => `Its sender says: ${note}`), ...rest.notes],
      change: items.length ? this.pending.detailOf(id, items, visitor) : undefined,
      aheadMinutes: aheadMinutes(records.policies, { plans: items.flatMap(({ plans }) => plans) }),
    };
  }
}
