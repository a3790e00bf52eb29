import { isTerminating } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { type Fleet, sourceIdOf } from "./fleet";
import { isValid, selects } from "./selector";
import {
  type Bundle,
  type BundleDeployment,
  type Cluster,
  type ClusterGroup,
  GIT_REPOS,
  HELM_OPS,
  LABEL,
  NAMESPACE_MAPPINGS,
  type Target,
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

function matches(target: Target, cluster: Cluster, group: ClusterGroup | undefined, version: string | undefined) {
  const { name, labels } = cluster.metadata;
  const displayName = isWithin(version, VERSIONS.withoutDisplayNameTargets) ? undefined : labels?.[LABEL.displayName];
  const criteria: boolean[] = [];
  if (target.clusterName) criteria.push([name, displayName].includes(target.clusterName));
  if (target.clusterGroup) criteria.push(target.clusterGroup === group?.metadata.name);
  if (target.clusterGroupSelector) criteria.push(selects(target.clusterGroupSelector, group?.metadata.labels));
  if (target.clusterSelector) criteria.push(selects(target.clusterSelector, labels));
  return criteria.length > 0 && !criteria.includes(false);
}

/** Fleet's rule, from `Targets` in its `internal/cmd/controller/target` package. */
export function targeting(fleet: Fleet, bundle: Bundle, cluster: Cluster, groups = fleet.groupsOf(cluster)): Targeting {
  const targets = bundle.spec?.targets ?? [];
  const restrictions = bundle.spec?.targetRestrictions ?? [];
  // Fleet stops at a selector that it cannot parse, and leaves every deployment as it is.
  const parses = (target: Target) => isValid(target.clusterSelector) && isValid(target.clusterGroupSelector);
  if (![...targets, ...restrictions].every(parses)) return "targeted";
  if (!reachesWorkspace(fleet, bundle, cluster.metadata.namespace ?? "")) return "unmapped";

  const memberships: (ClusterGroup | undefined)[] = groups.length ? groups : [undefined];
  const allowed = memberships.filter(
    (group) => !restrictions.length || restrictions.some((target) => matches(target, cluster, group, fleet.version)),
  );
  const matchingIn = (candidates: typeof memberships) => (target: Target) =>
    candidates.some((group) => matches(target, cluster, group, fleet.version));

  if (isWithin(fleet.version, VERSIONS.whereCustomizationsSelect)) {
    if (!targets.some(matchingIn(allowed))) return "unmatched";
    return targets.find(matchingIn(memberships))?.doNotDeploy ? "do-not-deploy" : "targeted";
  }
  const customizationCount = restrictions.length ? Math.max(0, targets.length - restrictions.length) : 0;
  const chosen = targets.slice(customizationCount).find(matchingIn(allowed));
  if (!chosen) return "unmatched";
  const customizations = targets.slice(0, customizationCount).filter(matchingIn(memberships));
  const applied = bundle.spec?.targetCustomizationMode === "AllMatches" ? customizations : customizations.slice(0, 1);
  return [chosen, ...applied].some((target) => target.doNotDeploy) ? "do-not-deploy" : "targeted";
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
