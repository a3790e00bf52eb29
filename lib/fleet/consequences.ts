import { groupOf, idOf, isA, type KubeObject, resourceName } from "@/lib/kube/object";
import { CRDS, NAMESPACES } from "@/lib/kube/resources";
import type { Fleet } from "./fleet";
import { isWanted } from "./targeting";
import {
  BUNDLE_DEPLOYMENTS,
  BUNDLES,
  type BundleDeployment,
  CLUSTERS,
  FLEET_GROUP,
  FLEET_RESOURCES,
  GIT_REPOS,
  HELM_OPS,
  LABEL,
} from "./types";

const NEVER_PURGED = ["default", "fleet-local", "fleet-default", "cattle-fleet-system", "cattle-fleet-clusters-system"];

/** The namespace that `deleteNamespace` removes. Fleet removes it on the management cluster, never downstream. */
export function purgedNamespace(source: KubeObject): string | undefined {
  const spec = isA(source, GIT_REPOS)
    ? { ...source.spec, namespace: source.spec?.targetNamespace }
    : isA(source, HELM_OPS)
      ? source.spec
      : undefined;
  const name = spec?.deleteNamespace && !spec.keepResources ? spec.namespace : undefined;
  return name && !NEVER_PURGED.includes(name) && !name.startsWith("kube-") ? name : undefined;
}

export const isFleetObject = (object: KubeObject) => groupOf(object.apiVersion) === FLEET_GROUP;

function children(fleet: Fleet, parent: KubeObject): (KubeObject | undefined)[] {
  const { name, namespace } = parent.metadata;
  if (isA(parent, CRDS)) {
    return FLEET_RESOURCES.filter((type) => resourceName(type) === name).flatMap((type) => fleet.all(type));
  }
  if (parent.kind === NAMESPACES.kind) {
    return fleet.objects.filter((object) => isFleetObject(object) && object.metadata.namespace === name);
  }
  if (isA(parent, CLUSTERS)) return [fleet.find(NAMESPACES, parent.status?.namespace ?? "")];
  const label = { [GIT_REPOS.kind]: LABEL.repo, [HELM_OPS.kind]: LABEL.helmOp }[parent.kind];
  if (!label) return [];
  return [
    fleet.find(NAMESPACES, purgedNamespace(parent) ?? ""),
    ...fleet
      .all(BUNDLES)
      .filter(({ metadata }) => metadata.namespace === namespace && metadata.labels?.[label] === name),
  ];
}

export interface Consequences {
  /** What Fleet and Kubernetes delete on the management cluster, the object itself first. Deployments are apart. */
  objects: KubeObject[];
  deployments: BundleDeployment[];
}

/** All that goes when one object on the management cluster is deleted. */
export function consequencesOf(fleet: Fleet, object: KubeObject): Consequences {
  const known = fleet.objects.find((other) => other.kind === object.kind && idOf(other) === idOf(object));
  const going = new Set([known ?? object]);
  for (const parent of going) for (const child of children(fleet, parent)) if (child) going.add(child);
  const after = fleet.without(going);
  const goingClusters = new Set(
    fleet
      .all(CLUSTERS)
      .filter((cluster) => going.has(cluster))
      .map(idOf),
  );
  return {
    objects: [...going].filter((other) => other.kind !== BUNDLE_DEPLOYMENTS.kind),
    deployments: fleet
      .all(BUNDLE_DEPLOYMENTS)
      .filter(
        (deployment) =>
          going.has(deployment) ||
          goingClusters.has(fleet.clusterIdOf(deployment)) ||
          (isWanted(fleet, deployment) && !isWanted(after, deployment)),
      ),
  };
}
