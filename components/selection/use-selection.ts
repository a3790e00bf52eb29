import { parseAsString, useQueryStates } from "nuqs";
import { useMemo, useState } from "react";
import { unique } from "@/lib/collections";
import type { DeletionItem } from "@/lib/dashboard/views";
import { choiceOf, chosenFrom } from "./choice";

const PARAMS = { clusters: parseAsString, releases: parseAsString };

/** With its escapes, a much longer choice would make a URL that servers refuse. */
const LONGEST_IN_URL = 3_000;
/** In the URL in place of such a choice. After a reload it selects nothing, rather than everything. */
const UNLISTED = "unlisted";

export interface Axis {
  all: string[];
  chosen: Set<string>;
  choose: (chosen: Set<string>) => void;
}

export function useSelection(all: DeletionItem[]) {
  const [{ clusters, releases }, setChoices] = useQueryStates(PARAMS);
  const [unlisted, setUnlisted] = useState<Record<string, string | undefined>>({});
  return useMemo(() => {
    const axis = (param: keyof typeof PARAMS, choice: string | null, values: string[]): Axis => ({
      all: values,
      chosen: chosenFrom(choice === UNLISTED ? (unlisted[param] ?? UNLISTED) : choice, values),
      choose: (chosen) => {
        const next = choiceOf(chosen, values);
        const isTooLong = next !== null && next.length > LONGEST_IN_URL;
        if (isTooLong) setUnlisted((last) => ({ ...last, [param]: next }));
        setChoices({ [param]: isTooLong ? UNLISTED : next });
      },
    });
    const clusterIds = unique(all.map(({ cluster }) => cluster)).sort(
      new Intl.Collator("en", { numeric: true }).compare,
    );
    const byCluster = axis("clusters", clusters, clusterIds);
    const byRelease = axis("releases", releases, unique(all.map(({ title }) => title)));
    const items = all.filter(({ cluster, title }) => byCluster.chosen.has(cluster) && byRelease.chosen.has(title));
    return { items, byCluster, byRelease, reset: () => void setChoices(null) };
  }, [all, clusters, releases, unlisted, setChoices]);
}

export type Selection = ReturnType<typeof useSelection>;
