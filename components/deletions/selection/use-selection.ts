import { parseAsString, useQueryStates } from "nuqs";
import { useEffect, useMemo, useState } from "react";
import type { DeletionItem } from "@/lib/server/views/fleet";
import {
  type AxisName,
  type Choice,
  choiceFrom,
  openingChoice,
  paramsOf,
  selectedIn,
  valuesOf,
  withValues,
} from "./choice";

const PARAMS = { clusters: parseAsString, releases: parseAsString, items: parseAsString };
const NO_CHOICE = { clusters: null, releases: null, items: null };
const byNumber = new Intl.Collator("en", { numeric: true }).compare;

export interface Axis {
  all: string[];
  chosen: Set<string>;
  choose: (chosen: Set<string>) => void;
}

/** The URL is read once, against the items that the page opens with. After that only the admin changes the selection. */
export function useSelection(all: DeletionItem[]) {
  const [params, setParams] = useQueryStates(PARAMS);
  const [choice, setChoice] = useState(() => openingChoice(params, all));
  const selection = useMemo(() => {
    const change = (next: Choice) => {
      setChoice(next);
      void setParams(paramsOf(next, all));
    };
    const axis = (name: AxisName, values: string[]): Axis => ({
      all: values,
      chosen: new Set(values.filter((value) => choice[name].has(value))),
      choose: (chosen) => change(withValues(choice, name, chosen, all)),
    });
    const leftOut = all.filter(({ id }) => !choice.seen.has(id));
    return {
      items: selectedIn(all, choice),
      joined: leftOut.filter(({ state }) => state !== "blocked"),
      spared: leftOut.filter(({ state }) => state === "blocked"),
      byCluster: axis("clusters", valuesOf(all, "clusters").sort(byNumber)),
      byRelease: axis("releases", valuesOf(all, "releases")),
      selectAll: () => change(choiceFrom(NO_CHOICE, all)),
    };
  }, [all, choice, setParams]);

  // With no choice in the URL, a reload would select what has joined.
  const mustPin = selection.joined.length > 0 && params.items === null;
  useEffect(() => {
    if (mustPin) void setParams(paramsOf(choice, all));
  }, [mustPin, choice, all, setParams]);
  return selection;
}

export type Selection = ReturnType<typeof useSelection>;
