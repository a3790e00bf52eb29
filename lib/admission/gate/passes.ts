import type { LiveSource } from "@/lib/cluster/live-source";
import { APPROVALS } from "@/lib/holds/guard-records";
import type { Passes } from "@/lib/holds/state";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import { GROUP } from "@/lib/kube/holdfast-group";
import { ignoringMissingRight } from "@/lib/kube/identity";
import { clustersIn } from "@/lib/plan/impact";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Plan } from "@/lib/plan/types";
import { APPROVAL_LIFETIME_MS, approvalOf, type Grant, PASSES_LABEL } from "../guard/approvals";

/** One approval is enough: a pass is an Approval that tells a cluster's guard what the gate lets through. */

const acts = ({ objects, hooks }: Plan) => hooks.length > 0 || objects.some(({ outcome }) => isGone(outcome));

/** A cluster that was read for its plan is told even if it has gone away since, or its guard would refuse what was approved. */
export const clustersToTell = (source: LiveSource, plans: Plan[]) =>
  clustersIn(plans.filter((plan) => acts(plan) && (plan.basis === "cluster" || source.clientOf(plan.cluster))));

/** Absent only when the cluster has no route, as after its deletion. One that is away is tried again. */
function clientTo(source: LiveSource, cluster: string) {
  const client = source.clientOf(cluster);
  if (!client && source.cluster(cluster).route !== "none") throw new Error(`${cluster} cannot be reached`);
  return client;
}

/** A cluster with no guard answers 404, or 403 to an account that was set up without one in mind. */
const unlessUnguarded = (client: KubeClient, verb: string) => async (error: unknown) =>
  hasStatus(error, 404)
    ? undefined
    : ignoringMissingRight(client, { verb, group: GROUP, resource: APPROVALS.plural })(error);

export async function givePasses(source: LiveSource, { id, clusters }: Passes, plans: Plan[], grant: Grant) {
  const give = async (cluster: string) => {
    const client = clientTo(source, cluster);
    const own = plans.filter((plan) => plan.cluster === cluster && acts(plan));
    // The management cluster can be here twice, as itself and as `local`.
    const pass = approvalOf({ id, part: clusters.indexOf(cluster) }, own, grant, Date.now());
    await client?.create(APPROVALS, pass).catch(ignoring(409)).catch(unlessUnguarded(client, "create"));
  };
  await Promise.all(clusters.map(give));
}

export async function takeBackPasses(source: LiveSource, { id, clusters, at }: Passes) {
  if (Date.now() - Date.parse(at) > APPROVAL_LIFETIME_MS) return;
  const takeBack = async (cluster: string) => {
    const client = clientTo(source, cluster);
    const options = { labelSelector: `${PASSES_LABEL}=${id}`, metadataOnly: true };
    for (const { metadata } of (await client?.list(APPROVALS, options).catch(unlessUnguarded(client, "list"))) ?? [])
      await client?.delete(APPROVALS, metadata).catch(ignoring(404));
  };
  await Promise.all(clusters.map(takeBack));
}
