import { type Sides, VALUES_PART } from "@/lib/analysis/upgrade/parts";
import { comparisonOf } from "@/lib/drift/comparison";
import type { Comparison } from "@/lib/drift/types";
import { Masker } from "@/lib/masking/masker";
import { Refusal } from "./refusal";
import { valuesComparison } from "./releases/values";

/** One changed object or hook of an upgrade, or its values, side by side and masked. */
export function partComparison(sides: Sides | undefined, part: string): Comparison {
  if (!sides) {
    throw new Refusal(
      404,
      "This comparison is not available: the plan has changed, or only the gate could reach the cluster or the chart.",
    );
  }
  const { labels, secrecies, values } = sides;
  if (part === VALUES_PART) {
    const secrecy = {
      paths: secrecies.flatMap(({ paths }) => paths),
      fromSecrets: secrecies.flatMap(({ fromSecrets }) => fromSecrets),
      credentials: secrecies.flatMap(({ credentials }) => credentials),
      inNamespace: secrecies.flatMap(({ inNamespace = [] }) => inNamespace),
    };
    return valuesComparison(
      { ...values.before, secrecy, label: labels.before },
      { ...values.after, secrecy, label: labels.after },
    );
  }
  const object = sides.objects.get(part);
  if (!object) throw new Refusal(404, "This upgrade does not change that.");
  const [left, right] = new Masker(secrecies).objects(object.before, object.after, object.differences);
  const shown = { left, right, leftLabel: labels.before, rightLabel: labels.after };
  return comparisonOf(shown, object.differences, { noise: true });
}
