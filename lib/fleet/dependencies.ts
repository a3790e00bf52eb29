import type { Fleet } from "./fleet";
import { hasNews } from "./progress";
import { selectorText, selects } from "./selector";
import { conditionOf, fleetStateOf } from "./state";
import { type BundleDeployment, type Dependency, LABEL } from "./types";
import { isWithin, VERSIONS } from "./version";

/** `dependsOn`, as in `checkDependency` of Fleet's `internal/cmd/agent/deployer/deployer.go`. */

export function isNamedBy({ name, selector }: Dependency, dependant: BundleDeployment, other: BundleDeployment) {
  const { labels } = other.metadata;
  const hasName =
    labels?.[LABEL.bundleName] === name &&
    labels?.[LABEL.bundleNamespace] === dependant.metadata.labels?.[LABEL.bundleNamespace];
  return name ? hasName && (!selector || selects(selector, labels)) : selects(selector, labels);
}

const namedBy = (beside: readonly BundleDeployment[], dependant: BundleDeployment, dependency: Dependency) =>
  beside.filter((other) => other.metadata.name !== dependant.metadata.name && isNamedBy(dependency, dependant, other));

/** Also those of its dependencies. `changed` take the place of the cluster's deployments of their names. */
export function allDependenciesOf(
  fleet: Fleet,
  deployment: BundleDeployment,
  changed: BundleDeployment[] = [],
): BundleDeployment[] {
  if (!deployment.spec?.dependsOn?.length) return [];
  const all = [...fleet.deploymentsOn(fleet.clusterIdOf(deployment)), ...changed];
  const beside = [...new Map(all.map((other) => [other.metadata.name, other])).values()];
  const found = new Map([[deployment.metadata.name, deployment]]);
  for (const dependant of found.values()) {
    const direct = (dependant.spec?.dependsOn ?? []).flatMap((dependency) => namedBy(beside, dependant, dependency));
    for (const other of direct) if (!found.has(other.metadata.name)) found.set(other.metadata.name, other);
  }
  return [...found.values()].slice(1);
}

/**
 * The names of those that keep the agent from deploying it now. With `countsLagging`, also of those from the same GitRepo
 * that Fleet has not yet brought to the same commit.
 */
export function awaitedDependencies(fleet: Fleet, deployment: BundleDeployment, countsLagging: boolean): string[] {
  const shares = (other: BundleDeployment, label: string) =>
    other.metadata.labels?.[label] === deployment.metadata.labels?.[label];
  const isAwaited = (other: BundleDeployment) =>
    hasNews(other) ||
    !other.status?.ready ||
    (countsLagging && shares(other, LABEL.repo) && !shares(other, LABEL.commit));
  return (deployment.spec?.dependsOn ?? [])
    .filter(({ name, selector }) => name || selector)
    .flatMap((dependency) => {
      const named = namedBy(fleet.deploymentsOn(fleet.clusterIdOf(deployment)), deployment, dependency);
      if (!named.length) return dependency.name ?? `a bundle with ${selectorText(dependency.selector)}`;
      // The agent may then go ahead of it, so the gate does not wait either.
      const acceptsUnready = dependency.acceptedStates?.some((state) => state !== "Ready" && state !== "Modified");
      return acceptsUnready ? [] : named.filter(isAwaited).map(({ metadata }) => metadata.name);
    });
}

/** Each entry of `dependsOn` that the agent finds unmet. `unready` is empty where it names no deployment of the cluster. */
export function unmetDependencies(fleet: Fleet, deployment: BundleDeployment) {
  const isAccepted = ({ acceptedStates }: Dependency, other: BundleDeployment) =>
    isWithin(fleet.version, VERSIONS.dependingOnReadyCondition)
      ? conditionOf(other, "Ready")?.status === "True"
      : (acceptedStates?.length ? acceptedStates : ["Ready"]).includes(fleetStateOf(other));
  return (deployment.spec?.dependsOn ?? [])
    .filter(({ name, selector }) => name || selector)
    .flatMap((dependency) => {
      // The agent does not leave out the dependant, so a selector that matches it makes it wait for itself.
      const named = fleet
        .deploymentsOn(fleet.clusterIdOf(deployment))
        .filter((other) => isNamedBy(dependency, deployment, other));
      const unready = named.filter((other) => !isAccepted(dependency, other));
      return named.length && !unready.length ? [] : { dependency, unready };
    });
}
