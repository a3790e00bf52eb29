import { groupBy } from "@/lib/base/collections";
import { isOpen } from "@/lib/holds/records";
import { planKey } from "@/lib/plan/coverage";
import { type Plan, RISKS, type Unread } from "@/lib/plan/types";
import type { PendingItem } from "./items";

export interface ReportedPlan extends Plan {
  /** Whether the gate or a guard is holding it. */
  held: boolean;
  /** Set when that is a guard. */
  guarded?: boolean;
  /** On a new version that the gate does not hold: what it waits for. */
  waiting?: string;
}

/** The JSON of `holdfast check`. */
export interface Report {
  plans: ReportedPlan[];
  unread: Unread[];
}

/** One plan for each release, worst first. A release that can go in two ways is reported by the one that is not held. */
export function reportOf(items: PendingItem[], unread: Unread[]): Report {
  const all = items.flatMap(({ plans, hold, waiting, guarded }) =>
    plans.map((plan) => ({ ...plan, held: isOpen(hold) || Boolean(guarded), guarded: guarded && true, waiting })),
  );
  const plans = [...groupBy(all, (plan) => (plan.release ? `${plan.action} ${planKey(plan)}` : plan)).values()].map(
    (ways) => (ways.find(({ held }) => !held) ?? ways[0]) as ReportedPlan,
  );
  plans.sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) || planKey(a).localeCompare(planKey(b)));
  return { plans, unread };
}

export function exitStatusOf({ plans, unread }: Report, allowUnread: boolean) {
  if (plans.some(({ risk }) => risk !== "routine")) return 1;
  return unread.length && !allowUnread ? 2 : 0;
}
