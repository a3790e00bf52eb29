import { changeOf } from "@/lib/gate/change";
import type { Records } from "@/lib/gate/holds";
import type { Hold } from "@/lib/holds/records";
import type { PendingItem } from "@/lib/pending/items";
import { approvalsOf, hasExpired } from "@/lib/policy/approvals";
import { approvalMinutes, approversFor, rulingOf } from "@/lib/policy/ruling";

/** Where a hold stands with the policy, by this dashboard's plans. The gate decides by its own, and may ask for more. */
export function tallyOf(item: PendingItem, hold: Hold, { records, now }: { records: Records; now: number }) {
  const { policies } = records;
  const change = changeOf(hold, item, records);
  const minutes = approvalMinutes(policies, change, item.staged ? "upgrade" : "deletion");
  return {
    ruling: rulingOf(policies, change),
    minutes,
    needed: Math.max(approversFor(policies, change), hold.status.approvers ?? 0),
    given: approvalsOf(hold, records).filter(({ spec }) => !hasExpired(spec.at, minutes, now)),
  };
}

export type Tally = ReturnType<typeof tallyOf>;
