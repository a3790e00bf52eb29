import { type PartVersions, VALUES_PART } from "@/lib/analysis/upgrade/parts";
import { comparisonOf } from "@/lib/drift/comparison";
import type { Comparison } from "@/lib/drift/types";
import { Masker } from "@/lib/masking/masker";
import { HttpError } from "../http-error";
import { valuesComparison } from "./releases/values";

/** One changed object or hook of an upgrade, or its values, side by side and masked. */
export function partComparison(sides: PartVersions | undefined, part: string): Comparison {
  if (!sides) {
    throw new HttpError(
      404,
      "This comparison is not available: the plan has changed, or only the gate could reach the cluster or the chart.",
    );
  }
  const { labels, allSecrets, values } = sides;
  if (part === VALUES_PART) {
    const releaseSecrets = {
      paths: allSecrets.flatMap(({ paths }) => paths),
      fromSecrets: allSecrets.flatMap(({ fromSecrets }) => fromSecrets),
      credentials: allSecrets.flatMap(({ credentials }) => credentials),
      inNamespace: allSecrets.flatMap(({ inNamespace = [] }) => inNamespace),
    };
    return valuesComparison(
      { ...values.before, releaseSecrets, label: labels.before },
      { ...values.after, releaseSecrets, label: labels.after },
    );
  }
  const object = sides.objects.get(part);
  if (!object) throw new HttpError(404, "This upgrade does not change that object.");
  const [left, right] = new Masker(allSecrets).objects(object.before, object.after, object.differences);
  const shown = { left, right, leftLabel: labels.before, rightLabel: labels.after };
  return comparisonOf(shown, object.differences, { noise: true });
}
