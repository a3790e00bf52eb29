import type { RestorePlan } from "@/lib/admission/recovery/restore";
import { countsOf, sum } from "@/lib/base/collections";
import type { RecoveryPoints, SeenPoint } from "@/lib/cluster/recovery-points";
import type { Source } from "@/lib/cluster/source";
import { canBeRestored, isDueToEnd } from "@/lib/holds/recovery-points";
import { isWorthShowing, RESTORE_ACTIONS } from "@/lib/holds/restore-plan";
import { refOf } from "@/lib/plan/object-outcomes";
import type { Unread } from "@/lib/plan/types";
import type { PointRow, RestorePlanView } from "../../views/recovery";
import type { PointsReport } from "../../views/reports";

const MOST_STEPS = 200;

export const pointRow = ({ cluster, point: { metadata, spec, status } }: SeenPoint): PointRow => ({
  id: metadata.name,
  cluster,
  title: spec.title,
  release: spec.release,
  phase: status.phase,
  cause: spec.cause,
  madeAt: metadata.creationTimestamp,
  expires: status.expires,
  volumeCount: status.volumes.length,
  volumeBytes: sum(status.volumes.map(({ bytes = 0 }) => bytes)),
  objectCount: status.objects,
  savedBytes: status.savedBytes,
});

/** Those that end soonest come first. Those that have ended come last, the newest first. */
export function pointRows(points: SeenPoint[]) {
  const rows = points.map(pointRow).sort((a, b) => a.expires.localeCompare(b.expires) || a.id.localeCompare(b.id));
  return [...rows.filter(({ phase }) => phase !== "Ended"), ...rows.filter(({ phase }) => phase === "Ended").reverse()];
}

/** What `holdfast restore` lists: the points that can be restored or have to be ended, and each cluster that may have more. */
export function pointsReport(points: SeenPoint[], unread: Unread[]): PointsReport {
  const open = points.filter(({ point }) => canBeRestored(point) || isDueToEnd(point, Date.now()));
  return { points: pointRows(open), unread };
}

export function unreadForPoints(source: Source, watched: RecoveryPoints | undefined): Unread[] {
  const unrouted = source
    .fleet()
    .clusterIds()
    .filter((cluster) => !watched?.clientOf(cluster))
    .map((cluster) => ({ cluster, reason: source.cluster(cluster).problem ?? "It cannot be reached" }));
  return [...(watched?.problems() ?? []), ...unrouted];
}

/** It names the saved objects, and has nothing of what is in them. */
export function restorePlanView({ steps, revision, obstacle }: RestorePlan): RestorePlanView {
  const shown = steps
    .filter(isWorthShowing)
    .sort((a, b) => RESTORE_ACTIONS.indexOf(a.action) - RESTORE_ACTIONS.indexOf(b.action));
  return {
    revision,
    obstacle,
    counts: countsOf(shown.map(({ action }) => action)),
    steps: shown.slice(0, MOST_STEPS).map(({ action, text, saved }) => ({ ...refOf(saved), action, text })),
  };
}
