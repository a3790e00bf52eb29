import { unique } from "@/lib/collections";
import { decisionOn } from "@/lib/guard/attempts";
import { standingOf } from "@/lib/guard/decide";
import { titleOf } from "@/lib/guard/plans";
import type { SeenAttempt } from "@/lib/guard/watch";
import type { PendingItem } from "@/lib/pending/items";
import { fingerprint } from "@/lib/plan/coverage";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import type { DeletionItem } from "./views";

const STATE_OF_VERDICT = { approve: "approved", block: "blocked" } as const;

/** What a guard refused, as one of the pending deletions. It needs no gate, only a route to its cluster. */
export function attemptView(
  { id, plans }: PendingItem,
  { cluster, attempt }: SeenAttempt,
  { now, canWriteTo }: { now: number; canWriteTo: (cluster: string) => boolean },
): DeletionItem {
  const { spec, status } = attempt;
  const decision = decisionOn(attempt, now);
  const state = decision ? STATE_OF_VERDICT[decision.verdict] : "held";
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
    decision: decision && { verdict: decision.verdict, by: decision.by, at: decision.at, reason: decision.reason },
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
