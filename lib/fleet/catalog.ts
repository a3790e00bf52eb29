import { groupBy } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { idOf, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { selects } from "./selector";
import { CLUSTER_GROUPS, CLUSTERS, type Cluster, type ClusterGroup } from "./types";

/** The same string each time, which a Map then need not hash again. */
export const lastingIdOf = oncePer(idOf);

/** Look-ups among the objects other than deployments, which change far less often. */
export class Catalog {
  readonly clusterByNamespace: Map<string | undefined, Cluster>;
  private readonly byKind: Map<string, KubeObject[]>;
  private readonly byType = new Map<string, KubeObject[]>();
  private readonly byId = new Map<string, Map<string, KubeObject>>();

  readonly groupsOf = oncePer(({ metadata: { namespace, labels } }: Cluster): ClusterGroup[] =>
    this.all(CLUSTER_GROUPS).filter(
      (group) => group.metadata.namespace === namespace && selects(group.spec?.selector, labels),
    ),
  );

  constructor(objects: KubeObject[]) {
    this.byKind = groupBy(objects, (object) => object.kind);
    this.clusterByNamespace = new Map(this.all(CLUSTERS).map((cluster) => [cluster.status?.namespace, cluster]));
  }

  all<T extends KubeObject>(type: Resource<T>): readonly T[] {
    const objects =
      this.byType.get(type.kind) ?? (this.byKind.get(type.kind) ?? []).filter((object) => isA(object, type));
    this.byType.set(type.kind, objects);
    return objects as T[];
  }

  find<T extends KubeObject>(type: Resource<T>, id: string): T | undefined {
    const index = this.byId.get(type.kind) ?? new Map(this.all(type).map((object) => [lastingIdOf(object), object]));
    this.byId.set(type.kind, index);
    return index.get(id) as T | undefined;
  }
}
