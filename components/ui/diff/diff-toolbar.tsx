import { ChevronDown, ChevronUp } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../button";
import { count, formatNumber } from "../text/format";
import { type DiffPosition, isSamePlace } from "./stops";

interface Props {
  /** Absent until the diff is computed. */
  stops?: DiffPosition[];
  chosen?: DiffPosition;
  onChoose: (place: DiffPosition) => void;
  children: ReactNode;
}

function positionOf(stops: DiffPosition[] | undefined, index: number) {
  if (!stops) return "Comparing…";
  if (stops.length === 0) return "No lines differ";
  return index < 0 ? count(stops.length, "change") : `${formatNumber(index + 1)} of ${formatNumber(stops.length)}`;
}

export function DiffToolbar({ stops, chosen, onChoose, children }: Props) {
  const index = stops?.findIndex((stop) => isSamePlace(stop, chosen)) ?? -1;
  const stepTo = (stop: DiffPosition | undefined) => ({
    disabled: !stop,
    onClick: () => stop && onChoose({ ...stop }),
  });
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1 border-b px-4 py-1.5">
      {children}
      <div className="-mr-2 ml-auto flex items-center">
        <span role="status" aria-label="Change" className="mr-2 text-xs text-muted tabular-nums">
          {positionOf(stops, index)}
        </span>
        <Button
          variant="icon"
          aria-label="Previous change"
          title="Previous change (p)"
          aria-keyshortcuts="p"
          {...stepTo(stops?.at(Math.max(index, 0) - 1))}
        >
          <ChevronUp />
        </Button>
        <Button
          variant="icon"
          aria-label="Next change"
          title="Next change (n)"
          aria-keyshortcuts="n"
          {...stepTo(stops?.[(index + 1) % stops.length])}
        >
          <ChevronDown />
        </Button>
      </div>
    </div>
  );
}
