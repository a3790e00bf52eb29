import { present, unique } from "@/lib/collections";
import { decisionOn } from "@/lib/guard/attempts";
import { firstApprovalOf, standingOf } from "@/lib/guard/decide";
import { titleOf } from "@/lib/guard/plans";
import type { SeenAttempt } from "@/lib/guard/watch";
import type { PendingItem } from "@/lib/pending/items";
import { fingerprint } from "@/lib/plan/coverage";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import { hasExpired } from "@/lib/policy/approvals";
import { approvalMinutes, approversFor } from "@/lib/policy/ruling";
import type { Standing } from "./item-view";
import type { DecisionView, DeletionItem } from "./views";

/** What a guard refused, as one of the pending deletions. It needs no gate, only a route to its cluster. */
export function attemptView(
  { id, plans }: PendingItem,
  { cluster, attempt }: SeenAttempt,
  { now, canWriteTo, records: { policies } }: Standing,
): DeletionItem {
  const { spec, status } = attempt;
  const minutes = approvalMinutes(policies, { plans }, "deletion");
  const unlessExpired = (given: DecisionView | undefined) =>
    given && !(given.verdict === "approve" && hasExpired(given.at, minutes, now))
      ? { verdict: given.verdict, by: given.by, at: given.at, reason: given.reason }
      : undefined;
  const decision = unlessExpired(decisionOn(attempt, now));
  const first = firstApprovalOf(attempt);
  const given = present([first?.fingerprint === fingerprint(plans) && unlessExpired(first)]);
  const needed = approversFor(policies, { plans });
  const state = decision ? (decision.verdict === "approve" ? "approved" : "blocked") : "held";
  const unreachable = canWriteTo(cluster) ? undefined : `Holdfast cannot reach ${cluster} now.`;
  const last = status.events.at(-1);
  const risk = worstRisk(plans);
  return {
    id,
    revision: [fingerprint(plans), status.episode, standingOf(status)].join("."),
    title: titleOf(spec),
    cluster,
    state,
    risk,
    since: status.heldAt,
    requestedBy: status.requestedBy,
    earlierHolds: status.episode - 1,
    decision: decision ?? given[0],
    approvals: needed > 1 && state !== "approved" ? { needed, given } : undefined,
    message: last?.kind === "lapsed" ? last.text : undefined,
    actions: (["approve", "block"] as const).map((verdict) => ({
      verdict,
      unavailable: unreachable ?? (verdict === decision?.verdict ? `It is already ${state}.` : undefined),
    })),
    confirmNames: risk === "data-loss" ? unique([spec.release ?? spec.target.name]) : [],
    impact: impactOf(plans),
    plans,
    guarded: true,
  };
}
