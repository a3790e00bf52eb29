import { groupOf, type KubeObject, resource } from "@/lib/kube/object";
import { CRDS, DEPLOYMENTS, NAMESPACES, type Volume } from "@/lib/kube/resources";
import type { ObjectOutcomes } from "./object-outcomes";
import { LONGHORN_DRIVER } from "./storage";
import type { BackupOffer } from "./types";
import { mountersOf } from "./workloads";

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

/** Such a store may have its own data on the very volumes that go. */
function isInCluster(outcomes: ObjectOutcomes, { spec }: StorageLocation) {
  if (!spec?.config?.s3Url) return false;
  const host = URL.canParse(spec.config.s3Url) ? new URL(spec.config.s3Url).hostname : "";
  const [, namespace, more] = host.split(".");
  return !namespace || more === "svc" || (!more && Boolean(outcomes.index.find(NAMESPACES, { name: namespace })));
}

/** Velero's node agent copies the files of a volume out of the cluster, from a pod that mounts it. */
function veleroFor(outcomes: ObjectOutcomes, claim: KubeObject): BackupOffer | undefined {
  const { index } = outcomes;
  const runsIn = (namespace: string | undefined) =>
    index.find({ ...DEPLOYMENTS, kind: "DaemonSet" }, { namespace, name: "node-agent" });
  const found = index
    .all(STORAGE_LOCATIONS)
    .filter(({ spec, status }) => status?.phase === "Available" && spec?.accessMode !== "ReadOnly")
    .filter((it) => runsIn(it.metadata.namespace) && !isInCluster(outcomes, it))
    .sort((a, b) => Number(Boolean(b.spec?.default)) - Number(Boolean(a.spec?.default)))[0];
  const { namespace, name = "" } = found?.metadata ?? {};
  return found && mountersOf(index, claim).length ? { by: "velero", namespace, name } : undefined;
}

export const backupFor = (outcomes: ObjectOutcomes, claim: KubeObject, volume: Volume) =>
  snapshotFor(outcomes, claim, volume) ?? veleroFor(outcomes, claim);
