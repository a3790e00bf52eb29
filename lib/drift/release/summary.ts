import { someOf, unique } from "@/lib/base/collections";
import type { Difference, DifferenceVerdict } from "../types";

export const withVerdict = <D extends Difference>(differences: D[], verdict: DifferenceVerdict) =>
  differences.filter((difference) => difference.verdict === verdict);

export const pathsText = (differences: Difference[]) => someOf(unique(differences.map(({ path }) => path)));

export const reasonsText = (differences: Difference[]) =>
  unique(differences.map(({ reason }) => reason))
    .slice(0, 2)
    .map((reason) => reason.replace(/\.?$/, "."))
    .join(" ");
