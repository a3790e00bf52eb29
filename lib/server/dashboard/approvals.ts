import { changeOf } from "@/lib/admission/gate/change";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { approvalsOf } from "@/lib/holds/approvals";
import { decisionsInForce, reasonGiven } from "@/lib/holds/decisions";
import { decidedOn, type Records } from "@/lib/holds/lookups";
import type { Hold } from "@/lib/holds/records";
import { hasApprovalExpired } from "@/lib/holds/saving";
import type { Decided } from "@/lib/holds/state";
import { approvalMinutes, approversFor, rulingOf } from "@/lib/policy/ruling";
import type { DecisionView } from "../views/fleet";

/** Where a hold stands with the policy, by this dashboard's plans. The gate decides by its own, and may ask for more. */
export function approvalStatusOf(item: PendingItem, hold: Hold, { records, now }: { records: Records; now: number }) {
  const { policies } = records;
  const change = changeOf(hold, item, records);
  const minutes = approvalMinutes(policies, change, item.staged ? "upgrade" : "deletion");
  const approvals = approvalsOf(hold, records);
  const specs = approvals.map(({ spec }) => spec);
  const isExpired = hasApprovalExpired(hold.status, specs, minutes, now);
  return {
    ruling: rulingOf(policies, change),
    minutes,
    needed: Math.max(approversFor(policies, change), hold.status.approvers ?? 0),
    /** It takes all the approvals to lift a block. */
    isBlocked: decisionsInForce(hold.status, decidedOn(hold, records, now)).other?.verdict === "block",
    given: approvals.filter(({ spec }) => !isExpired(spec)),
  };
}

export type ApprovalStatus = ReturnType<typeof approvalStatusOf>;

export const BEGUN = "It is already being carried out.";

export const decisionView = (decided: Decided): DecisionView => ({
  verdict: decided.rescuedByHand ? "record-rescue" : decided.verdict,
  by: decided.by,
  at: decided.at,
  reason: reasonGiven(decided),
});
