import { oncePer } from "@/lib/base/memo";
import { isTerminating } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { type Fleet, sourceIdOf } from "./fleet";
import { isValid, selects } from "./selector";
import {
  type Bundle,
  type BundleDeployment,
  type BundleTarget,
  type Cluster,
  type ClusterGroup,
  GIT_REPOS,
  HELM_OPS,
  LABEL,
  NAMESPACE_MAPPINGS,
} from "./types";
import { isWithin, VERSIONS } from "./version";

export type Targeting = "targeted" | "unmapped" | "unmatched" | "do-not-deploy";

function reachesWorkspace(fleet: Fleet, bundle: Bundle, workspace: string) {
  if (bundle.metadata.namespace === workspace) return true;
  const labels = fleet.find(NAMESPACES, workspace)?.metadata.labels;
  return fleet
    .all(NAMESPACE_MAPPINGS)
    .some(
      (mapping) =>
        mapping.metadata.namespace === bundle.metadata.namespace &&
        selects(mapping.bundleSelector, bundle.metadata.labels) &&
        selects(mapping.namespaceSelector, labels),
    );
}

function matches(target: BundleTarget, cluster: Cluster, group: ClusterGroup | undefined, version: string | undefined) {
  const { name, labels } = cluster.metadata;
  const displayName = isWithin(version, VERSIONS.withoutDisplayNameTargets) ? undefined : labels?.[LABEL.displayName];
  const criteria: boolean[] = [];
  if (target.clusterName) criteria.push([name, displayName].includes(target.clusterName));
  if (target.clusterGroup) criteria.push(target.clusterGroup === group?.metadata.name);
  if (target.clusterGroupSelector) criteria.push(selects(target.clusterGroupSelector, group?.metadata.labels));
  if (target.clusterSelector) criteria.push(selects(target.clusterSelector, labels));
  return criteria.length > 0 && !criteria.includes(false);
}

/** Fleet stops at a selector that it cannot parse, and leaves every deployment as it is. */
export const hasValidSelectors = oncePer(({ spec }: Bundle) =>
  [...(spec?.targets ?? []), ...(spec?.targetRestrictions ?? [])].every(
    (target) => isValid(target.clusterSelector) && isValid(target.clusterGroupSelector),
  ),
);

/** A fleet.yaml's `targetCustomizations` come first among a Bundle's targets, and its GitRepo's targets last. */
export function customizationCountOf({ spec }: Bundle) {
  const restrictions = spec?.targetRestrictions?.length;
  return restrictions ? Math.max(0, (spec?.targets?.length ?? 0) - restrictions) : 0;
}

/**
 * The target that selects this cluster, and those whose options apply there, in the order in which they are merged.
 * Fleet's rule, from `Targets` in its `internal/cmd/controller/target` package.
 */
export function matchOf(
  fleet: Fleet,
  bundle: Bundle,
  cluster: Cluster,
  groups = fleet.groupsOf(cluster),
): { selecting: BundleTarget; applied: BundleTarget[] } | "unmapped" | "unmatched" {
  const targets = bundle.spec?.targets ?? [];
  const restrictions = bundle.spec?.targetRestrictions ?? [];
  if (!reachesWorkspace(fleet, bundle, cluster.metadata.namespace ?? "")) return "unmapped";

  const memberships: (ClusterGroup | undefined)[] = groups.length ? groups : [undefined];
  const allowed = memberships.filter(
    (group) => !restrictions.length || restrictions.some((target) => matches(target, cluster, group, fleet.version)),
  );
  const matchingIn = (candidates: typeof memberships) => (target: BundleTarget) =>
    candidates.some((group) => matches(target, cluster, group, fleet.version));

  const customizationCount = customizationCountOf(bundle);
  const chosen = targets.slice(customizationCount).find(matchingIn(allowed));
  if (isWithin(fleet.version, VERSIONS.whereCustomizationsSelect)) {
    const selecting = chosen ?? targets.find(matchingIn(allowed));
    const first = selecting && targets.find(matchingIn(memberships));
    return first ? { selecting, applied: [first] } : "unmatched";
  }
  if (!chosen) return "unmatched";
  const customizations = chosen.doNotDeploy ? [] : targets.slice(0, customizationCount).filter(matchingIn(memberships));
  const applied =
    bundle.spec?.targetCustomizationMode === "AllMatches" ? [chosen, ...customizations] : [customizations[0] ?? chosen];
  return { selecting: chosen, applied };
}

/** The targets whose options apply on this cluster, or why there are none. */
export function chosenTargets(
  fleet: Fleet,
  bundle: Bundle,
  cluster: Cluster,
  groups = fleet.groupsOf(cluster),
): BundleTarget[] | Exclude<Targeting, "targeted"> {
  const match = matchOf(fleet, bundle, cluster, groups);
  if (typeof match === "string") return match;
  return match.applied.some((target) => target.doNotDeploy) ? "do-not-deploy" : match.applied;
}

/** Fleet gives no new version to a cluster that a bundle's own partitions leave out. */
export function isInNoPartition(fleet: Fleet, { spec }: Bundle, cluster: Cluster) {
  const partitions = spec?.rolloutStrategy?.partitions ?? [];
  const groups = partitions.length ? fleet.groupsOf(cluster) : [];
  const isIn = (partition: BundleTarget) =>
    (groups.length ? groups : [undefined]).some((group) => matches(partition, cluster, group, fleet.version));
  return partitions.length > 0 && !partitions.some(isIn);
}

export function targeting(fleet: Fleet, bundle: Bundle, cluster: Cluster, groups = fleet.groupsOf(cluster)): Targeting {
  const chosen = hasValidSelectors(bundle) ? chosenTargets(fleet, bundle, cluster, groups) : [];
  return Array.isArray(chosen) ? "targeted" : chosen;
}

/** Whether a live Bundle targets this deployment's cluster, so that Fleet would make it again if it went. */
export function isTargeted(fleet: Fleet, deployment: BundleDeployment): boolean {
  const bundle = fleet.bundleOf(deployment);
  const cluster = fleet.clusterOf(deployment);
  const namespace = fleet.find(NAMESPACES, deployment.metadata.namespace ?? "");
  if (!bundle || !cluster || [bundle, cluster, namespace].some((object) => object && isTerminating(object)))
    return false;
  return targeting(fleet, bundle, cluster) === "targeted";
}

/** What is being deleted above a deployment's Bundle, which Fleet or Kubernetes will come to next. */
export function terminatingSource(fleet: Fleet, deployment: BundleDeployment) {
  return [
    fleet.find(GIT_REPOS, sourceIdOf(deployment, LABEL.repo)),
    fleet.find(HELM_OPS, sourceIdOf(deployment, LABEL.helmOp)),
    fleet.find(NAMESPACES, deployment.metadata.labels?.[LABEL.bundleNamespace] ?? ""),
  ].find((source) => source && isTerminating(source));
}

/** No reconciler looks at a deployment that lacks a Bundle's labels. */
export const isHandWritten = ({ metadata }: BundleDeployment) => !metadata.labels?.[LABEL.bundleName];

/** Whether Fleet leaves this deployment in place. */
export const isWanted = (fleet: Fleet, deployment: BundleDeployment) =>
  isHandWritten(deployment) || isTargeted(fleet, deployment);
