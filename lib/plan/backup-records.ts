import { addressText, groupOf } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CLAIMS } from "@/lib/kube/resources";
import { LONGHORN_VOLUMES } from "./storage";
import type { ObjectRef, Plan, PlannedObject } from "./types";

/** The objects that appear when a volume is copied before its deletion. They must not outgrow the approval that asked for them. */

const POINT_PREFIX = /^point-[0-9a-f]{12}-/;

export const snapshotName = (point: string, claim: string) => `${point}-${claim}`;

/** Gives a function that tells whether an object records a copy of a volume among `destroyed`. */
export function recordsBackupOf(destroyed: (ObjectRef & Pick<PlannedObject, "because">)[]) {
  const claims = new Set(destroyed.filter(({ kind }) => kind === CLAIMS.kind).map(addressText));
  const onLonghorn = destroyed.filter((object) => kindKey(object) === kindKey(LONGHORN_VOLUMES));
  // A snapshot is in its volume. A backup outlives its record only if the uninstaller deletes that, as it does the volumes.
  const isUninstalled = onLonghorn.some(({ because }) => !because);
  const longhorns = [...(onLonghorn.length ? ["Snapshot"] : []), ...(isUninstalled ? ["Backup", "BackupVolume"] : [])];
  return ({ apiVersion, kind, namespace, name }: ObjectRef) =>
    groupOf(apiVersion) === groupOf(LONGHORN_VOLUMES.apiVersion)
      ? longhorns.includes(kind)
      : kind === "VolumeSnapshot" &&
        POINT_PREFIX.test(name) &&
        claims.has(addressText({ namespace, name: name.replace(POINT_PREFIX, "") }));
}

export function withoutBackupRecords({ objects }: Plan) {
  const recordsBackup = recordsBackupOf(objects.filter(({ outcome }) => outcome === "destroyed"));
  return objects.filter((object) => !recordsBackup(object));
}
