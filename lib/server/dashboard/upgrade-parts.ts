import { maskedPart } from "@/lib/analysis/upgrade/masked-parts";
import { type PartVersions, VALUES_PART } from "@/lib/analysis/upgrade/parts";
import { comparisonOf } from "@/lib/drift/comparison";
import type { Comparison } from "@/lib/drift/types";
import { HttpError } from "../http-error";

/** One changed object or hook of an upgrade, or its values, side by side and masked. */
export function partComparison(sides: PartVersions | undefined, part: string): Comparison {
  if (!sides) {
    throw new HttpError(
      404,
      "This comparison is not available: the plan has changed, or only the gate could reach the cluster or the chart.",
    );
  }
  const masked = maskedPart(sides, part);
  if (!masked) throw new HttpError(404, "This upgrade does not change that object.");
  const shown = { ...masked, leftLabel: sides.labels.before, rightLabel: sides.labels.after };
  return comparisonOf(shown, masked.differences, { noise: part !== VALUES_PART });
}
