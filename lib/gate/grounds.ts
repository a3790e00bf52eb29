import { isDeepStrictEqual } from "node:util";
import { counted } from "@/lib/collections";
import { type Decision, type Grounds, type Hold, isUpgradeId, PLAN_SETS, plansIn } from "@/lib/holds/records";
import { growth } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { approvalsOf, hasExpired } from "@/lib/policy/approvals";
import { approvalMinutes, approversFor, type Change, DEFAULT_MINUTES, rulingOf } from "@/lib/policy/ruling";
import { nowText } from "@/lib/webhook/group";
import { lapse } from "./clear";
import type { GateContext } from "./context";
import { type Records, standingDecision } from "./holds";

const minutesFor = ({ metadata }: Hold, change: Change, { policies }: Records) =>
  approvalMinutes(policies, change, isUpgradeId(metadata.name) ? "upgrade" : "deletion");

/** Changes when a policy does, and when an approval of the hold is given, lapses or reaches a policy's limit. */
export function policyInputsOf(hold: Hold, records: Records, now: number) {
  const approvals = approvalsOf(hold, records);
  const { own, version } = records.policies;
  const limits = [DEFAULT_MINUTES.deletion, ...[...own.values()].flatMap((terms) => terms.approvalMinutes ?? [])];
  const ages = approvals.map(({ spec }) => limits.filter((minutes) => hasExpired(spec.at, minutes, now)).length);
  return [version, ages];
}

export async function shownPlans({ client }: GateContext, hold: Hold, { spec }: Decision) {
  const { planSet: name, span = [] } = spec.items.find(({ id }) => id === hold.metadata.name) ?? {};
  const set = name && (await client.find(PLAN_SETS, { name }));
  return set ? plansIn(set).slice(...span) : undefined;
}

/** Goes by the hold as it was before this round of planning, so as the admin saw it. */
export const hadRoute =
  ({ source }: GateContext, { status }: Hold) =>
  (cluster: string) =>
    !(status.plans?.unread.includes(cluster) ?? source.cluster(cluster).route === "none");

/** How the plans have outgrown those that an approval was made on, if they have. */
function whyOutgrown(context: GateContext, hold: Hold, plans: Plan[], shown: Plan[] | undefined) {
  if (!shown) return "the plan that was approved is no longer stored";
  return growth(shown, plans, hadRoute(context, hold));
}

/** The approvals that cover the plans, newest first, and how many it takes. The first that does not cover them lapses. */
async function countApprovals(context: GateContext, hold: Hold, change: Change, records: Records) {
  const minutes = minutesFor(hold, change, records);
  const given: Decision[] = [];
  let needed = approversFor(records.policies, change);
  for (const approval of approvalsOf(hold, records)) {
    if (given.length >= needed) break;
    const { at, sequence } = approval.spec;
    const shown = await shownPlans(context, hold, approval);
    const reason = hasExpired(at, minutes, Date.now())
      ? `it could not be carried out within ${counted(minutes, "minute")}`
      : whyOutgrown(context, hold, change.plans, shown);
    if (reason) {
      await lapse(context, hold, sequence, `${given.length ? "The first" : "The"} approval lapsed: ${reason}.`);
      break;
    }
    given.push(approval);
    // A dashboard may reach a cluster that the gate cannot, and have seen there that data is lost.
    if (approversFor(records.policies, { ...change, plans: shown ?? [] }) > needed) needed = 2;
  }
  return { given, needed };
}

/** Why a planned hold may go through now, if it may. It notes on the hold whether that takes a person. */
export async function groundsFor(
  context: GateContext,
  hold: Hold,
  change: Change,
  records: Records,
): Promise<Grounds | undefined> {
  const ruling = rulingOf(records.policies, change);
  const verdict = standingDecision(hold, records, Date.now())?.spec.verdict;
  const { given, needed } = await countApprovals(context, hold, change, records);

  const noted = { heldFor: hold.status.heldFor, approvers: hold.status.approvers };
  const found = ruling.passes ? { ...noted, approvers: undefined } : { heldFor: ruling.heldFor, approvers: needed };
  const news = found.approvers && !noted.approvers ? { ...found, waitsSince: nowText() } : found;
  if (!isDeepStrictEqual(found, noted)) await context.holds.change(hold, (status) => ({ ...status, ...news }));

  const decision = given[0]?.spec.sequence;
  if (given.length >= needed) return { kind: "approval", decision };
  const isOpposed = verdict === "block" || verdict === "keep";
  return ruling.passes && !isOpposed ? { kind: ruling.passes, decision } : undefined;
}
