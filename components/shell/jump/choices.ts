import { clusterName } from "@/components/ui/text/format";
import { matches, present } from "@/lib/base/collections";
import type { SearchHit, SearchKind, SearchResults } from "@/lib/server/views/search";
import { NAVIGATION, pagesOf } from "../navigation/pages";
import { urls } from "../navigation/urls";

export interface Choice {
  href: string;
  label: string;
  detail?: string;
}

export interface ChoiceGroup {
  label: string;
  items: Choice[];
  /** Also those that are not among the items. */
  matched: number;
}

const TITLES: Record<SearchKind, string> = {
  cluster: "Clusters",
  bundle: "Bundles",
  hold: "Holds and pending changes",
  release: "Releases",
  deployment: "Deployments on unread clusters",
};

const PAGES: Choice[] = NAVIGATION.flatMap(pagesOf).flatMap(({ label, href, about, tabs = [] }) => [
  { label, href, detail: about },
  ...tabs.map((tab) => ({ ...tab, detail: `In ${label}` })),
]);

function hrefOf({ kind, id, cluster = "" }: SearchHit) {
  if (kind === "release") return urls.releaseValues({ id });
  return kind === "deployment" ? urls.deployment(id, cluster) : urls[kind](id);
}

const choiceOf = (hit: SearchHit): Choice => ({
  href: hrefOf(hit),
  label: hit.cluster ? `${hit.name} on ${clusterName(hit.cluster)}` : hit.name,
  detail: hit.detail,
});

/** Pages come first when the text begins the name of one, unless it is the whole name of something in the fleet. */
export function groupsFor(text: string, results: SearchResults | undefined): ChoiceGroup[] {
  const typed = text.trim().toLowerCase();
  const named = PAGES.filter(({ label }) => label.toLowerCase().startsWith(typed));
  const items = [...named, ...PAGES.filter((page) => !named.includes(page) && matches(text, page.label, page.detail))];
  const pages = items.length > 0 && { label: "Pages", items, matched: items.length };
  const found = (typed ? (results?.groups ?? []) : []).map(({ kind, hits, matched }) => ({
    label: TITLES[kind],
    items: hits.map(choiceOf),
    matched,
  }));
  const isExact = results?.groups[0]?.hits[0]?.name === typed && named[0]?.label.toLowerCase() !== typed;
  return present(named.length && !isExact ? [pages, ...found] : [...found, pages]);
}
