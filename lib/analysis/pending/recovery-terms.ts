import type { Guards } from "@/lib/cluster/guards";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { clearanceOf, hasBegun } from "@/lib/holds/phases";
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

/** Until the work has begun, a block can still undo that choice. */
function isGoingForGood({ hold, guarded }: PendingItem) {
  const status = (guarded?.attempt ?? hold)?.status;
  return status && hasBegun(status) && clearanceOf(status)?.recovery === "none";
}

const deletesCluster = ({ scope }: PendingItem, { cluster, cause }: Plan) =>
  cause.code === "cluster-deleted" || scope?.objects.some((it) => isA(it, CLUSTERS) && idOf(it) === cluster);

function termsOf(item: PendingItem, plan: Plan, context: RecoveryContext): RecoveryTerms {
  const { hold, guarded } = item;
  const { source, policies, guards, willBeHeld } = context;
  const { cluster, basis } = plan;
  const days = recoveryDaysFor(policies, plan);
  if (isGoingForGood(item)) return { whyNot: "it was approved to be deleted for good" };
  if (guarded) return termsForDays(days);
  if (!hold && !willBeHeld) return { whyNot: "the gate does not hold this, so it makes no recovery point" };
  if (!hold?.status.approvers && termsIn(policies, workspaceOf(cluster)).observeOnly)
    return { whyNot: "the policy only observes, so the gate makes no recovery point" };
  if (!(hold?.status.plans?.unread.includes(cluster) ?? basis === "status"))
    return { ...termsForDays(days), ...(deletesCluster(item, plan) && { losesRoute: true }) };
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
