import { revisionOf } from "@/lib/admission/guard/decide";
import { titleOf } from "@/lib/analysis/pending/attempt-plans";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { unique } from "@/lib/base/collections";
import type { SeenAttempt } from "@/lib/cluster/guards";
import { decisionsInForce, hasExpired } from "@/lib/holds/decisions";
import { timesWithdrawn } from "@/lib/holds/ending";
import { clearanceOf, hasBegun, startsAtOf } from "@/lib/holds/phases";
import type { HoldStatus } from "@/lib/holds/state";
import { fingerprint, shownFingerprint } from "@/lib/plan/coverage";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import { countdownSecondsFor } from "@/lib/policy/recovery";
import { approvalMinutes, approversFor } from "@/lib/policy/ruling";
import type { DeletionItem } from "../views/fleet";
import { BEGUN, decisionView } from "./approvals";
import type { ViewContext } from "./item-view";

function stateOf(status: HoldStatus) {
  if (clearanceOf(status)?.kind === "approval" || startsAtOf(status)) return "approved";
  if (hasBegun(status)) return "passing";
  return decisionsInForce(status, []).other ? "blocked" : "held";
}

function actionsOf({ blockedWithin }: PendingItem, status: HoldStatus, isHalfApproved: boolean, unreachable?: string) {
  const state = stateOf(status);
  const barred = unreachable ?? (hasBegun(status) ? BEGUN : undefined);
  const unavailable = {
    approve: state === "approved" ? "It is already approved." : blockedWithin && `${blockedWithin}.`,
    block: state === "blocked" && !isHalfApproved ? "It is already blocked." : undefined,
  };
  return (["approve", "block"] as const).map((verdict) => ({ verdict, unavailable: barred ?? unavailable[verdict] }));
}

/** What a guard refused, as one of the pending deletions. It needs no gate, only a route to its cluster. */
export function attemptView(
  item: PendingItem,
  { cluster, attempt: { spec, status } }: SeenAttempt,
  { now, canWriteTo, isSnapshot, readOnly, records: { policies } }: ViewContext,
): DeletionItem {
  const { id, plans, blockedWithin } = item;
  const minutes = approvalMinutes(policies, { plans }, "deletion");
  const needed = approversFor(policies, { plans });
  const state = stateOf(status);
  const { other, approvals } = decisionsInForce(status, []);
  const recent = approvals.filter(({ at }) => !hasExpired(at, minutes, now));
  const given = recent.filter((approval) => approval.fingerprint === fingerprint(plans));
  const decision = state === "approved" ? approvals[0] : (other ?? given[0]);
  const whyNot = isSnapshot ? readOnly : `Holdfast cannot reach ${cluster} now.`;
  const unreachable = canWriteTo(cluster) ? undefined : whyNot;
  const risk = worstRisk(plans);
  return {
    id,
    revision: [shownFingerprint(plans), status.episode, revisionOf(status)].join("."),
    title: titleOf(spec),
    cluster,
    state,
    risk,
    since: status.heldAt,
    requestedBy: status.requestedBy,
    earlierHolds: timesWithdrawn(status),
    decision: decision && decisionView(decision),
    approvals: needed > 1 && state !== "approved" ? { needed, given: given.map(decisionView) } : undefined,
    startsAt: startsAtOf(status),
    countdownSeconds: countdownSecondsFor(policies, plans) || undefined,
    message: status.message ?? blockedWithin,
    actions: actionsOf(item, status, given.length > 0, unreachable),
    confirmNames: risk === "data-loss" ? unique([spec.release ?? spec.target.name]) : [],
    impact: impactOf(plans),
    plans,
    guarded: true,
  };
}
