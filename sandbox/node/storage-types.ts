import { type KubeObject, resource } from "@/lib/kube/object";
import type { Claim } from "@/lib/kube/resources";

export interface StorageClass extends KubeObject {
  provisioner: string;
  reclaimPolicy?: string;
  volumeBindingMode?: string;
}

export type FullClaim = Claim & { spec?: { storageClassName?: string; accessModes?: string[]; volumeMode?: string } };

export const STORAGE_CLASSES = resource<StorageClass>("storage.k8s.io/v1", "StorageClass", "storageclasses");
export const CSI_DRIVERS = resource("storage.k8s.io/v1", "CSIDriver", "csidrivers");
