import { present, someOf } from "@/lib/base/collections";
import { LABEL } from "@/lib/fleet/types";
import { EVERY_WORKSPACE } from "@/lib/fleet/workspaces";
import { decisionsInForce, isBlocked } from "@/lib/holds/decisions";
import { decidedOn, decisionInForce, isForDeployment, openHoldsByUid, type Records } from "@/lib/holds/lookups";
import { moved } from "@/lib/holds/phases";
import type { Hold } from "@/lib/holds/records";
import type { KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import type { Scope } from "@/lib/plan/scope";
import { type Plan, RISKS } from "@/lib/plan/types";
import type { PolicySubject } from "@/lib/policy/ruling";

/** Fleet notes on a cluster's own namespace which workspace the cluster is in. */
export function workspaceOfObject({ kind, metadata }: KubeObject) {
  if (kind !== NAMESPACES.kind) return metadata.namespace ?? EVERY_WORKSPACE;
  return metadata.annotations?.[LABEL.clusterNamespace] ?? metadata.name;
}

function openWithin(own: Hold, { objects, deployments }: Scope, holds: Hold[]) {
  const open = openHoldsByUid(holds);
  return present([...objects, ...deployments].map(({ metadata }) => open.get(metadata.uid ?? ""))).filter(
    ({ metadata }) => metadata.name !== own.metadata.name,
  );
}

/** A Cluster or the like takes its deployments with it, so it cannot pass while one of them waits or is blocked. */
const heldWithin = (own: Hold, scope: Scope, records: Records) =>
  [records.holds, records.upgrades]
    .flatMap((holds) => openWithin(own, scope, holds))
    .some((hold) => hold.status.approvers || decisionInForce(hold, records, Date.now()));

/** The blocks on what this deletion would take with it, newest first. Each counts until its own hold has ended. */
export function blocksWithin(own: Hold, scope: Scope, records: Records) {
  const blocks = openWithin(own, scope, records.holds).flatMap((hold) => {
    const decisions = decidedOn(hold, records, Date.now());
    // Its deed may have begun in vain, and a block have been acknowledged since, with the watch behind.
    const { other } = decisionsInForce(moved(hold.status, { phase: "Held" }), decisions);
    if (other?.verdict !== "block") return [];
    const { plans } = hold.status;
    const what = plans?.titles.length ? `${someOf(plans.titles)} on ${someOf(plans.clusters)}` : hold.spec.target.name;
    const text = `${other.by} has blocked the deletion of ${what}, which would go with it`;
    return { text, sequence: other.sequence, isLifted: !isBlocked(hold.status, decisions) };
  });
  return blocks.sort((a, b) => b.sequence - a.sequence);
}

/** A hold, as the policy needs to see it. */
export function changeOf(
  hold: Hold,
  { plans, scope }: { plans: Plan[]; scope?: Scope },
  records: Records,
): PolicySubject {
  const { heldFor } = hold.status;
  if (!scope || isForDeployment(hold)) return { plans, heldFor };
  const request = workspaceOfObject(scope.target);
  return { plans, request, heldFor: heldWithin(hold, scope, records) ? [...RISKS] : heldFor };
}
