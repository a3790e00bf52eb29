import { pageIdOf } from "@/lib/analysis/pending/attempt-plans";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { groupBy, present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { standingApprovals } from "@/lib/holds/approvals-ahead";
import { decisionInForce, decisionKey, type Records } from "@/lib/holds/lookups";
import { hasBegun } from "@/lib/holds/phases";
import type { Hold } from "@/lib/holds/records";
import { aheadMinutes, approversFor, rulingOf } from "@/lib/policy/ruling";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { decisionView } from "./approvals";

/** What has no hold yet, and can be approved ahead: an item of a review, or a version that Fleet's rollout keeps back. */

const holdsByItem = oncePer((holds: Hold[]) =>
  groupBy(
    holds.flatMap((hold) =>
      present([hold.status.ahead?.item, ...(hold.status.usedAhead ?? [])]).map((item) => ({ item, hold })),
    ),
    ({ item }) => item,
  ),
);

/** The hold that has matched this item, unless its change was withdrawn. */
export function matchOf(id: string, records: Records) {
  const { holds, upgrades } = records;
  const [{ hold } = {}] = holdsByItem(holds).get(id) ?? holdsByItem(upgrades).get(id) ?? [];
  if (!hold) return undefined;
  const { status } = hold;
  if (status.ahead?.item !== id) return { isUsed: true };
  const page = status.cause && pageIdOf(status.cause, true);
  const isBlocked = decisionInForce(hold, records, Date.now())?.spec.verdict === "block";
  return status.phase === "Withdrawn"
    ? undefined
    : { isUsed: hasBegun(status), page, isBlocked, lapsed: status.lapsed };
}

/** Those that stand, less any that lapsed on the hold which has matched the item. */
export function approvalsThatCount(id: string, records: Records, now: number) {
  const lapsed = matchOf(id, records)?.lapsed ?? 0;
  return standingApprovals(id, records, now).filter(({ spec }) => spec.sequence > lapsed);
}

export function approvalOfItem(id: string, records: Records, now: number) {
  const last = records.about.get(decisionKey(id, 0))?.at(-1)?.spec;
  const match = matchOf(id, records);
  if (!last) return undefined;
  if (match?.isUsed) return "used";
  if (last.verdict !== "approve" || match?.isBlocked) return "withdrawn";
  if (last.sequence <= (match?.lapsed ?? 0)) return "ended";
  return match || standingApprovals(id, records, now).length ? "approved" : "ended";
}

const UNDECIDED = { routine: "harmless", waived: "passing", observed: "passing" } as const;

const USED = "The change has gone through, so this approval is used up.";

interface ItemAhead extends Record<"isApproved" | "isBlocked" | "isStaged" | "needsNone" | "isAllowed", boolean> {
  approval: ReturnType<typeof approvalOfItem>;
}

function whyUnavailable({ approval, isApproved, isBlocked, isStaged, needsNone, isAllowed }: ItemAhead) {
  if (approval === "used") return { approve: USED, block: USED };
  const [approve] = present([
    isApproved && "It is already approved.",
    needsNone && !isBlocked && "It needs no approval.",
    !isAllowed && !needsNone && "The policy lets nothing be approved ahead.",
  ]);
  const [block] = present([
    isBlocked && "It is already blocked.",
    !isStaged && approval !== "approved" && "It has no approval to withdraw.",
  ]);
  return { approve, block };
}

export function aheadView({ id, plans, staged }: PendingItem, records: Records, now: number, readOnly?: string) {
  const { policies } = records;
  const [ruling, needed] = [rulingOf(policies, { plans }), approversFor(policies, { plans })];
  const match = matchOf(id, records);
  const given = approvalsThatCount(id, records, now).map(({ spec }) => spec);
  const last = records.about.get(decisionKey(id, 0))?.at(-1)?.spec;
  const approval = approvalOfItem(id, records, now);
  const isApproved = approval === "used" || (approval === "approved" && (given.length >= needed || !given.length));
  const isBlocked = Boolean(staged) && approval === "withdrawn";
  const undecided = ruling.passes ? UNDECIDED[ruling.passes] : "held";
  const whyNot = whyUnavailable({
    approval,
    isApproved,
    isBlocked,
    isStaged: Boolean(staged),
    needsNone: Boolean(ruling.passes),
    isAllowed: Boolean(staged) || aheadMinutes(policies, { plans }) > 0,
  });
  return {
    state: isApproved ? "approved" : isBlocked ? "blocked" : undecided,
    decision: last && decisionView(last),
    approvals: needed > 1 ? { needed, given: given.map(decisionView) } : undefined,
    actions: [
      { verdict: "approve", unavailable: readOnly ?? whyNot.approve },
      { verdict: "block", unavailable: readOnly ?? whyNot.block },
    ],
    ahead: { approval, until: given.at(-1)?.until, page: match?.page },
  } satisfies Partial<DeletionItem>;
}
