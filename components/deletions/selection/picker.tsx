import { useState } from "react";
import { formatNumber } from "@/components/ui/text/format";
import { matches } from "@/lib/base/collections";
import type { Axis } from "./use-selection";

const FILTER_ABOVE = 8;
const MOST_SHOWN = 50;

export function Picker({
  legend,
  axis,
  nameOf = String,
}: {
  legend: string;
  axis: Axis;
  nameOf?: (value: string) => string;
}) {
  const [filter, setFilter] = useState("");
  const { all, chosen, choose } = axis;
  const noun = legend.toLowerCase();
  const matching = all.filter((value) => matches(filter, nameOf(value)));
  const set = (values: string[], on: boolean) => {
    const named = new Set(values);
    choose(new Set(all.filter((value) => (named.has(value) ? on : chosen.has(value)))));
  };
  const scope = filter ? `matching ${noun}` : noun;
  return (
    <fieldset className="relative min-w-0">
      <legend className="caption">
        {legend}{" "}
        <span className="font-normal">
          ({formatNumber(chosen.size)} of {formatNumber(all.length)})
        </span>
      </legend>
      {all.length > 1 && (
        <div className="absolute -top-5 right-0 flex gap-1 text-xs *:h-6 *:min-w-6 *:px-1">
          <button type="button" className="link" aria-label={`Select all ${scope}`} onClick={() => set(matching, true)}>
            All
          </button>
          <button
            type="button"
            className="link"
            aria-label={`Select none of the ${scope}`}
            onClick={() => set(matching, false)}
          >
            None
          </button>
        </div>
      )}
      {(all.length > FILTER_ABOVE || filter) && (
        <input
          type="search"
          aria-label={`Filter ${noun}`}
          placeholder={`Filter ${noun}`}
          className="control mt-1.5 w-full"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <div className="-mx-1 mt-1 flex max-h-32 flex-wrap gap-x-4 overflow-y-auto px-1">
        {matching.slice(0, MOST_SHOWN).map((value) => (
          <label
            key={value}
            className="flex min-h-6 min-w-[calc(50%-0.5rem)] cursor-pointer items-center gap-2 wrap-anywhere"
          >
            <input
              type="checkbox"
              className="size-3.5 shrink-0 accent-ink"
              checked={chosen.has(value)}
              onChange={(event) => set([value], event.target.checked)}
            />
            {nameOf(value)}
          </label>
        ))}
        {matching.length === 0 && <p className="text-muted">No {noun} match.</p>}
      </div>
      {matching.length > MOST_SHOWN && (
        <p className="mt-1 text-xs text-muted">
          Filter to see the other {formatNumber(matching.length - MOST_SHOWN)}. All and None cover them too.
        </p>
      )}
    </fieldset>
  );
}
