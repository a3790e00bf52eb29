import { isSource } from "@/lib/fleet/consequences";
import { CLUSTERS } from "@/lib/fleet/types";
import { isForDeployment, scopeOfHold, titlesOf } from "@/lib/holds/lookups";
import { type Hold, PLAN_SETS, planSet } from "@/lib/holds/records";
import type { PlanSummary } from "@/lib/holds/state";
import { isA, type KubeObject } from "@/lib/kube/object";
import { fingerprint } from "@/lib/plan/coverage";
import { readAndFollowFleetObjects } from "@/lib/plan/fleet-objects";
import { clustersIn, worstRisk } from "@/lib/plan/impact";
import { clustersOf, planScope, readAll, type Scope, type ScopePlans } from "@/lib/plan/scope";
import type { Plan } from "@/lib/plan/types";
import type { GateContext } from "./context";
import { detachRefusal, isKeptAlready } from "./detach";
import { firstKeepRefusal, type KeepCheck } from "./keep-check";

const NO_KEEP_FOR_REQUESTS =
  "Fleet still manages these releases, and would undo a keep. Deploy keepResources from git first, or take the clusters out of the bundles' targets and keep each release.";

export interface GateAssessment extends ScopePlans, KeepCheck {
  scope: Scope;
}

/** Plans a hold from reads that began no earlier than `notBefore`. */
export async function assess(
  context: GateContext,
  hold: Hold,
  object: KubeObject,
  notBefore: number,
): Promise<GateAssessment> {
  const fleet = context.source.fleet();
  const scope = scopeOfHold(fleet, hold, object);
  const readNow = (cluster: string) => context.readings.since(notBefore, cluster);
  const { readingOf, uninstalls, plans } = await context.planner.applied.planWith(readNow, async (read) => {
    const readingOf = await readAll(clustersOf(fleet, scope), read);
    const { uninstalls, plans } = planScope(fleet, scope, readingOf);
    return { readingOf, uninstalls, plans: await readAndFollowFleetObjects(fleet, plans, read) };
  });
  const ofRequest = isForDeployment(hold) || isSource(object) ? undefined : NO_KEEP_FOR_REQUESTS;
  const toKeep = uninstalls.filter(({ deployment }) => !isA(object, CLUSTERS) || !isKeptAlready(deployment, plans));
  const keepRefusal = isA(object, CLUSTERS) ? detachRefusal(context.source, scope.deployments) : ofRequest;
  return {
    uninstalls,
    plans,
    scope,
    ...(keepRefusal ? { keepRefusal } : await firstKeepRefusal(context, fleet, toKeep, readingOf)),
  };
}

export const summaryOf = (target: KubeObject | undefined, plans: Plan[]): PlanSummary => ({
  risk: worstRisk(plans),
  fingerprint: fingerprint(plans),
  clusters: clustersIn(plans),
  unread: clustersIn(plans.filter(({ basis }) => basis === "status")),
  titles: titlesOf(target, plans),
});

/** Stores the gate's plans, for dashboards that have no route of their own to the cluster. */
export async function publishPlans({ client }: GateContext, { apiVersion, kind, metadata }: Hold, plans: Plan[]) {
  const { name, uid = "" } = metadata;
  const set = planSet({ name, ownerReferences: [{ apiVersion, kind, name, uid }] }, fingerprint(plans), plans);
  if (set) await client.apply(PLAN_SETS, set);
}
