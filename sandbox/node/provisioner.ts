import type { KubeClient } from "@/lib/kube/client";
import { type Address, addressText, isTerminating } from "@/lib/kube/object";
import { CLAIMS, VOLUMES, type Volume } from "@/lib/kube/resources";
import type { ControlLoop } from "../kubernetes/control-loop";
import { ensure, remove } from "../kubernetes/objects";
import { createLonghornVolume, deleteLonghornVolume, LONGHORN_DRIVER } from "./longhorn";
import { type FullClaim, STORAGE_CLASSES, type StorageClass } from "./storage-types";

const PROVISIONER = "volume.kubernetes.io/storage-provisioner";
const PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";

const isReclaimable = ({ metadata, spec, status }: Volume) =>
  status?.phase === "Released" &&
  spec?.persistentVolumeReclaimPolicy === "Delete" &&
  metadata.annotations?.[PROVISIONED_BY] &&
  !metadata.deletionTimestamp;

/** Makes and removes volumes for every StorageClass. The controller manager binds them. */
export async function startProvisioner(client: KubeClient, loop: ControlLoop) {
  await ensure(
    client,
    STORAGE_CLASSES,
    { name: "disk", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    { provisioner: "disk.sandbox.internal", reclaimPolicy: "Delete" },
  );

  const unbound = loop.queue(async (address: Address) => {
    const claim: FullClaim | undefined = claims.items.get(addressText(address));
    const storageClass = classes.items.get(claim?.spec?.storageClassName ?? "");
    // The controller manager first looks for a volume that waits for the claim. No pod here is scheduled for its storage.
    const isAskedFor =
      claim?.metadata.annotations?.[PROVISIONER] || storageClass?.volumeBindingMode === "WaitForFirstConsumer";
    if (claim && storageClass && isAskedFor && !claim.spec?.volumeName && !isTerminating(claim))
      await provision(client, claim, storageClass);
  });
  const released = loop.queue(async ({ name }: Address) => {
    const volume = volumes.items.get(name);
    if (!volume || !isReclaimable(volume)) return;
    if (volume.spec?.csi?.driver === LONGHORN_DRIVER) await deleteLonghornVolume(client, name);
    await remove(client, VOLUMES, { name });
  });

  const claims = loop.watch(client, CLAIMS, ({ object }) => unbound.add(object.metadata));
  const volumes = loop.watch(client, VOLUMES, ({ object }) => released.add(object.metadata));
  const classes = loop.watch(client, STORAGE_CLASSES, () => {
    for (const claim of claims.values()) unbound.add(claim.metadata);
  });
}

async function provision(client: KubeClient, claim: FullClaim, storageClass: StorageClass) {
  const { namespace, name: claimName, uid } = claim.metadata;
  const name = `pvc-${uid}`;
  const driver = storageClass.provisioner;
  if (driver === LONGHORN_DRIVER) await createLonghornVolume(client, name, claim);
  const spec = {
    capacity: { storage: claim.spec?.resources?.requests?.storage },
    accessModes: claim.spec?.accessModes,
    volumeMode: claim.spec?.volumeMode,
    storageClassName: storageClass.metadata.name,
    persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
    claimRef: { apiVersion: "v1", kind: CLAIMS.kind, namespace, name: claimName, uid },
    // A provisioner's name may have a slash, and a driver's may not.
    csi: { driver: driver.replaceAll("/", "."), volumeHandle: name },
  };
  await ensure(client, VOLUMES, { name, annotations: { [PROVISIONED_BY]: driver } }, { spec });
}
