import { CircleHelp } from "lucide-react";
import { sum } from "@/lib/base/collections";
import { DIFFERENCE_VERDICTS, TELLING_VERDICTS } from "@/lib/drift/constants";
import type { Comparison, Difference, DifferenceVerdict, ShownDifference } from "@/lib/drift/types";
import type { Look } from "../tone";

export const VERDICT_LOOKS: Record<DifferenceVerdict, Look> = {
  drift: { label: "Changed", tone: "warning" },
  unknown: { label: "Unknown", tone: "unknown", icon: CircleHelp },
  added: { label: "Added", tone: "info" },
  controller: { label: "Set by a controller", tone: "neutral" },
  ignored: { label: "Ignored by a rule", tone: "neutral" },
  injected: { label: "Injected", tone: "neutral" },
  equivalent: { label: "Equivalent", tone: "neutral" },
};

export const NOISE_VERDICTS = DIFFERENCE_VERDICTS.filter((verdict) => !TELLING_VERDICTS.includes(verdict));

export const isNoise = ({ verdict }: Difference) => NOISE_VERDICTS.includes(verdict);

export const countOf = ({ counts }: Pick<Comparison, "counts">, verdicts: readonly DifferenceVerdict[]) =>
  sum(verdicts.map((verdict) => counts[verdict] ?? 0));

const rankOf = (difference: ShownDifference) => {
  if (!isNoise(difference)) return 0;
  return difference.desired === undefined ? 2 : 1;
};

/** Among the noise, a declared value that reads otherwise comes before the many that the server only filled in. */
export const inListOrder = (differences: ShownDifference[]) => differences.toSorted((a, b) => rankOf(a) - rankOf(b));
