import type { PendingItem } from "@/lib/analysis/pending/items";
import type { ReviewApproval, ReviewReport } from "@/lib/analysis/review/types";
import { present, unique } from "@/lib/base/collections";
import type { Records } from "@/lib/holds/lookups";
import { planKey } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { approversFor, rulingOf } from "@/lib/policy/ruling";
import { approvalOfItem, approvalsThatCount } from "../ahead-view";

/** The newest of those that stand, or nothing if they are fewer than the item takes. */
function enoughApprovals({ id, plans }: PendingItem, records: Records, now: number) {
  const needed = approversFor(records.policies, { plans });
  const given = approvalsThatCount(id, records, now);
  return approvalOfItem(id, records, now) === "approved" && given.length >= needed ? given.slice(0, needed) : undefined;
}

const keyOf = (plan: Plan) => `${plan.action} ${planKey(plan)}`;

/**
 * Set once all that the policy would hold is approved ahead, unless something is unknown apart from the plans.
 * `setOff` has those that follow from shipped objects, which cannot be approved ahead.
 */
export function approvalOfReview(
  { plans, unknowns, setOff }: Pick<ReviewReport, "plans" | "unknowns"> & { setOff: Plan[] },
  items: PendingItem[],
  records: Records,
  now: number,
): ReviewApproval | undefined {
  const passes = (plans: Plan[]) => rulingOf(records.policies, { plans }).passes;
  if (setOff.some((plan) => plan.risk !== "routine" || !passes([plan]))) return undefined;
  const held = items.filter((item) => !passes(item.plans));
  const given = present(held.map((item) => enoughApprovals(item, records, now)));
  if (unknowns.length || !held.length || given.length < held.length) return undefined;
  const approvals = given.flat().map(({ spec }) => spec);
  const covered = new Set(held.flatMap((item) => item.plans.map(keyOf)));
  return {
    by: unique(approvals.map(({ by }) => by)).sort(),
    until: approvals.map(({ until = "" }) => until).sort()[0] ?? "",
    plans: plans.flatMap((plan, at) => (covered.has(keyOf(plan)) ? at : [])),
  };
}
