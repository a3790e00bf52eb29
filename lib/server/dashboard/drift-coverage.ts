import { totalsOf } from "@/lib/analysis/drift-scan/cluster-scan";
import type { DriftScanPart } from "@/lib/analysis/drift-scan/drift-scan";
import { sum } from "@/lib/base/collections";
import type { DriftCoverage } from "../views/drift-coverage";
import { someUnread } from "./abridged";

/** Differs once a cluster's check has begun or ended. */
export const progressOf = (driftScan: DriftScanPart) =>
  driftScan.clusters().map((cluster) => [cluster.isAwaited(), totalsOf(cluster.checked())]);

export function coverageOf(driftScan: DriftScanPart): DriftCoverage {
  const clusters = driftScan.clusters();
  const readable = clusters.filter((cluster) => !cluster.problem());
  const checking = readable.filter((cluster) => cluster.isAwaited()).length;
  const totals = readable.map((cluster) => totalsOf(cluster.checked()));
  const oldest = totals.reduce((least, total) => Math.min(least, total.oldest), Infinity);
  return {
    clusters: clusters.length,
    checked: readable.length - checking,
    checking,
    objects: sum(totals.map(({ objects }) => objects)),
    oldest: oldest < Infinity ? new Date(oldest).toISOString() : undefined,
    ...someUnread(driftScan.unread()),
  };
}
