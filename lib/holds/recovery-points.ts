import { DAY_MS } from "@/lib/base/time";
import { API, GROUP } from "@/lib/kube/holdfast-group";
import { addressText, isTerminating, type KubeObject, resource } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { REQUEST_REFUSED } from "@/lib/plan/causes/deployment";
import { digest, planKey } from "@/lib/plan/coverage";
import type { Plan, PlannedObject } from "@/lib/plan/types";
import { ageOf, timeOf } from "./phases";

/** A recovery point as its own cluster stores it. docs/reference/recovery.md describes the format, which later versions must open. */

export const POINT_PHASES = ["Making", "Ready", "Restoring", "Restored", "Ending", "Ended"] as const;
export type PointPhase = (typeof POINT_PHASES)[number];

export interface SavedVolume {
  /** `NAMESPACE/NAME` */
  claim: string;
  name: string;
  uid: string;
  handle?: string;
  bytes?: number;
}

export const POINT_EVENT_KINDS = [
  "point-made",
  "point-extended",
  "restore-started",
  "restored",
  "restore-stopped",
  "point-ending",
  "point-ended",
] as const;

export interface PointEvent {
  at: string;
  kind: (typeof POINT_EVENT_KINDS)[number];
  by?: string;
  text: string;
}

export interface PointStatus {
  phase: PointPhase;
  /** While it is being made, the time after which that is given up. */
  expires: string;
  volumes: SavedVolume[];
  objects: number;
  savedBytes: number;
  /** The names of its RecoveryParts, in order. */
  parts: string[];
  /** The VolumeSnapshots and Velero's Backups that were made with it. Its end deletes none of them. */
  backups: string[];
  events: PointEvent[];
}

export interface RecoveryPoint extends KubeObject {
  spec: {
    /** The release's name, or the object that was deleted. */
    title: string;
    /** `NAMESPACE/NAME`, or empty. */
    release: string;
    cause: string;
    /** What to do once it is restored. */
    afterwards: string;
    /** For how long after the deletion it was promised. */
    days: number;
  };
  status: PointStatus;
}

/** A piece of the saved objects, gzipped and encrypted, in base64. */
export interface RecoveryPart extends KubeObject {
  spec: { data: string };
}

export const RECOVERY_POINTS = resource<RecoveryPoint>(API, "RecoveryPoint", "recoverypoints");
export const RECOVERY_PARTS = resource<RecoveryPart>(API, "RecoveryPart", "recoveryparts");
/** On a part, a snapshot or a backup: the name of its point. */
export const POINT_LABEL = `${GROUP}/recovery-point`;

const JUST_MADE_MS = 10 * 60_000;
const EVENTS_KEPT = 40;
/** So that a gate which was away still copies its last events into the audit log. */
const ENDED_STAYS_MS = 30 * DAY_MS;

export const pointName = (...parts: unknown[]) => `point-${digest(parts, 12)}`;
export const pointNameFor = (id: string, plan: Plan) => pointName(id, planKey(plan));

export const canBeRestored = (point: RecoveryPoint) =>
  ["Ready", "Restoring", "Restored"].includes(point.status.phase) && !isTerminating(point);

export const isDueToEnd = ({ status }: RecoveryPoint, now: number) =>
  status.phase === "Ending" || (status.phase !== "Ended" && ageOf(status.expires, now) >= 0);

export const isDueToGo = ({ status }: RecoveryPoint, now: number) =>
  status.phase === "Ended" && ageOf(status.expires, now) > ENDED_STAYS_MS;

/** A gate whose policy needs no approval makes its point, and gives the guard no pass that would say so. */
export interface GatesPoint {
  release: string;
  /** When the revision that is being replaced was made. An earlier point is of an earlier change. */
  since?: string;
}

/** Whether whole points that were just made have these objects. They list their volumes, but not what else they have. */
export function isSavedAlready(
  objects: Pick<PlannedObject, "kind" | "namespace" | "name" | "storage">[],
  points: RecoveryPoint[],
  gates: GatesPoint | undefined,
  now: number,
) {
  const fresh = points.filter(
    (point) =>
      canBeRestored(point) &&
      point.status.events.length === 1 &&
      ageOf(point.status.events[0]?.at ?? "", now) < JUST_MADE_MS,
  );
  const volumes = new Set(fresh.flatMap(({ status }) => status.volumes.map(({ claim, name }) => `${claim} ${name}`)));
  const hasGates = fresh.some(
    ({ spec, metadata }) =>
      spec.release === gates?.release && (metadata.creationTimestamp ?? "") >= (gates.since ?? ""),
  );
  return objects.every((it) =>
    it.kind === CLAIMS.kind ? volumes.has(`${addressText(it)} ${it.storage?.volume}`) : hasGates,
  );
}

export function withPointEvent(
  point: RecoveryPoint,
  changes: Partial<PointStatus>,
  event: Omit<PointEvent, "at">,
  now: number,
): RecoveryPoint {
  const events = [...point.status.events, { at: timeOf(now), ...event }].slice(-EVENTS_KEPT);
  return { ...point, status: { ...point.status, ...changes, events } };
}

/** What an admin has to do so that the restored objects have a release again. */
export function afterwardsFor({ bundle, release, action, cause }: Plan) {
  if (cause.code === "drift-reverted")
    return "If the revert made a new claim of the same name, restore with a swap. What comes back is drift again.";
  if (cause.code.startsWith("guarded") || !bundle)
    return release
      ? `Install the release ${release} again under the same name, through git if Fleet deployed it. Helm adopts the restored objects.`
      : "If git or Helm made these objects, put them back there too.";
  const ofUninstall =
    cause.remedy === REQUEST_REFUSED
      ? `Create again what was deleted, so that the bundle ${bundle} targets this cluster.`
      : cause.remedy;
  const revert = action === "upgrade" ? `In git, revert the change to the bundle ${bundle}.` : ofUninstall;
  return `${revert} Fleet then deploys ${release}, and Helm adopts the restored objects.`;
}
