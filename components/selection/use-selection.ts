import { parseAsString, useQueryStates } from "nuqs";
import { useMemo } from "react";
import { unique } from "@/lib/collections";
import type { DeletionItem } from "@/lib/dashboard/views";
import { choiceOf, chosenFrom } from "./choice";

const PARAMS = { clusters: parseAsString, releases: parseAsString };

export interface Axis {
  all: string[];
  chosen: Set<string>;
  choose: (chosen: Set<string>) => void;
}

export function useSelection(all: DeletionItem[]) {
  const [{ clusters, releases }, setChoices] = useQueryStates(PARAMS);
  return useMemo(() => {
    const axis = (param: keyof typeof PARAMS, choice: string | null, values: string[]): Axis => ({
      all: values,
      chosen: chosenFrom(choice, values),
      choose: (chosen) => setChoices({ [param]: choiceOf(chosen, values) }),
    });
    const clusterIds = unique(all.map(({ cluster }) => cluster)).sort(
      new Intl.Collator("en", { numeric: true }).compare,
    );
    const byCluster = axis("clusters", clusters, clusterIds);
    const byRelease = axis("releases", releases, unique(all.map(({ title }) => title)));
    const items = all.filter(({ cluster, title }) => byCluster.chosen.has(cluster) && byRelease.chosen.has(title));
    return { items, byCluster, byRelease, reset: () => void setChoices(null) };
  }, [all, clusters, releases, setChoices]);
}

export type Selection = ReturnType<typeof useSelection>;
