import { APPROVAL_LIFETIME_MS, approvalOf, type Grant, PASSES_LABEL } from "@/lib/guard/approvals";
import { APPROVALS } from "@/lib/guard/records";
import type { Passes } from "@/lib/holds/state";
import { ignoring } from "@/lib/kube/errors";
import { clustersIn } from "@/lib/plan/impact";
import { isGone } from "@/lib/plan/ledger";
import type { Plan } from "@/lib/plan/types";
import type { LiveSource } from "@/lib/store/live-source";

/** One approval is enough: a pass is an Approval that tells a cluster's guard what the gate lets through. */

const acts = ({ objects, hooks }: Plan) => hooks.length > 0 || objects.some(({ outcome }) => isGone(outcome));

export const clustersToTell = (source: LiveSource, plans: Plan[]) =>
  clustersIn(plans.filter(acts)).filter((cluster) => source.clientOf(cluster));

/** A cluster with no guard answers 404, or 403 to an account that was set up without one in mind. */
export async function givePasses(source: LiveSource, { id, clusters }: Passes, plans: Plan[], grant: Grant) {
  const give = (cluster: string) => {
    const own = plans.filter((plan) => plan.cluster === cluster && acts(plan));
    // The management cluster can be here twice, as itself and as `local`.
    const pass = approvalOf({ id, part: clusters.indexOf(cluster) }, own, grant, Date.now());
    return source
      .clientOf(cluster)
      ?.create(APPROVALS, pass)
      .catch(ignoring(403, 404, 409));
  };
  await Promise.all(clusters.map(give));
}

export async function takeBackPasses(source: LiveSource, { id, clusters, at }: Passes) {
  if (Date.now() - Date.parse(at) > APPROVAL_LIFETIME_MS) return;
  const takeBack = async (cluster: string) => {
    const client = source.clientOf(cluster);
    const options = { labelSelector: `${PASSES_LABEL}=${id}`, metadataOnly: true };
    for (const { metadata } of (await client?.list(APPROVALS, options).catch(ignoring(403, 404))) ?? [])
      await client?.delete(APPROVALS, metadata).catch(ignoring(404));
  };
  await Promise.all(clusters.map(takeBack));
}
