import { groupBy } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";
import { type BundleDeployment, LABEL } from "./types";

export type Deployments = BundleDeployment[];
type DeploymentGroups = ReadonlyMap<string, Deployments>;

export interface Replacement {
  before?: BundleDeployment;
  after?: BundleDeployment;
}

export const bundleIdOf = ({ metadata }: BundleDeployment) =>
  addressText({
    namespace: metadata.labels?.[LABEL.bundleNamespace],
    name: metadata.labels?.[LABEL.bundleName] ?? metadata.name,
  });

const namespaceOf = ({ metadata }: BundleDeployment) => metadata.namespace ?? "";

function replaced(
  groups: DeploymentGroups,
  keyOf: (deployment: BundleDeployment) => string,
  replacements: Replacement[],
) {
  const copies = new Map<string, BundleDeployment[]>();
  const groupOfDeployments = (deployment: BundleDeployment) => {
    const key = keyOf(deployment);
    const group = copies.get(key) ?? [...(groups.get(key) ?? [])];
    copies.set(key, group);
    return group;
  };
  for (const { before, after } of replacements) {
    const keepsPlace = before && after && keyOf(before) === keyOf(after);
    if (before)
      groupOfDeployments(before).splice(groupOfDeployments(before).indexOf(before), 1, ...(keepsPlace ? [after] : []));
    if (after && !keepsPlace) groupOfDeployments(after).push(after);
  }
  return new Map([...groups, ...copies].filter(([key, group]) => (copies.get(key) ?? group).length));
}

/**
 * Deployments by namespace and by bundle. An array that no change touches is the same array in the next index,
 * so whatever was worked out from it still holds. That is why a change costs the size of a cluster, not of the fleet.
 */
export class DeploymentIndex {
  private constructor(
    readonly byNamespace: DeploymentGroups,
    private bundles?: DeploymentGroups,
  ) {}

  static of(deployments: Iterable<BundleDeployment>) {
    return new DeploymentIndex(groupBy(deployments, namespaceOf), groupBy(deployments, bundleIdOf));
  }

  get byBundle() {
    this.bundles ??= groupBy(this.all(), bundleIdOf);
    return this.bundles;
  }

  all() {
    const all: BundleDeployment[] = [];
    // A loop, since `flat` takes ten times as long.
    for (const group of this.byNamespace.values()) for (const deployment of group) all.push(deployment);
    return all;
  }

  /** Each `before` must be in the index, once the earlier replacements are made. */
  with(replacements: Replacement[]) {
    if (!replacements.length) return this;
    return new DeploymentIndex(
      replaced(this.byNamespace, namespaceOf, replacements),
      replaced(this.byBundle, bundleIdOf, replacements),
    );
  }

  within(namespaces: ReadonlySet<string | undefined>) {
    return new DeploymentIndex(new Map([...this.byNamespace].filter(([namespace]) => namespaces.has(namespace))));
  }
}
