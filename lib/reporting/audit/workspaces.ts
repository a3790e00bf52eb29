import { unique } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import { EVERY_WORKSPACE, ownersIn, workspaceOf } from "@/lib/fleet/workspaces";
import { isForDeployment } from "@/lib/holds/lookups";
import type { Hold } from "@/lib/holds/records";
import { addressText, idOf, type Target } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Visitor } from "@/lib/policy/visitor";

/** Also before the hold has a plan, and after its deployment has gone. */
export function clustersOfHold(fleet: Fleet, hold: Hold): string[] {
  const { target } = hold.spec;
  if (hold.status.plans?.clusters.length) return hold.status.plans.clusters;
  if (!isForDeployment(hold)) return [MANAGEMENT];
  const deployment: BundleDeployment | undefined = fleet.find(BUNDLE_DEPLOYMENTS, addressText(target));
  if (deployment) return [fleet.clusterIdOf(deployment)];
  return fleet
    .all(CLUSTERS)
    .filter(({ status }) => status?.namespace === target.namespace)
    .map(idOf);
}

function ownerOf(fleet: Fleet, { kind, namespace, name }: Target) {
  return kind === NAMESPACES.kind ? ownersIn(fleet).get(name) : namespace;
}

/** On the management cluster it is the held object that has a workspace, unless it is one of Fleet's CRDs. */
export function workspacesOf(fleet: Fleet, clusters: string[], hold?: Hold): string[] {
  const own = (hold && !isForDeployment(hold) && ownerOf(fleet, hold.spec.target)) || EVERY_WORKSPACE;
  const workspaces = unique(clusters.map((cluster) => (cluster === MANAGEMENT ? own : workspaceOf(cluster))));
  return workspaces.length ? workspaces.sort() : [EVERY_WORKSPACE];
}

export const maySee = (visitor: Visitor, workspaces: string[]) =>
  (workspaces.length ? workspaces : [EVERY_WORKSPACE]).every((workspace) => visitor.may("view", workspace));
