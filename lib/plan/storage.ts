import { isA, isTerminating, type KubeObject, resource } from "@/lib/kube/object";
import { bytesOf } from "@/lib/kube/quantity";
import { CLAIMS, type Claim, VOLUMES, type Volume } from "@/lib/kube/resources";
import type { ClusterIndex } from "./cluster-index";
import { reclaimPolicyOf } from "./retained-volumes";
import type { Storage } from "./types";

export const LONGHORN_DRIVER = "driver.longhorn.io";

interface LonghornVolume extends KubeObject {
  spec?: { size?: string };
  status?: { actualSize?: number; lastBackupAt?: string };
}

export const LONGHORN_VOLUMES = resource<LonghornVolume>("longhorn.io/v1beta2", "Volume", "volumes");
export const CSI_DRIVERS = resource("storage.k8s.io/v1", "CSIDriver", "csidrivers");
export const STORAGE_CLASSES = resource<KubeObject & { provisioner?: string; allowVolumeExpansion?: boolean }>(
  "storage.k8s.io/v1",
  "StorageClass",
  "storageclasses",
);

export const volumeOfClaim = (index: ClusterIndex, claim: Claim) =>
  index.find(VOLUMES, { name: claim.spec?.volumeName });

/** A released volume still names its old claim, and a new claim may have taken that name. */
export function claimOfVolume(index: ClusterIndex, volume: Volume) {
  const claim = index.find(CLAIMS, volume.spec?.claimRef ?? {});
  return claim?.spec?.volumeName === volume.metadata.name ? claim : undefined;
}

export const volumesOfDriver = (index: ClusterIndex, driver: string) =>
  index.all(VOLUMES).filter((volume) => volume.spec?.csi?.driver === driver);

export const volumesBackedBy = (index: ClusterIndex, { metadata }: LonghornVolume) =>
  volumesOfDriver(index, LONGHORN_DRIVER).filter(({ spec }) => spec?.csi?.volumeHandle === metadata.name);

export const isRetained = (volume: Volume | undefined) => volume !== undefined && reclaimPolicyOf(volume) === "Retain";

const isScratch = ({ metadata }: Claim) => metadata.ownerReferences?.some((owner) => owner.kind === "Pod");

/** Whether it has a volume, and is meant to outlive its pods. */
export const isBoundClaim = (claim: Claim) =>
  Boolean(claim.spec?.volumeName) && !isScratch(claim) && !isTerminating(claim);

/** Whether stored data goes when this object does. A volume that could not be read counts as reclaimed. */
export function losesData(index: ClusterIndex, object: KubeObject): boolean {
  if (isA(object, LONGHORN_VOLUMES)) return true;
  if (isA(object, VOLUMES)) return !isRetained(object);
  if (!isA(object, CLAIMS)) return false;
  const neverBound = object.status?.phase === "Pending" && !object.spec?.volumeName;
  return !neverBound && !isScratch(object) && !isRetained(volumeOfClaim(index, object));
}

function longhornStorage(volume: LonghornVolume | undefined): Storage {
  return { usedBytes: volume?.status?.actualSize, lastBackupAt: volume?.status?.lastBackupAt };
}

function volumeStorage(index: ClusterIndex, { spec, metadata }: Volume): Storage {
  const handle = spec?.csi?.driver === LONGHORN_DRIVER ? spec.csi.volumeHandle : undefined;
  const backing = index.all(LONGHORN_VOLUMES).find((candidate) => candidate.metadata.name === handle);
  return { volume: metadata.name, bytes: bytesOf(spec?.capacity?.storage), ...longhornStorage(backing) };
}

export function storageOf(index: ClusterIndex, object: KubeObject): Storage | undefined {
  if (isA(object, VOLUMES)) return volumeStorage(index, object);
  if (isA(object, LONGHORN_VOLUMES)) {
    const [volume] = volumesBackedBy(index, object);
    return volume ? volumeStorage(index, volume) : { bytes: bytesOf(object.spec?.size), ...longhornStorage(object) };
  }
  if (!isA(object, CLAIMS)) return undefined;
  const volume = volumeOfClaim(index, object);
  if (volume) return volumeStorage(index, volume);
  return { bytes: bytesOf(object.status?.capacity?.storage ?? object.spec?.resources?.requests?.storage) };
}
