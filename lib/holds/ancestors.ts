import { groupBy, present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CLUSTERS, GIT_REPOS, HELM_OPS, LABEL } from "@/lib/fleet/types";
import { type Address, isA, isTerminating, type KubeObject, type Resource, resourceName } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { CRDS, NAMESPACES } from "@/lib/kube/resources";
import { findFleetObject } from "@/lib/plan/fleet-objects-deleted";
import type { ObjectRef } from "@/lib/plan/types";
import { decisionInForce, type Records } from "./lookups";
import { hasGoneThrough } from "./phases";
import { type Hold, isOpen } from "./records";

/** The objects whose deletion takes a held object with it. They are named by its labels, since they may be gone. */

export const refTo = ({ apiVersion, kind }: Pick<Resource, "apiVersion" | "kind">, at: Address): ObjectRef => ({
  apiVersion,
  kind,
  namespace: at.namespace ?? "",
  name: at.name,
});

function ownersOf(fleet: Fleet, deployment: KubeObject): [Resource, Partial<Address>][] {
  const labels = { ...fleet.bundleOf(deployment)?.metadata.labels, ...deployment.metadata.labels };
  const namespace = labels[LABEL.bundleNamespace];
  const [workspace, cluster] = fleet.clusterIdOf(deployment).split("/");
  return [
    [BUNDLE_DEPLOYMENTS, deployment.metadata],
    [BUNDLES, { namespace, name: labels[LABEL.bundleName] }],
    [GIT_REPOS, { namespace, name: labels[LABEL.repo] }],
    [HELM_OPS, { namespace, name: labels[LABEL.helmOp] }],
    [CLUSTERS, { namespace: workspace, name: cluster }],
  ];
}

export function ancestorsOf(fleet: Fleet, object: KubeObject): ObjectRef[] {
  const inNamespace = (name?: string) => name && refTo(NAMESPACES, { name });
  if (!isA(object, BUNDLE_DEPLOYMENTS)) return present([inNamespace((object as KubeObject).metadata.namespace)]);
  return ownersOf(fleet, object).flatMap(([type, { namespace, name }]) =>
    present([
      name && type !== BUNDLE_DEPLOYMENTS && refTo(type, { namespace, name }),
      name && inNamespace(namespace),
      name && refTo(CRDS, { name: resourceName(type) }),
    ]),
  );
}

const holdsByTarget = oncePer((holds: Hold[]) =>
  groupBy(holds, ({ spec: { target } }) => refKey(refTo(target, target))),
);

/** Also on earlier objects of the same name. */
export const holdsOn = (holds: Hold[], ref: ObjectRef) => holdsByTarget(holds).get(refKey(ref)) ?? [];

export function isGoneOrGoing(fleet: Fleet, records: Records, ref: ObjectRef) {
  // The store has no CRDs.
  if (ref.kind === CRDS.kind)
    return holdsOn(records.holds, ref).some(({ status }) => status.phase === "Begun" || hasGoneThrough(status));
  const object = ref.kind === NAMESPACES.kind ? fleet.find(NAMESPACES, ref.name) : findFleetObject(fleet, ref);
  return !object || isTerminating(object);
}

/** Whether a block or a keep of its deletion stands, or was given after the decision with this number. */
export const isBlockedOrKept = (records: Records, ref: ObjectRef, since: number, now: number) =>
  holdsOn(records.holds, ref).some((hold) => {
    const { verdict, sequence = 0 } = decisionInForce(hold, records, now)?.spec ?? {};
    return (verdict === "block" || verdict === "keep") && (sequence > since || isOpen(hold));
  });
