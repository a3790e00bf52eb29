import { unique } from "@/lib/base/collections";
import { EVERY_WORKSPACE, workspaceOf } from "@/lib/fleet/workspaces";
import { type Plan, RISKS, type Risk } from "@/lib/plan/types";
import { type GatePolicies, labelledIn, termsIn } from "./policies";
import { type Match, matchesRelease, type PolicySelector } from "./selector";
import { HARMFUL, type PolicySettings } from "./terms";

/** What the policies make of one change, as pure functions. docs/reference/policy.md states the precedence. */

export interface PolicySubject {
  plans: Plan[];
  /** For the deletion of a Cluster, a namespace or the like: the workspace that the object itself belongs to. */
  request?: string;
  /** The risks for which it, or something that would go with it, has already had to wait. */
  heldFor?: Risk[];
}

export type PolicyVerdict =
  | { passes: "routine" | "waived" | "observed" }
  /** `heldFor` is to be remembered, so that no later policy releases it. `why` is absent where the risk says it all. */
  | { passes: false; heldFor: Risk[]; why?: string };

/** A plan's risk is the worst that is known. An outage that was only partly read can still lose data. */
function risksOf({ risk, unknowns, basis, objects }: Plan): Risk[] {
  const isPartial = unknowns.length > 0 || basis === "status" || objects.some(({ outcome }) => outcome === "unknown");
  return risk !== "routine" && isPartial ? [risk, "unknown"] : [risk];
}

const hasAny = (plan: Plan, risks: readonly Risk[]) => risksOf(plan).some((risk) => risks.includes(risk));

const isAlwaysHeld = (policies: GatePolicies, { alwaysHold }: PolicySettings, { cluster, release }: Plan) =>
  alwaysHold.some((entry) => matchesRelease(entry, labelledIn(policies, cluster), release) !== "no");

/** The lists of risks that may apply: that of the first rule which matches, and of each before it that may. */
export function listsThatMayApply({ rules, hold }: PolicySettings, matches: (rule: PolicySelector) => Match) {
  const lists: Risk[][] = [];
  for (const rule of rules) {
    const match = matches(rule);
    if (match !== "no") lists.push(rule.hold);
    if (match === "yes") return lists;
  }
  return [...lists, hold];
}

function risksHeld(policies: GatePolicies, terms: PolicySettings, plan: Plan): readonly Risk[] {
  if (isAlwaysHeld(policies, terms, plan)) return RISKS;
  return listsThatMayApply(terms, (rule) =>
    matchesRelease(rule, labelledIn(policies, plan.cluster), plan.release),
  ).flat();
}

/** What belongs to no workspace answers to them all. */
const governing = (policies: GatePolicies, workspace: string) =>
  workspace === EVERY_WORKSPACE ? [policies.otherwise, ...policies.own.values()] : [termsIn(policies, workspace)];

const homeOf = ({ cluster }: Plan, { request }: PolicySubject) => workspaceOf(cluster) || (request ?? EVERY_WORKSPACE);

const termsFor = (policies: GatePolicies, change: PolicySubject) =>
  unique([
    ...change.plans.map((plan) => homeOf(plan, change)),
    ...(change.request === undefined ? [] : [change.request]),
  ]).flatMap((workspace) => governing(policies, workspace));

export function rulingOf(policies: GatePolicies, change: PolicySubject): PolicyVerdict {
  const { plans, request, heldFor = [] } = change;
  const all = termsFor(policies, change);
  const judged = plans.map((plan) => ({ plan, terms: termsIn(policies, homeOf(plan, change)) }));
  const isRequest = request !== undefined;
  const wouldWait = isRequest || judged.some(({ plan, terms }) => hasAny(plan, risksHeld(policies, terms, plan)));
  const isObserved = all.every(({ observeOnly }) => observeOnly);

  if (wouldWait && !isObserved) {
    const problem = all.find((terms) => terms.problem)?.problem;
    const always = judged.find(({ plan, terms }) => isAlwaysHeld(policies, terms, plan))?.plan.release;
    // What is routine, and waits only for a policy to be mended, may go once it is.
    const risks = judged.flatMap(({ plan, terms }) => (terms.problem ? HARMFUL : risksHeld(policies, terms, plan)));
    return {
      passes: false,
      heldFor: RISKS.filter((risk) => isRequest || risks.includes(risk) || heldFor.includes(risk)),
      why: problem
        ? "The gate holds this change because a policy is not valid. Correct the policy."
        : always && `The policy always holds ${always}.`,
    };
  }
  if (plans.some((plan) => hasAny(plan, heldFor)))
    return { passes: false, heldFor, why: "It was already held under an earlier policy, so it needs a decision." };
  if (wouldWait) return { passes: "observed" };
  return { passes: plans.every(({ risk }) => risk === "routine") ? "routine" : "waived" };
}

/** How many different users must approve it. */
export const approversFor = (policies: GatePolicies, change: PolicySubject) =>
  change.plans.some((plan) =>
    governing(policies, homeOf(plan, change)).some(({ twoApprovers }) => hasAny(plan, twoApprovers)),
  )
    ? 2
    : 1;

export const DEFAULT_MINUTES = { deletion: 60, upgrade: Number.POSITIVE_INFINITY };

/** An upgrade can wait days for its cluster's Schedule, so by default its approval does not expire. */
export function approvalMinutes(policies: GatePolicies, change: PolicySubject, about: keyof typeof DEFAULT_MINUTES) {
  const limits = termsFor(policies, change).map((terms) => terms.approvalMinutes ?? DEFAULT_MINUTES[about]);
  return limits.length ? Math.min(...limits) : DEFAULT_MINUTES[about];
}

const DEFAULT_AHEAD_DAYS = 7;

/** How long an approval ahead waits for its change. With 0, nothing can be approved ahead. */
const aheadMinutesOf = ({ approvalAheadDays, approvalMinutes }: PolicySettings) =>
  approvalAheadDays === undefined ? (approvalMinutes ?? DEFAULT_AHEAD_DAYS * 24 * 60) : approvalAheadDays * 24 * 60;

export const aheadMinutes = (policies: GatePolicies, change: PolicySubject) =>
  Math.min(...(change.plans.length ? termsFor(policies, change) : [policies.otherwise]).map(aheadMinutesOf));
