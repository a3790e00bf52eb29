import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { driftReportOf } from "@/lib/analysis/drift-scan/report";
import { exitStatusOf, reportOf } from "@/lib/analysis/pending/report";
import { PendingTracker } from "@/lib/analysis/pending/tracker";
import type { Source } from "@/lib/cluster/source";
import { assertFitToShow } from "../target";

/** What `holdfast check` says of deletions, and `holdfast drift`. */
export async function reportsOn(source: Source) {
  const tracker = new PendingTracker(source, undefined);
  const check = reportOf(await tracker.settledItems(), tracker.unread());
  const driftScan = new DriftScan(source);
  await driftScan.settled();
  const drift = driftReportOf(driftScan, source.fleet());
  assertFitToShow(
    [check.unread, check.plans.map(({ unknowns, notes, cause }) => [unknowns, notes, cause])],
    [drift.unread, drift.resources.map(({ reason }) => reason)],
  );
  return { ...check, exitStatus: exitStatusOf(check, false) };
}
