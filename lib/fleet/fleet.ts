import { groupBy } from "@/lib/collections";
import { addressText, idOf, isA, type KubeObject, type Labels, type Resource } from "@/lib/kube/object";
import { DEPLOYMENTS, REPLICA_SETS } from "@/lib/kube/resources";
import { Journal } from "./journal";
import { selects } from "./selector";
import {
  BUNDLE_DEPLOYMENTS,
  BUNDLES,
  type BundleDeployment,
  CLUSTER_GROUPS,
  CLUSTERS,
  type Cluster,
  LABEL,
} from "./types";
import { lastUpgrade, type Upgrade, workloadVersion } from "./version";

export const CONTROLLER_NAME = "fleet-controller";
export const LOCAL_CLUSTER = "fleet-local/local";

/** The management cluster's objects at one moment, with the look-ups that Fleet itself makes among them. */
export class Fleet {
  readonly version: string | undefined;
  readonly upgrade: Upgrade | undefined;
  private readonly byKind: Map<string, KubeObject[]>;
  private readonly byType = new Map<string, KubeObject[]>();
  private readonly byId = new Map<string, Map<string, KubeObject>>();
  private readonly clusterByNamespace: Map<string | undefined, Cluster>;
  private readonly deploymentsByCluster: Map<string, BundleDeployment[]>;
  private readonly deploymentsByBundle: Map<string, BundleDeployment[]>;

  constructor(
    readonly objects: KubeObject[],
    readonly journal = new Journal(),
  ) {
    this.byKind = groupBy(objects, (object) => object.kind);
    this.clusterByNamespace = new Map(this.all(CLUSTERS).map((cluster) => [cluster.status?.namespace, cluster]));
    this.deploymentsByCluster = groupBy(this.all(BUNDLE_DEPLOYMENTS), (deployment) => this.clusterIdOf(deployment));
    this.deploymentsByBundle = groupBy(this.all(BUNDLE_DEPLOYMENTS), bundleIdOf);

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

  all<T extends KubeObject>(type: Resource<T>): readonly T[] {
    const objects =
      this.byType.get(type.kind) ?? (this.byKind.get(type.kind) ?? []).filter((object) => isA(object, type));
    this.byType.set(type.kind, objects);
    return objects as T[];
  }

  find<T extends KubeObject>(type: Resource<T>, id: string): T | undefined {
    const index = this.byId.get(type.kind) ?? new Map(this.all(type).map((object) => [idOf(object), object]));
    this.byId.set(type.kind, index);
    return index.get(id) as T | undefined;
  }

  without(removed: ReadonlySet<KubeObject>) {
    return new Fleet(
      this.objects.filter((object) => !removed.has(object)),
      this.journal,
    );
  }

  /** Old versions put no cluster label on a deployment, so its namespace comes first. */
  clusterOf(deployment: BundleDeployment): Cluster | undefined {
    return this.clusterByNamespace.get(deployment.metadata.namespace);
  }

  /** Also for a deployment whose Cluster is gone. */
  clusterIdOf(deployment: BundleDeployment): string {
    const cluster = this.clusterOf(deployment);
    if (cluster) return idOf(cluster);
    const { labels, namespace } = deployment.metadata;
    return addressText({
      namespace: labels?.[LABEL.clusterNamespace] ?? labels?.[LABEL.bundleNamespace],
      name: labels?.[LABEL.cluster] ?? namespace ?? "",
    });
  }

  /** Every cluster that exists or still has deployments. */
  clusterIds(): string[] {
    return [...new Set([...this.all(CLUSTERS).map(idOf), ...this.deploymentsByCluster.keys()])].sort();
  }

  deploymentsOn(clusterId: string) {
    return this.deploymentsByCluster.get(clusterId) ?? [];
  }

  deploymentsOf(bundleId: string) {
    return this.deploymentsByBundle.get(bundleId) ?? [];
  }

  bundleOf(deployment: BundleDeployment) {
    return this.find(BUNDLES, bundleIdOf(deployment));
  }

  groupsOf(cluster: Cluster) {
    const { namespace, labels } = cluster.metadata;
    return this.all(CLUSTER_GROUPS).filter(
      (group) => group.metadata.namespace === namespace && selects(group.spec?.selector, labels),
    );
  }
}

export const bundleIdOf = ({ metadata }: BundleDeployment) =>
  addressText({
    namespace: metadata.labels?.[LABEL.bundleNamespace],
    name: metadata.labels?.[LABEL.bundleName] ?? metadata.name,
  });

/** The id of the GitRepo or HelmOp that a deployment's label names. */
export const sourceIdOf = ({ metadata: { labels } }: BundleDeployment, label: string) =>
  addressText({ namespace: labels?.[LABEL.bundleNamespace], name: labels?.[label] ?? "" });

/** "GitRepo infra" or "HelmOp redis", from the labels of a Bundle or its deployment. */
export const sourceText = (labels: Labels = {}) =>
  (labels[LABEL.repo] && `GitRepo ${labels[LABEL.repo]}`) || (labels[LABEL.helmOp] && `HelmOp ${labels[LABEL.helmOp]}`);
