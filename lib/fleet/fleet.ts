import { groupBy, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { addressText, idOf, isA, type KubeObject, type Labels, type Resource } from "@/lib/kube/object";
import { DEPLOYMENTS, REPLICA_SETS } from "@/lib/kube/resources";
import { Catalog, lastingIdOf } from "./catalog";
import { ChangeHistory } from "./change-history";
import { bundleIdOf, DeploymentIndex, type Deployments } from "./deployment-index";
import { BUNDLE_DEPLOYMENTS, BUNDLES, type BundleDeployment, CLUSTERS, type Cluster, LABEL } from "./types";
import { lastUpgrade, type VersionUpgrade, workloadVersion } from "./version";

export const CONTROLLER_NAME = "fleet-controller";
export const LOCAL_CLUSTER = "fleet-local/local";

const NONE: Deployments = [];

const catalogOf = oncePer((objects: KubeObject[]) => new Catalog(objects));
const byName = oncePer((deployments: Deployments) => new Map(deployments.map((one) => [one.metadata.name, one])));
const byLabelledCluster = oncePer((deployments: Deployments) => groupBy(deployments, labelledClusterId));

/** The management cluster's objects at one moment, with the look-ups that Fleet itself makes among them. */
export class Fleet {
  readonly version: string | undefined;
  readonly upgrade: VersionUpgrade | undefined;
  readonly deployments: DeploymentIndex;
  /** All but the deployments. */
  readonly others: KubeObject[];
  private everything?: KubeObject[];
  private sortedClusterIds?: string[];
  private allDeployments?: Deployments;
  private readonly catalog: Catalog;
  private readonly deploymentsByCluster = new Map<string, Deployments>();

  /** The deployments are among `objects`, or else in `deployments`. */
  constructor(
    objects: KubeObject[],
    readonly journal = new ChangeHistory(),
    deployments?: DeploymentIndex,
  ) {
    this.deployments = deployments ?? DeploymentIndex.of(objects.filter((one) => isA(one, BUNDLE_DEPLOYMENTS)));
    this.others = deployments ? objects : objects.filter((one) => !isA(one, BUNDLE_DEPLOYMENTS));
    this.everything = deployments ? undefined : objects;
    this.catalog = catalogOf(this.others);
    for (const [namespace, group] of this.deployments.byNamespace) {
      const cluster = this.catalog.clusterByNamespace.get(namespace || undefined);
      for (const [id, own] of cluster ? [[lastingIdOf(cluster), group] as const] : byLabelledCluster(group))
        this.deploymentsByCluster.set(id, this.deploymentsByCluster.get(id)?.concat(own) ?? own);
    }

    const controller = this.all(DEPLOYMENTS).find(({ metadata }) => metadata.name === CONTROLLER_NAME);
    this.version = workloadVersion(controller);
    const replicaSets = this.all(REPLICA_SETS).filter(({ metadata }) =>
      metadata.ownerReferences?.some((owner) => owner.name === CONTROLLER_NAME),
    );
    const seen = controller && journal.earlier(DEPLOYMENTS, idOf(controller))[0];
    const from = workloadVersion(seen?.object);
    this.upgrade =
      seen && from && this.version
        ? { from, to: this.version, at: seen.until }
        : lastUpgrade(replicaSets, this.version);
  }

  get objects(): KubeObject[] {
    this.everything ??= this.others.concat(this.all(BUNDLE_DEPLOYMENTS));
    return this.everything;
  }

  all<T extends KubeObject>(type: Resource<T>): readonly T[] {
    if (type.kind !== BUNDLE_DEPLOYMENTS.kind) return this.catalog.all(type);
    this.allDeployments ??= this.everything?.filter((one) => isA(one, BUNDLE_DEPLOYMENTS)) ?? this.deployments.all();
    return this.allDeployments as T[];
  }

  find<T extends KubeObject>(type: Resource<T>, id: string): T | undefined {
    if (type.kind !== BUNDLE_DEPLOYMENTS.kind) return this.catalog.find(type, id);
    const slash = id.indexOf("/");
    const group = this.deployments.byNamespace.get(id.slice(0, Math.max(0, slash))) ?? NONE;
    return byName(group).get(id.slice(slash + 1)) as T | undefined;
  }

  without(removed: ReadonlySet<KubeObject>) {
    return new Fleet(
      this.objects.filter((object) => !removed.has(object)),
      this.journal,
    );
  }

  /** Old versions put no cluster label on a deployment, so its namespace comes first. */
  clusterOf(deployment: BundleDeployment): Cluster | undefined {
    return this.catalog.clusterByNamespace.get(deployment.metadata.namespace);
  }

  /** Also for a deployment whose Cluster is gone. */
  clusterIdOf(deployment: BundleDeployment): string {
    const cluster = this.clusterOf(deployment);
    return cluster ? lastingIdOf(cluster) : labelledClusterId(deployment);
  }

  /** Every cluster that exists or still has deployments. */
  clusterIds(): string[] {
    this.sortedClusterIds ??= unique([
      ...this.all(CLUSTERS).map(lastingIdOf),
      ...this.deploymentsByCluster.keys(),
    ]).sort();
    return this.sortedClusterIds;
  }

  deploymentsOn(clusterId: string) {
    return this.deploymentsByCluster.get(clusterId) ?? NONE;
  }

  deploymentsOf(bundleId: string) {
    return this.deployments.byBundle.get(bundleId) ?? NONE;
  }

  bundleOf(deployment: BundleDeployment) {
    return this.find(BUNDLES, bundleIdOf(deployment));
  }

  groupsOf(cluster: Cluster) {
    return this.catalog.groupsOf(cluster);
  }
}

function labelledClusterId({ metadata: { labels, namespace } }: BundleDeployment) {
  return addressText({
    namespace: labels?.[LABEL.clusterNamespace] ?? labels?.[LABEL.bundleNamespace],
    name: labels?.[LABEL.cluster] ?? namespace ?? "",
  });
}

export { bundleIdOf };

/** The id of the GitRepo or HelmOp that a deployment's label names. */
export const sourceIdOf = ({ metadata: { labels } }: BundleDeployment, label: string) =>
  addressText({ namespace: labels?.[LABEL.bundleNamespace], name: labels?.[label] ?? "" });

/** "GitRepo infra" or "HelmOp redis", from the labels of a Bundle or its deployment. */
export const sourceText = (labels: Labels = {}) =>
  (labels[LABEL.repo] && `GitRepo ${labels[LABEL.repo]}`) || (labels[LABEL.helmOp] && `HelmOp ${labels[LABEL.helmOp]}`);
