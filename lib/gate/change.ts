import { EVERY_WORKSPACE } from "@/lib/access/visitor";
import { LABEL } from "@/lib/fleet/types";
import { type Hold, isOpen } from "@/lib/holds/records";
import type { KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import type { Scope } from "@/lib/plan/scope";
import { type Plan, RISKS } from "@/lib/plan/types";
import type { Change } from "@/lib/policy/ruling";
import { isForDeployment, type Records, standingDecision } from "./holds";

/** Fleet notes on a cluster's own namespace which workspace the cluster is in. */
export function workspaceOfObject({ kind, metadata }: KubeObject) {
  if (kind !== NAMESPACES.kind) return metadata.namespace ?? EVERY_WORKSPACE;
  return metadata.annotations?.[LABEL.clusterNamespace] ?? metadata.name;
}

/** A Cluster or the like takes its deployments with it, so it cannot pass while one of them waits or is blocked. */
function heldWithin(own: Hold, { objects, deployments }: Scope, records: Records) {
  const uids = new Set([...objects, ...deployments].map(({ metadata }) => metadata.uid));
  return [...records.holds, ...records.upgrades]
    .filter((hold) => isOpen(hold) && uids.has(hold.spec.target.uid) && hold.metadata.name !== own.metadata.name)
    .some((hold) => hold.status.approvers || standingDecision(hold, records, Date.now()));
}

/** A hold, as the policy needs to see it. */
export function changeOf(hold: Hold, { plans, scope }: { plans: Plan[]; scope?: Scope }, records: Records): Change {
  const { heldFor } = hold.status;
  if (!scope || isForDeployment(hold)) return { plans, heldFor };
  const request = workspaceOfObject(scope.target);
  return { plans, request, heldFor: heldWithin(hold, scope, records) ? [...RISKS] : heldFor };
}
