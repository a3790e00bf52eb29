import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { type KubeObject, resource } from "@/lib/kube/object";
import { bytesOf } from "@/lib/kube/quantity";
import { CLAIMS, type Claim, CONFIG_MAPS, CRDS, VOLUMES } from "@/lib/kube/resources";
import { ensure, parseObjects, patchStatus, remove, timestamp } from "../kubernetes/objects";
import { CSI_DRIVERS, STORAGE_CLASSES } from "./storage-types";

export const LONGHORN_DRIVER = "driver.longhorn.io";
const NAMESPACE = "longhorn-system";
const HOUR_MS = 3_600_000;

// Nothing writes to a sandbox volume or backs it up, so its claim says what Longhorn should report.
const USED = "sandbox.holdfast.internal/used";
const BACKUP_AGE_HOURS = "sandbox.holdfast.internal/backup-age-hours";

/** Charts serve Longhorn's kinds under different versions, or not at all. */
async function longhornType<T extends KubeObject>(client: KubeClient, plural: string) {
  const spec = (await client.find(CRDS, { name: `${plural}.longhorn.io` }))?.spec;
  const version = (spec?.versions as { name: string; storage: boolean }[] | undefined)?.find(({ storage }) => storage);
  return spec && version && resource<T>(`longhorn.io/${version.name}`, spec.names.kind, plural);
}

/** Longhorn's manager makes the driver and the class, which is why neither is in the release's manifest. */
export async function installLonghorn(client: KubeClient, namespace = NAMESPACE) {
  await ensure(client, CSI_DRIVERS, { name: LONGHORN_DRIVER }, { spec: { attachRequired: true } });
  const embedded = await client.find(CONFIG_MAPS, { namespace, name: "longhorn-storageclass" });
  for (const storageClass of parseObjects(embedded?.data?.["storageclass.yaml"] ?? ""))
    await ensure(client, STORAGE_CLASSES, storageClass.metadata, storageClass);
}

export async function createLonghornVolume(client: KubeClient, name: string, { metadata, spec }: Claim) {
  const type = await longhornType(client, "volumes");
  if (!type) return;
  const backupAge = metadata.annotations?.[BACKUP_AGE_HOURS];
  const size = String(bytesOf(spec?.resources?.requests?.storage) ?? 0);
  const status = {
    state: "attached",
    robustness: "healthy",
    actualSize: bytesOf(metadata.annotations?.[USED]) ?? 0,
    lastBackupAt: backupAge ? timestamp(Date.now() - Number(backupAge) * HOUR_MS) : "",
    kubernetesStatus: { pvName: name, pvStatus: "Bound", namespace: metadata.namespace, pvcName: metadata.name },
  };
  const address = { namespace: NAMESPACE, name };
  await ensure(client, type, address, { spec: { size, numberOfReplicas: 3 }, status });
  // A CRD with a status subresource drops the status above. One without answers 404 here.
  await patchStatus(client, type, address, status).catch(ignoring(404));
}

export async function deleteLonghornVolume(client: KubeClient, name: string) {
  const type = await longhornType(client, "volumes");
  if (type) await remove(client, type, { namespace: NAMESPACE, name });
}

/** Takes every volume with its claim, whatever its reclaim policy. */
export async function uninstallLonghorn(client: KubeClient, namespace = NAMESPACE) {
  const settings = await longhornType<KubeObject & { value?: string }>(client, "settings");
  const flag = settings && (await client.find(settings, { namespace, name: "deleting-confirmation-flag" }));
  if (flag?.value === "false") throw new Error("deleting-confirmation-flag is false");

  await remove(client, STORAGE_CLASSES, { name: "longhorn" });
  for (const { metadata, spec } of await client.list(VOLUMES)) {
    if (spec?.csi?.driver !== LONGHORN_DRIVER) continue;
    await deleteLonghornVolume(client, spec.csi.volumeHandle ?? metadata.name);
    await remove(client, VOLUMES, metadata);
    if (spec.claimRef) await remove(client, CLAIMS, spec.claimRef);
  }
  await remove(client, CSI_DRIVERS, { name: LONGHORN_DRIVER });
}
