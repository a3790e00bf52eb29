import { groupBy } from "@/lib/base/collections";
import { isAgentWorkload } from "@/lib/fleet/agent";
import { isReleaseSecret, newestRevisions, type Releases, summarize } from "@/lib/helm/release";
import type { Inventory } from "@/lib/kube/inventory";
import type { Address, Kind, KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey, refKey } from "@/lib/kube/object-keys";

const KINDS_READ_WHOLE = new Set(
  [
    ["", "Pod", "ReplicationController", "Service", "PersistentVolume", "PersistentVolumeClaim"],
    ["apps", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"],
    ["batch", "Job", "CronJob"],
    ["autoscaling", "HorizontalPodAutoscaler"],
    ["networking.k8s.io", "Ingress", "NetworkPolicy"],
    // OpenShift's Route is left out, because it can hold a private key.
    ["gateway.networking.k8s.io", "Gateway", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"],
    ["traefik.io", "IngressRoute", "IngressRouteTCP", "IngressRouteUDP"],
    ["traefik.containo.us", "IngressRoute", "IngressRouteTCP", "IngressRouteUDP"],
    ["networking.istio.io", "VirtualService"],
    ["projectcontour.io", "HTTPProxy"],
    ["storage.k8s.io", "StorageClass"],
    ["rbac.authorization.k8s.io", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"],
    ["admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"],
    ["apiregistration.k8s.io", "APIService"],
    ["apiextensions.k8s.io", "CustomResourceDefinition"],
    ["longhorn.io", "Volume", "Setting"],
    ["cert-manager.io", "Certificate"],
    ["snapshot.storage.k8s.io", "VolumeSnapshotClass"],
    ["velero.io", "BackupStorageLocation"],
    // For snapshots.
    ["holdfast.internal", "Attempt"],
  ].flatMap(([group, ...kinds]) => kinds.map((kind) => `${group}/${kind}`)),
);

/** Of every other kind, the planner reads only names, labels and owners. */
export const plannerReadsBody = (type: Kind) => KINDS_READ_WHOLE.has(kindKey(type));

/** What decides whether a release is about to go: cheap enough to watch on every cluster. */
export interface Installed extends Releases {
  agents: KubeObject[];
}

/** One cluster's objects, with the look-ups that a cascade needs. */
export class ClusterIndex {
  readonly objects: KubeObject[];
  readonly installed: Installed;
  private readonly byKey: Map<string, KubeObject>;
  private readonly byUid: Map<string | undefined, KubeObject>;
  private readonly byKind: Map<string, KubeObject[]>;
  private byNamespace?: Map<string, KubeObject[]>;
  private readonly byOwner = new Map<string, KubeObject[]>();

  constructor(readonly inventory: Inventory) {
    this.byKey = new Map(inventory.objects.map((object) => [objectKey(object), object]));
    this.objects = [...this.byKey.values()];
    this.byUid = new Map(this.objects.map((object) => [object.metadata.uid, object]));
    this.byKind = groupBy(this.objects, kindKey);
    for (const object of this.objects) {
      for (const { uid } of object.metadata.ownerReferences ?? []) {
        const dependants = this.byOwner.get(uid);
        if (dependants) dependants.push(object);
        else this.byOwner.set(uid, [object]);
      }
    }
    const releases = newestRevisions(this.objects.filter(isReleaseSecret).map(summarize));
    this.installed = { ...releases, agents: this.objects.filter(isAgentWorkload) };
  }

  all<T extends KubeObject>(type: Kind & { shape?: T }) {
    return (this.byKind.get(kindKey(type)) ?? []) as T[];
  }

  find<T extends KubeObject>(type: Kind & { shape?: T }, { namespace, name }: Partial<Address>) {
    return name === undefined ? undefined : (this.byKey.get(refKey({ ...type, namespace, name })) as T | undefined);
  }

  inNamespace(namespace = ""): KubeObject[] {
    this.byNamespace ??= groupBy(this.objects, ({ metadata }) => metadata.namespace ?? "");
    return this.byNamespace.get(namespace) ?? [];
  }

  withUid(uid: string) {
    return this.byUid.get(uid);
  }

  dependantsOf({ metadata }: KubeObject) {
    return this.byOwner.get(metadata.uid ?? "") ?? [];
  }

  /** Whether an object of this kind that is not here is known not to exist. */
  isComplete(type: Kind) {
    const { exhaustive, isFromManifests } = this.inventory;
    return exhaustive || (!isFromManifests && this.all(type).some((object) => !isReleaseSecret(object)));
  }
}
