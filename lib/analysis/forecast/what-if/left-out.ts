import { counted, groupBy, present, someOf, unique } from "@/lib/base/collections";
import { bundleIdOf, type Fleet, sourceIdOf } from "@/lib/fleet/fleet";
import { hasNews, heldUpgrade } from "@/lib/fleet/progress";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { isWanted } from "@/lib/fleet/targeting";
import {
  BUNDLE_DEPLOYMENTS,
  BUNDLES,
  type BundleDeployment,
  CLUSTER_GROUPS,
  CLUSTERS,
  GIT_REPOS,
  HELM_OPS,
  LABEL,
  NAMESPACE_MAPPINGS,
} from "@/lib/fleet/types";
import { idOf, isTerminating, type KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import type { Plan } from "@/lib/plan/types";
import type { FleetDraft } from "./draft";

/** Work that is pending whether or not the change is made, and so has no plan in its answer. */
export interface LeftOut {
  cluster: string;
  bundle: string;
  action: Plan["action"];
}

function pendingAction(fleet: Fleet, deployment: BundleDeployment) {
  if (isTerminating(deployment) || !isWanted(fleet, deployment)) return "uninstall";
  return heldUpgrade(deployment) || hasNews(deployment) ? "upgrade" : undefined;
}

const keyOf = (object: KubeObject) =>
  `${object.kind} ${object.kind === NAMESPACE_MAPPINGS.kind ? object.metadata.namespace : idOf(object)}`;

/** By its labels, since the Bundle of a deployment that is being deleted may be gone. */
function keysAbove(fleets: Fleet[], deployment: BundleDeployment) {
  const { namespace, labels } = deployment.metadata;
  const workspace = labels?.[LABEL.bundleNamespace];
  const clusters = present(fleets.map((fleet) => fleet.clusterOf(deployment)));
  const isGuest = clusters.some(({ metadata }) => metadata.namespace !== workspace);
  const namespaces = [namespace, workspace, ...clusters.map(({ metadata }) => metadata.namespace)];
  return [
    `${GIT_REPOS.kind} ${sourceIdOf(deployment, LABEL.repo)}`,
    `${HELM_OPS.kind} ${sourceIdOf(deployment, LABEL.helmOp)}`,
    `${BUNDLES.kind} ${bundleIdOf(deployment)}`,
    `${NAMESPACE_MAPPINGS.kind} ${isGuest && workspace}`,
    ...clusters.map((cluster) => `${CLUSTERS.kind} ${idOf(cluster)}`),
    ...fleets
      .flatMap((fleet) => present([fleet.clusterOf(deployment)]).flatMap((cluster) => fleet.groupsOf(cluster)))
      .map((group) => `${CLUSTER_GROUPS.kind} ${idOf(group)}`),
    ...namespaces.map((name) => `${NAMESPACES.kind} ${name}`),
  ];
}

/** What is pending below the objects that the change names, and has none of these plans. */
export function leftOutOf(
  { before, after, subjects, edits }: FleetDraft,
  planned: { cluster: string; bundle: string }[],
): LeftOut[] {
  const named = new Set([...subjects, ...present(edits.flatMap((edit) => [edit.before, edit.after]))].map(keyOf));
  const shown = new Set(planned.map(({ cluster, bundle }) => `${cluster} ${bundle}`));
  return before.all(BUNDLE_DEPLOYMENTS).flatMap((deployment) => {
    const [cluster, bundle] = [before.clusterIdOf(deployment), deployment.metadata.name];
    const action = !isAgentBundle(bundle) && !shown.has(`${cluster} ${bundle}`) && pendingAction(before, deployment);
    return action && keysAbove([before, after], deployment).some((key) => named.has(key))
      ? [{ cluster, bundle, action }]
      : [];
  });
}

/** "the deletion of infra-shop on 2 clusters, and the upgrade of infra-web on fleet-default/prod-1" */
export function leftOutText(pending: LeftOut[]) {
  const clauses = [...groupBy(pending, ({ action }) => action)].sort().map(([action, alike]) => {
    const clusters = unique(alike.map(({ cluster }) => cluster));
    const where = clusters.length > 1 ? counted(clusters.length, "cluster") : clusters[0];
    const bundles = someOf(unique(alike.map(({ bundle }) => bundle)).sort());
    return `the ${action === "uninstall" ? "deletion" : "upgrade"} of ${bundles} on ${where}`;
  });
  return clauses.join(", and ");
}
