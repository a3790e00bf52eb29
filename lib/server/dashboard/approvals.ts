import { changeOf } from "@/lib/admission/gate/change";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { approvalsOf } from "@/lib/holds/approvals";
import { decisionsInForce, hasExpired } from "@/lib/holds/decisions";
import { decidedOn, type Records } from "@/lib/holds/lookups";
import type { Hold } from "@/lib/holds/records";
import type { Decided } from "@/lib/holds/state";
import { approvalMinutes, approversFor, rulingOf } from "@/lib/policy/ruling";
import type { DecisionView } from "../views/fleet";

/** Where a hold stands with the policy, by this dashboard's plans. The gate decides by its own, and may ask for more. */
export function approvalStatusOf(item: PendingItem, hold: Hold, { records, now }: { records: Records; now: number }) {
  const { policies } = records;
  const change = changeOf(hold, item, records);
  const minutes = approvalMinutes(policies, change, item.staged ? "upgrade" : "deletion");
  return {
    ruling: rulingOf(policies, change),
    minutes,
    needed: Math.max(approversFor(policies, change), hold.status.approvers ?? 0),
    /** It takes all the approvals to lift a block. */
    isBlocked: decisionsInForce(hold.status, decidedOn(hold, records, now)).other?.verdict === "block",
    given: approvalsOf(hold, records).filter(({ spec }) => !hasExpired(spec.at, minutes, now)),
  };
}

export type ApprovalStatus = ReturnType<typeof approvalStatusOf>;

export const BEGUN = "It is already being carried out.";

export const decisionView = ({ verdict, rescuedByHand, by, at, reason }: Decided): DecisionView => ({
  verdict: rescuedByHand ? "record-rescue" : verdict,
  by,
  at,
  reason,
});
