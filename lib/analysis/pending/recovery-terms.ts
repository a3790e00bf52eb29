import type { Guards } from "@/lib/cluster/guards";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { clearanceOf, hasBegun } from "@/lib/holds/phases";
import type { Hold } from "@/lib/holds/records";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { idOf, isA } from "@/lib/kube/object";
import type { Plan } from "@/lib/plan/types";
import { type GatePolicies, termsIn } from "@/lib/policy/policies";
import { type RecoveryTerms, recoveryDaysFor, termsForDays, withRecoveryTerms } from "@/lib/policy/recovery";
import type { PendingItem } from "./items";

export interface RecoveryContext {
  source: Source;
  policies: GatePolicies;
  guards?: Guards;
  holds?: Hold[];
  /** Whether the gate will hold an item that it does not hold yet. */
  willBeHeld?: boolean;
}

/** With no route, all that tells of a guard is the agent's list of what it has deployed. */
const deploysGuard = (fleet: Fleet, cluster: string) =>
  fleet
    .deploymentsOn(cluster)
    .some(
      ({ status }) =>
        status?.ready && status.resources?.some((it) => it.kind === "Deployment" && it.name === GUARD_NAME),
    );

/** Until the work has begun, a block can still undo a choice, and a point can still be made. */
function begunStatusOf({ hold, guarded }: PendingItem) {
  const status = (guarded?.attempt ?? hold)?.status;
  return status && hasBegun(status) ? status : undefined;
}

/** An earlier release made none. The point of a deployment may have been made for the hold of its GitRepo or the like. */
function beganWithoutPoint(item: PendingItem, holds: Hold[] = []) {
  const status = begunStatusOf(item);
  if (!status || status.points?.savedAt) return false;
  const decision = clearanceOf(status)?.decision;
  return !holds.some(({ status: { points } }) => points?.savedAt && points.decision === decision);
}

const NO_POINT = { whyNot: "it was let through with no recovery point" };

const deletesCluster = ({ scope }: PendingItem, { cluster, cause }: Plan) =>
  cause.code === "cluster-deleted" || scope?.objects.some((it) => isA(it, CLUSTERS) && idOf(it) === cluster);

function termsOf(item: PendingItem, plan: Plan, context: RecoveryContext): RecoveryTerms {
  const { hold, guarded } = item;
  const { source, policies, guards, willBeHeld } = context;
  const { cluster, basis } = plan;
  const days = recoveryDaysFor(policies, plan);
  if (clearanceOf(begunStatusOf(item))?.recovery === "none")
    return { whyNot: "it was approved to be deleted for good" };
  const ofHoldfast = beganWithoutPoint(item, context.holds) ? NO_POINT : termsForDays(days);
  if (guarded) return ofHoldfast;
  if (!hold && !willBeHeld) return { whyNot: "the gate does not hold this, so it makes no recovery point" };
  if (!hold?.status.approvers && termsIn(policies, workspaceOf(cluster)).observeOnly)
    return { whyNot: "the policy only observes, so the gate makes no recovery point" };
  if (!(hold?.status.plans?.unread.includes(cluster) ?? basis === "status"))
    return { ...ofHoldfast, ...(deletesCluster(item, plan) && { losesRoute: true }) };
  if (guards?.registration(cluster)?.makesPoints && source.cluster(cluster).state === "read")
    return termsForDays(days, "guard");
  return deploysGuard(source.fleet(), cluster)
    ? { by: "guard" }
    : { whyNot: "the gate cannot read the cluster, and knows of no guard there that would make a recovery point" };
}

/** Has each plan say what can be undone, as things stand for this item. */
export function withPromisedUndo(item: PendingItem, context: RecoveryContext): PendingItem {
  const plans = item.plans.map((plan) =>
    plan.risk === "routine" ? plan : withRecoveryTerms(plan, termsOf(item, plan, context)),
  );
  return plans.every((plan, at) => plan === item.plans[at]) ? item : { ...item, plans };
}
