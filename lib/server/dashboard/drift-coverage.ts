import { totalsOf } from "@/lib/analysis/drift-scan/cluster-scan";
import type { DriftScanPart } from "@/lib/analysis/drift-scan/drift-scan";
import { sum } from "@/lib/base/collections";
import type { DriftCoverage } from "../views/drift-coverage";
import { someUnread } from "./abridged";

const MOST_BEHIND = 100;

/** Differs once a cluster's check has begun or ended, or it has fallen behind or caught up. */
export const progressOf = (driftScan: DriftScanPart) =>
  driftScan.clusters().map((cluster) => [cluster.isAwaited(), totalsOf(cluster.checked()), cluster.lag]);

const behindIn = (driftScan: DriftScanPart) =>
  driftScan
    .clusters()
    .flatMap(({ id, lag }) => (lag ? { cluster: id, ...lag } : []))
    .sort((a, b) => a.asOf - b.asOf)
    .map((behind) => ({ ...behind, asOf: new Date(behind.asOf).toISOString() }));

/** The time of the oldest findings, if some cluster's are not live. */
export const driftAsOf = (driftScan: DriftScanPart) => behindIn(driftScan)[0]?.asOf;

export function coverageOf(driftScan: DriftScanPart): DriftCoverage {
  const clusters = driftScan.clusters();
  const readable = clusters.filter((cluster) => !cluster.problem());
  const checking = readable.filter((cluster) => cluster.isAwaited()).length;
  const totals = readable.map((cluster) => totalsOf(cluster.checked()));
  const oldest = totals.reduce((least, total) => Math.min(least, total.oldest), Infinity);
  const behind = behindIn(driftScan);
  return {
    clusters: clusters.length,
    checked: readable.length - checking,
    checking,
    objects: sum(totals.map(({ objects }) => objects)),
    oldest: oldest < Infinity ? new Date(oldest).toISOString() : undefined,
    watched: readable.filter((cluster) => cluster.isWatched() && !cluster.isAwaited()).length,
    behind: behind.slice(0, MOST_BEHIND),
    behindClusters: behind.length,
    ...someUnread(driftScan.unread()),
  };
}
