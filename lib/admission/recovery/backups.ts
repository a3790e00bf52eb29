import { groupBy, present, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { POINT_LABEL } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { type Address, addressText, isTerminating, type KubeObject, type Resource, resource } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { snapshotName } from "@/lib/plan/backup-records";
import type { PlannedObject } from "@/lib/plan/types";

/**
 * Copies volumes before they go, through the cluster's own tools. The fields are those of client/apis/volumesnapshot/v1 in
 * kubernetes-csi/external-snapshotter, and of pkg/apis/velero/v1 in vmware-tanzu/velero.
 */

interface Snapshot extends KubeObject {
  status?: {
    readyToUse?: boolean;
    boundVolumeSnapshotContentName?: string;
    error?: { message?: string; time?: string };
  };
}

interface Backup extends KubeObject {
  status?: { phase?: string; expiration?: string; failureReason?: string; validationErrors?: string[] };
}

const SNAPSHOTS = resource<Snapshot>("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "volumesnapshots");
const BACKUPS = resource<Backup>("velero.io/v1", "Backup", "backups");
const VOLUME_BACKUPS = resource<Backup>("velero.io/v1", "PodVolumeBackup", "podvolumebackups");

/** The snapshot controller tries again after an error, and clears it if that works. */
const SNAPSHOT_ERROR_LASTS_MS = 2 * 60_000;
const VELEROS_DEFAULT_DAYS = 30;

interface Copy {
  name: string;
  isDone: boolean;
}

async function ensured<T extends KubeObject>(
  client: KubeClient,
  type: Resource<T>,
  point: string,
  wanted: Address & { spec: object },
) {
  const { spec, ...address } = wanted;
  const { apiVersion, kind } = type;
  const object = {
    apiVersion,
    kind,
    metadata: { ...address, labels: { [POINT_LABEL]: point } },
    spec,
  } as KubeObject as T;
  return (await client.find(type, address)) ?? client.create(type, object);
}

async function snapshotOf(client: KubeClient, point: string, { namespace, name, undo }: PlannedObject): Promise<Copy> {
  const spec = { source: { persistentVolumeClaimName: name }, volumeSnapshotClassName: undo?.backup?.name };
  const snapshot = await ensured(client, SNAPSHOTS, point, {
    namespace,
    name: snapshotName(point, name),
    spec,
  });
  const { readyToUse = false, boundVolumeSnapshotContentName: content, error } = snapshot.status ?? {};
  const title = `VolumeSnapshot ${addressText(snapshot.metadata)}`;
  if (isTerminating(snapshot)) throw new InputError(`${title} is being deleted`);
  const failingMs = Date.now() - Date.parse(error?.time ?? snapshot.metadata.creationTimestamp ?? "");
  if (error && !readyToUse && failingMs > SNAPSHOT_ERROR_LASTS_MS)
    throw new InputError(`${title} has failed: ${error.message}`);
  // Only the content is left if the namespace goes.
  const more = readyToUse ? content && `VolumeSnapshotContent ${content}` : error?.message;
  return { name: `${title} of the claim ${name}${more ? ` (${more})` : ""}`, isDone: readyToUse };
}

/** Velero also says `Completed` when it has passed over a volume, as it does when no running pod mounts that. */
async function demandEachCopied(client: KubeClient, { metadata }: Backup, claims: PlannedObject[]) {
  const { namespace, name } = metadata;
  const copies = await client.list(VOLUME_BACKUPS, { namespace, labelSelector: `velero.io/backup-name=${name}` });
  const copied = copies.flatMap((it) =>
    it.status?.phase === "Completed" ? it.metadata.labels?.["velero.io/pvc-uid"] : [],
  );
  for (const claim of claims) {
    const live = await client.find(CLAIMS, claim);
    if (live && !copied.includes(live.metadata.uid))
      throw new InputError(
        `Velero's Backup ${addressText(metadata)} has no copy of the claim ${addressText(claim)}. Velero copies only what a running pod mounts`,
      );
  }
}

async function veleroBackupOf(client: KubeClient, point: string, claims: PlannedObject[], days: number): Promise<Copy> {
  const { namespace, name: storageLocation } = claims[0]?.undo?.backup ?? {};
  const spec = {
    includedNamespaces: unique(claims.map((claim) => claim.namespace)),
    storageLocation,
    // A snapshot could stay in the storage system that is about to go.
    defaultVolumesToFsBackup: true,
    snapshotVolumes: false,
    // It counts from the backup's start, and the point's days from its end.
    ttl: `${24 * Math.max(days + 1, VELEROS_DEFAULT_DAYS)}h`,
  };
  const backup = await ensured(client, BACKUPS, point, { namespace, name: point, spec });
  const { phase = "New", expiration, failureReason, validationErrors = [] } = backup.status ?? {};
  const name = `Velero's Backup ${addressText(backup.metadata)}`;
  if (/Failed|Deleting/.test(phase))
    throw new InputError(present([`${name} is ${phase}`, failureReason, ...validationErrors]).join(": "));
  if (phase !== "Completed") return { name, isDone: false };
  await demandEachCopied(client, backup, claims);
  // Extending the point does not extend it.
  return { name: expiration ? `${name} (until ${expiration})` : name, isDone: true };
}

/** Starts the copies that have not been started, and tells how far each is. It throws if one has failed. */
export function backUp(client: KubeClient, point: string, claims: PlannedObject[], days: number): Promise<Copy[]> {
  const byTool = groupBy(claims, ({ undo }) => undo?.backup?.by);
  const forVelero = byTool.get("velero");
  return Promise.all([
    ...(byTool.get("snapshot") ?? []).map((claim) => snapshotOf(client, point, claim)),
    ...(forVelero ? [veleroBackupOf(client, point, forVelero, days)] : []),
  ]);
}
