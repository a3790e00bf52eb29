import { CircleHelp } from "lucide-react";
import type { Look } from "@/components/ui/tone";
import { sum } from "@/lib/collections";
import {
  type Comparison,
  DIFFERENCE_VERDICTS,
  type Difference,
  type DifferenceVerdict,
  TELLING_VERDICTS,
} from "@/lib/drift/types";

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
