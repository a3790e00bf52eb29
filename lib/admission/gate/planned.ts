import { present } from "@/lib/base/collections";
import { momentIn, policiesIn } from "@/lib/cluster/gate-records";
import { decisionsInForce } from "@/lib/holds/decisions";
import { type Moment, timingInputsOf, timingOf } from "@/lib/holds/deferral";
import type { Planned, Shown } from "@/lib/holds/facts";
import { decidedOn, decisionsOn, itemIdIn, type Records } from "@/lib/holds/lookups";
import { ageOf } from "@/lib/holds/phases";
import { type Decision, type Hold, kindOf, type NewHold, PLAN_SETS, plansIn } from "@/lib/holds/records";
import { hasApprovalExpired } from "@/lib/holds/saving";
import { doubtIn, growth } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { hasObjectsToSave, offersBackup } from "@/lib/plan/undo";
import { countdownSecondsFor } from "@/lib/policy/recovery";
import { approvalMinutes, approversFor, DEFAULT_MINUTES, type PolicySubject, rulingOf } from "@/lib/policy/ruling";
import { usesLabels } from "@/lib/policy/terms";
import { clustersOfHold } from "@/lib/reporting/audit/workspaces";
import type { PlanToSave } from "../recovery/make";
import type { GateContext } from "./context";
import { clustersToTell } from "./passes";
import { brokenPromise, plansToSave } from "./points";

/** What the plans of a deletion or an upgrade come to, under the policy and beside those that an admin saw. */

/** Changes when a decision or a policy does, and when a time has come that either of them sets. */
export function decisionInputsOf(hold: Hold, moment: Moment) {
  const { status } = hold;
  const { records, now } = moment;
  const { other, approvals } = decisionsInForce(status, decidedOn(hold, records, now));
  const { own, version, labelsOf } = records.policies;
  const limits = [DEFAULT_MINUTES.deletion, ...[...own.values()].flatMap((terms) => terms.approvalMinutes ?? [])];
  const checks = limits.map((minutes) => hasApprovalExpired(status, approvals, minutes, now));
  const ages = approvals.map((approval) => [
    approval.sequence,
    checks.filter((isExpired) => isExpired(approval)).length,
    ageOf(approval.notBefore ?? "", now) < 0,
  ]);
  const mayUseLabels =
    [...own.values()].some(usesLabels) || records.timings.some(({ spec }) => spec.freeze?.clusterSelector);
  const labels = mayUseLabels && clustersOfHold(moment.fleet, hold).map((id) => labelsOf?.(id));
  const rests = status.phase === "Held" && [status.notBefore, status.startsAt].some((at = "") => ageOf(at, now) < 0);
  const isBehind = records.newest < (status.heard ?? 0);
  const timing = timingInputsOf(hold, moment);
  return [status.episode, other?.sequence, ages, version, labels, rests, isBehind, status.havePointsFailed, timing];
}

export async function shownPlans({ client }: GateContext, item: string, { spec }: Decision) {
  const { planSet: name, span = [] } = spec.items.find(({ id }) => id === item) ?? {};
  const set = name && (await client.find(PLAN_SETS, { name }));
  return set ? plansIn(set).slice(...span) : undefined;
}

export type ShownPlans = Map<number, Plan[] | undefined>;

/** Read before planning, so that the clusters are read last. */
export async function readShownPlans(context: GateContext, hold: Hold, records: Records): Promise<ShownPlans> {
  const now = Date.now();
  const { other, approvals } = decisionsInForce(hold.status, decidedOn(hold, records, now));
  const counts = ({ spec }: Decision) => approvals.includes(spec) || (spec === other && spec.verdict === "keep");
  const read = async (decision: Decision) =>
    [decision.spec.sequence, await shownPlans(context, itemIdIn(decision, hold), decision)] as const;
  return new Map(await Promise.all(decisionsOn(hold, records, now).filter(counts).map(read)));
}

export function plannedOf(
  { source }: GateContext,
  hold: Hold,
  change: PolicySubject,
  shownPlans: ShownPlans,
): Planned & { toSave: PlanToSave[] } {
  // Planning takes time, in which the policy may have changed.
  const policies = policiesIn(source);
  const { plans } = change;
  // It goes by the hold as it was before this round of planning, so as the admin saw it.
  const hadRoute = (cluster: string) =>
    !(hold.status.plans?.unread.includes(cluster) ?? source.cluster(cluster).route === "none");
  const compared = (shown: Plan[] | undefined): Shown => ({
    outgrown: shown
      ? (growth(shown, plans, hadRoute) ?? brokenPromise(shown, plans))
      : "the plan that was approved is no longer stored",
    doubt: shown && doubtIn(shown, plans, hadRoute),
    needed: approversFor(policies, { ...change, plans: shown ?? [] }),
  });
  const allShown = present([...shownPlans.values()]).flat();
  const toSave = plansToSave(source, plans, allShown);
  const { deferral, nextFreezeAt } = timingOf(hold, change, momentIn(source));
  return {
    at: Date.now(),
    deferral,
    nextFreezeAt,
    ruling: rulingOf(policies, change),
    needed: approversFor(policies, change),
    minutes: approvalMinutes(policies, change, kindOf(hold) === "upgrade" ? "upgrade" : "deletion"),
    shown: new Map([...shownPlans].map(([sequence, shown]) => [sequence, compared(shown)])),
    guarded: clustersToTell(source, plans),
    countdownMs: 1000 * countdownSecondsFor(policies, [...plans, ...allShown]),
    needsPoints: toSave.some(({ plan }) => hasObjectsToSave(plan)),
    offersBackup: toSave.some(({ plan }) => offersBackup(plan)),
    toSave,
  };
}

/** Whether it waits for its recovery points, or for a plan that is newer than they are. No watch tells of either. */
export const isBeingSaved = ({ status }: NewHold) => status?.phase === "Held" && status.points !== undefined;
