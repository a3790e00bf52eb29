import { oncePer } from "@/lib/base/memo";
import { groupOf, type KubeObject, resource } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CRDS, DEPLOYMENTS, NAMESPACES, SERVICES, type Volume, type Workload } from "@/lib/kube/resources";
import type { ClusterIndex } from "./cluster-index";
import type { ObjectOutcomes } from "./object-outcomes";
import { LONGHORN_DRIVER, LONGHORN_VOLUMES } from "./storage";
import type { BackupOffer, PlannedObject } from "./types";
import { activeWorkloads } from "./workloads";

/** Where `Retain` does not help: whether the cluster has a way to copy a volume first, whose copy outlives the deletion. */

interface SnapshotClass extends KubeObject {
  driver?: string;
  deletionPolicy?: string;
  parameters?: Record<string, string>;
}

interface StorageLocation extends KubeObject {
  spec?: { default?: boolean; accessMode?: string; config?: { s3Url?: string } };
  status?: { phase?: string };
}

interface Entrance extends KubeObject {
  spec?: { clusterIP?: string; rules?: { host?: string }[] };
  status?: { loadBalancer?: { ingress?: { ip?: string; hostname?: string }[] } };
}

const INGRESSES = resource<Entrance>("networking.k8s.io/v1", "Ingress", "ingresses");
const SNAPSHOT_API = "snapshot.storage.k8s.io/v1";
const SNAPSHOT_CLASSES = resource<SnapshotClass>(SNAPSHOT_API, "VolumeSnapshotClass", "volumesnapshotclasses");
const STORAGE_LOCATIONS = resource<StorageLocation>("velero.io/v1", "BackupStorageLocation", "backupstoragelocations");

/**
 * A snapshot of Ceph is in Ceph. One of Longhorn is in the volume, unless its type is `bak` or none, which makes a remote
 * backup: `CreateSnapshot` in csi/controller_server.go of longhorn/longhorn-manager.
 */
function isStoredApart({ driver = "", parameters }: SnapshotClass) {
  if (driver === LONGHORN_DRIVER) return ["", "bak"].includes(parameters?.type ?? "");
  return !driver.endsWith("csi.ceph.com");
}

/**
 * Longhorn deletes a remote backup with its record, unless its uninstaller has first cleared the backup target:
 * controller/backup_controller.go and uninstall_controller.go. The uninstaller runs before anything else, so what it
 * deletes follows from no other object.
 */
function losesLonghornBackups(outcomes: ObjectOutcomes, planned: PlannedObject[]) {
  const { index } = outcomes;
  const isUninstalled = planned.some(
    (it) => kindKey(it) === kindKey(LONGHORN_VOLUMES) && it.outcome === "destroyed" && !it.because,
  );
  const holders = [
    ...["backups", "backupvolumes"].map((plural) => index.find(CRDS, { name: `${plural}.longhorn.io` })),
    index.find(NAMESPACES, { name: index.all(LONGHORN_VOLUMES)[0]?.metadata.namespace }),
  ];
  return !isUninstalled && holders.some((holder) => outcomes.goes(holder));
}

function snapshotFor(outcomes: ObjectOutcomes, claim: KubeObject, volume: Volume): BackupOffer | undefined {
  const { index } = outcomes;
  const losesRecord = index.all(CRDS).some((crd) => crd.spec?.group === groupOf(SNAPSHOT_API) && outcomes.goes(crd));
  const losesNamespace = outcomes.goes(index.find(NAMESPACES, { name: claim.metadata.namespace }));
  const found = index
    .all(SNAPSHOT_CLASSES)
    .filter((it) => it.driver && it.driver === volume.spec?.csi?.driver && isStoredApart(it))
    .filter(({ deletionPolicy }) => !losesRecord && (deletionPolicy === "Retain" || !losesNamespace))
    .sort((a, b) => Number(b.deletionPolicy === "Retain") - Number(a.deletionPolicy === "Retain"))[0];
  return found && { by: "snapshot", name: found.metadata.name };
}

/** The names and addresses, apart from those of the cluster's DNS, that lead into it. */
const hostsOf = oncePer((index: ClusterIndex) => {
  const entrances = [...index.all(SERVICES), ...index.all(INGRESSES)] as Entrance[];
  return new Set(
    entrances.flatMap(({ spec, status }) => [
      spec?.clusterIP,
      ...(spec?.rules ?? []).map(({ host }) => host),
      ...(status?.loadBalancer?.ingress ?? []).flatMap(({ ip, hostname }) => [ip, hostname]),
    ]),
  );
});

/** Such a store may have its own data on the very volumes that go. */
function isInCluster(index: ClusterIndex, { spec }: StorageLocation) {
  if (!spec?.config?.s3Url) return false;
  const host = URL.canParse(spec.config.s3Url) ? new URL(spec.config.s3Url).hostname : "";
  const [, ...domain] = host.split(".");
  if (!domain.length || domain.includes("svc") || hostsOf(index).has(host)) return true;
  return domain.length <= 2 && Boolean(index.find(NAMESPACES, { name: domain.at(-1) }));
}

const neededByRunningPods = oncePer(
  (index: ClusterIndex) =>
    new Set(
      activeWorkloads(index)
        .filter(({ workload }) => workload.kind === "Pod" && (workload as Workload).status?.phase === "Running")
        .flatMap(({ needs }) => needs),
    ),
);

/**
 * Velero's node agent copies the files of a volume out of the cluster, from a running pod that mounts it. It passes over
 * block devices and host paths: `BackupPodVolumes` in pkg/podvolume/backupper.go of vmware-tanzu/velero.
 */
function veleroFor(index: ClusterIndex, claim: KubeObject, volume: Volume): BackupOffer | undefined {
  const { volumeMode, hostPath } = (volume.spec ?? {}) as { volumeMode?: string; hostPath?: object };
  if (volumeMode === "Block" || hostPath) return undefined;
  const runsIn = (namespace: string | undefined) =>
    index.find({ ...DEPLOYMENTS, kind: "DaemonSet" }, { namespace, name: "node-agent" });
  const found = index
    .all(STORAGE_LOCATIONS)
    .filter(({ spec, status }) => status?.phase === "Available" && spec?.accessMode !== "ReadOnly")
    .filter((it) => runsIn(it.metadata.namespace) && !isInCluster(index, it))
    .sort((a, b) => Number(Boolean(b.spec?.default)) - Number(Boolean(a.spec?.default)))[0];
  const { namespace, name = "" } = found?.metadata ?? {};
  return found && neededByRunningPods(index).has(claim) ? { by: "velero", namespace, name } : undefined;
}

export function backupsIn(outcomes: ObjectOutcomes, planned: PlannedObject[]) {
  const spoilsLonghorn = losesLonghornBackups(outcomes, planned);
  return (claim: KubeObject, volume: Volume) => {
    const isSpoilt = spoilsLonghorn && volume.spec?.csi?.driver === LONGHORN_DRIVER;
    return (isSpoilt ? undefined : snapshotFor(outcomes, claim, volume)) ?? veleroFor(outcomes.index, claim, volume);
  };
}
