import { present, unique } from "@/lib/base/collections";
import { groupOf, idOf, isA, type KubeObject, resourceName } from "@/lib/kube/object";
import { CRDS, NAMESPACES } from "@/lib/kube/resources";
import type { Fleet } from "./fleet";
import { isWanted } from "./targeting";
import {
  BUNDLE_DEPLOYMENTS,
  BUNDLES,
  type Bundle,
  type BundleDeployment,
  CLUSTERS,
  FLEET_GROUP,
  FLEET_RESOURCES,
  GIT_REPOS,
  type GitRepo,
  HELM_OPS,
  LABEL,
} from "./types";
import { isWithin, VERSIONS } from "./version";

const NEVER_PURGED = ["default", "fleet-local", "fleet-default", "cattle-fleet-system", "cattle-fleet-clusters-system"];

/** The Bundles that a GitRepo or a HelmOp made. */
export function bundlesOfSource(fleet: Fleet, { kind, metadata }: KubeObject) {
  const label = kind === GIT_REPOS.kind ? LABEL.repo : LABEL.helmOp;
  return fleet
    .all(BUNDLES)
    .filter(
      (bundle) => bundle.metadata.namespace === metadata.namespace && bundle.metadata.labels?.[label] === metadata.name,
    );
}

export const isSource = ({ kind }: KubeObject) => kind === GIT_REPOS.kind || kind === HELM_OPS.kind;

/**
 * The objects whose `deleteNamespace` Fleet obeys when this GitRepo or HelmOp goes. Except for a GitRepo on a recent
 * Fleet, it reads the setting from a Bundle, where a fleet.yaml may have put it.
 */
export function purgingObjects(fleet: Fleet, source: KubeObject): (GitRepo | Bundle)[] {
  const readsOnlySource = source.kind === GIT_REPOS.kind && isWithin(fleet.version, VERSIONS.purgingByGitRepo);
  const candidates: (GitRepo | Bundle)[] = [source, ...(readsOnlySource ? [] : bundlesOfSource(fleet, source))];
  return candidates.filter(({ spec }) => spec?.deleteNamespace);
}

/** The namespaces that `deleteNamespace` removes. Fleet removes them on the management cluster, never downstream. */
export function purgedNamespaces(fleet: Fleet, source: KubeObject): string[] {
  const names = (isSource(source) ? purgingObjects(fleet, source) : [])
    .filter(({ spec }) => !spec?.keepResources)
    .map((object) => (isA(object, GIT_REPOS) ? object.spec?.targetNamespace : (object as Bundle).spec?.namespace));
  return unique(present(names)).filter((name) => !NEVER_PURGED.includes(name) && !name.startsWith("kube-"));
}

export const isFleetObject = (object: KubeObject) => groupOf(object.apiVersion) === FLEET_GROUP;

function children(fleet: Fleet, parent: KubeObject): (KubeObject | undefined)[] {
  const { name } = parent.metadata;
  if (isA(parent, CRDS)) {
    return FLEET_RESOURCES.filter((type) => resourceName(type) === name).flatMap((type) => fleet.all(type));
  }
  if (parent.kind === NAMESPACES.kind) {
    return fleet.objects.filter((object) => isFleetObject(object) && object.metadata.namespace === name);
  }
  if (isA(parent, CLUSTERS)) return [fleet.find(NAMESPACES, parent.status?.namespace ?? "")];
  if (!isSource(parent)) return [];
  return [
    ...purgedNamespaces(fleet, parent).map((purged) => fleet.find(NAMESPACES, purged)),
    ...bundlesOfSource(fleet, parent),
  ];
}

export interface Consequences {
  /** What Fleet and Kubernetes delete on the management cluster, the object itself first. Deployments are apart. */
  objects: KubeObject[];
  deployments: BundleDeployment[];
}

/** What Fleet and Kubernetes delete on the management cluster after this object, the object itself first. */
export function objectsGoingWith(fleet: Fleet, object: KubeObject): Set<KubeObject> {
  const known = fleet.objects.find((other) => other.kind === object.kind && idOf(other) === idOf(object));
  const going = new Set([known ?? object]);
  for (const parent of going) for (const child of children(fleet, parent)) if (child) going.add(child);
  return going;
}

/** The deployments that go with these objects, or that nothing targets without them. */
export function deploymentsLostWith(fleet: Fleet, going: ReadonlySet<KubeObject>): BundleDeployment[] {
  const after = fleet.without(going);
  const goingClusters = new Set(
    fleet
      .all(CLUSTERS)
      .filter((cluster) => going.has(cluster))
      .map(idOf),
  );
  return fleet
    .all(BUNDLE_DEPLOYMENTS)
    .filter(
      (deployment) =>
        going.has(deployment) ||
        goingClusters.has(fleet.clusterIdOf(deployment)) ||
        (isWanted(fleet, deployment) && !isWanted(after, deployment)),
    );
}

/** All that goes when one object on the management cluster is deleted. */
export function consequencesOf(fleet: Fleet, object: KubeObject): Consequences {
  const going = objectsGoingWith(fleet, object);
  return {
    objects: [...going].filter((other) => other.kind !== BUNDLE_DEPLOYMENTS.kind),
    deployments: deploymentsLostWith(fleet, going),
  };
}
