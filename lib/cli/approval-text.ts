import type { ReviewApproval } from "@/lib/analysis/review/types";
import { counted } from "@/lib/base/collections";
import { listed } from "@/lib/plan/headline";
import type { Plan } from "@/lib/plan/types";
import { timeText } from "@/lib/policy/freeze-times";

/** What follows "Approved ahead". `shown` makes a user's name safe to print. */
export function approvalText(approval: ReviewApproval, plans: Plan[], shown: (name: string) => string) {
  const approved = new Set(approval.plans);
  const { length: left } = plans.filter(({ risk }, at) => risk !== "routine" && !approved.has(at));
  const rest = left ? ` That leaves out ${counted(left, "harmful plan")}, which the policy would not hold.` : "";
  return `by ${listed(approval.by.map(shown), "user")}, until ${timeText(Date.parse(approval.until))}.${rest}`;
}
