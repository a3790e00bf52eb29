import { addressText, groupOf } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CLAIMS } from "@/lib/kube/resources";
import { LONGHORN_VOLUMES } from "./storage";
import type { ObjectRef } from "./types";

/** The objects that appear when a volume is copied before its deletion. They must not outgrow the approval that asked for them. */

const LONGHORNS_KINDS = ["Snapshot", "Backup", "BackupVolume"];
const POINT_PREFIX = /^point-[0-9a-f]{12}-/;

export const snapshotName = (point: string, claim: string) => `${point}-${claim}`;

/** Gives a function that tells whether an object records a copy of a volume among `destroyed`. */
export function recordsBackupOf(destroyed: ObjectRef[]) {
  const claims = new Set(destroyed.filter(({ kind }) => kind === CLAIMS.kind).map(addressText));
  const isOnLonghorn = destroyed.some((object) => kindKey(object) === kindKey(LONGHORN_VOLUMES));
  return ({ apiVersion, kind, namespace, name }: ObjectRef) =>
    groupOf(apiVersion) === groupOf(LONGHORN_VOLUMES.apiVersion)
      ? isOnLonghorn && LONGHORNS_KINDS.includes(kind)
      : kind === "VolumeSnapshot" &&
        POINT_PREFIX.test(name) &&
        claims.has(addressText({ namespace, name: name.replace(POINT_PREFIX, "") }));
}
