import { counted, present, unique } from "@/lib/base/collections";
import type { Difference, DifferenceVerdict } from "../types";

export const withVerdict = <D extends Difference>(differences: D[], verdict: DifferenceVerdict) =>
  differences.filter((difference) => difference.verdict === verdict);

/** It counts all that the list of differences has, so that the two agree. */
export function placesText(differences: Difference[]) {
  const [changed = 0, unknown = 0, added = 0] = (["drift", "unknown", "added"] as const).map(
    (verdict) => withVerdict(differences, verdict).length,
  );
  const kinds = present([`${changed} changed`, added > 0 && `${added} added`, unknown > 0 && `${unknown} unknown`]);
  return counted(changed + unknown + added, "place") + (kinds.length > 1 ? `: ${kinds.join(", ")}` : "");
}

export const reasonsText = (differences: Difference[]) =>
  unique(differences.map(({ reason }) => reason))
    .slice(0, 2)
    .map((reason) => reason.replace(/\.?$/, "."))
    .join(" ");
