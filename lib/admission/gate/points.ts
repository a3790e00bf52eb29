import { policiesIn } from "@/lib/cluster/gate-records";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { RecoveryPoints } from "@/lib/cluster/recovery-points";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { awaitsAgent } from "@/lib/holds/point-postponement";
import { isSetOff } from "@/lib/plan/causes/shipped";
import { planKey } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { hasObjectsToSave, offersBackup } from "@/lib/plan/undo";
import { termsIn } from "@/lib/policy/policies";
import { recoveryDaysFor } from "@/lib/policy/recovery";
import type { ClusterPoints } from "../recovery/expiry";
import type { PlanToSave } from "../recovery/make";

/**
 * The plans that the gate makes a recovery point of. `shown` are those that approvers saw, whose promise outlasts a change
 * of the policy. What Fleet uninstalls next is held anew, and gets its point then,
 * unless it is the very release that is being upgraded.
 */
export function plansToSave(source: LiveSource, plans: Plan[], shown: Plan[]): PlanToSave[] {
  const seen = new Map(shown.map((plan) => [planKey(plan), plan]));
  return plans.flatMap((plan) => {
    if ((isSetOff(plan) && !plan.upgrade) || !(hasObjectsToSave(plan) || offersBackup(plan))) return [];
    const before = seen.get(planKey(plan));
    // An approver was told that the gate cannot save it. A policy was not, and waits for a cluster that is only away.
    if (plan.basis === "status" && (before || source.cluster(plan.cluster).route === "none")) return [];
    if (!before && termsIn(policiesIn(source), workspaceOf(plan.cluster)).observeOnly) return [];
    const days = Math.max(recoveryDaysFor(policiesIn(source), plan), before?.recovery?.days ?? 0);
    return days ? { plan, days, client: source.clientOf(plan.cluster) } : [];
  });
}

/** A dashboard can promise a point before the gate has said that it has no route there. */
export function brokenPromise(shown: Plan[], plans: Plan[]) {
  const unread = new Set(plans.filter(({ basis }) => basis === "status").map(planKey));
  const promised = shown.find((plan) => plan.recovery?.by === "holdfast" && unread.has(planKey(plan)));
  return promised && `the gate cannot read ${promised.cluster}, so it cannot make the recovery point that was shown`;
}

/** A cluster that is still connecting cannot yet tell whether its agent has deleted anything. */
export const clustersWithPoints = (source: LiveSource, points: RecoveryPoints): ClusterPoints[] =>
  points.clusters().flatMap(([cluster, watched]) => {
    const access = source.cluster(cluster);
    const awaits = (release: string) =>
      awaitsAgent(release, access.installed?.readable ?? [], source.fleet().deploymentsOn(cluster));
    return access.state === "connecting" ? [] : { watched, awaitsAgent: awaits };
  });
