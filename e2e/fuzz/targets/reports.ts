import { exitStatusOf, reportOf } from "@/lib/pending/report";
import { PendingTracker } from "@/lib/pending/tracker";
import type { Source } from "@/lib/store/source";
import { driftReportOf } from "@/lib/survey/report";
import { Survey } from "@/lib/survey/survey";
import { assertFitToShow } from "../target";

/** What `holdfast check` says of deletions, and `holdfast drift`. */
export async function reportsOn(source: Source) {
  const tracker = new PendingTracker(source, undefined);
  const check = reportOf(await tracker.settledItems(), tracker.unread());
  const survey = new Survey(source);
  await survey.settled();
  const drift = driftReportOf(survey, source.fleet());
  assertFitToShow(
    [check.unread, check.plans.map(({ unknowns, notes, cause }) => [unknowns, notes, cause])],
    [drift.unread, drift.resources.map(({ reason }) => reason)],
  );
  return { ...check, exitStatus: exitStatusOf(check, false) };
}
