import { present, searchTerms, searchText, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { type BundleDeployment, CLUSTERS, type Cluster, LABEL } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { addressText } from "@/lib/kube/object";
import type { Installed } from "@/lib/plan/cluster-index";
import { HttpError } from "../http-error";
import type { DeletionSummary } from "../views/fleet";
import { SEARCH_KINDS, type SearchHit, type SearchKind, type SearchResults } from "../views/search";
import { bundleIds } from "./inventory-rows";

/**
 * Finds things by name. The words of each cluster's releases are kept with that cluster's releases, so a change
 * elsewhere makes no work, and only the best few matches are ever kept or ordered.
 */

const MOST_HITS = 6;
const MOST_WORDS = 20;
/** A word is the name, begins it, is in it, or is only elsewhere. */
const RANKS = [0, 1, 2, 3] as const;

type Change = Pick<DeletionSummary, "id" | "headline" | "cause" | "releases" | "clusters">;

export interface Changes {
  deletions: Change[];
  upgrades: Change[];
  reviews: (Omit<Change, "id"> & { subject: string })[];
}

function rankOf(name: string, terms: string[]) {
  let best = 3;
  for (const term of terms) {
    const at = name.indexOf(term);
    if (at >= 0) best = Math.min(best, at > 0 ? 2 : Number(name.length > term.length));
  }
  return best;
}

const hasAll = (text: string, terms: string[]) => terms.every((term) => text.includes(term));

/** The best matches of one kind. Among equals, the first stays first. */
class Best {
  private matched = 0;
  private readonly byRank = RANKS.map((): SearchHit[] => []);

  add(rank: number, hit: () => SearchHit) {
    this.matched++;
    const hits = this.byRank[rank];
    if (hits && hits.length < MOST_HITS) hits.push(hit());
  }

  group() {
    const rank = this.byRank.findIndex((hits) => hits.length);
    return { rank, matched: this.matched, hits: this.byRank.flat().slice(0, MOST_HITS) };
  }
}

const lastPart = (id: string) => id.slice(id.lastIndexOf("/") + 1);

const labelsOf = oncePer(({ metadata }: Cluster) =>
  searchText(Object.entries(metadata.labels ?? {}).map((label) => label.join("="))),
);

const releasesIn = oncePer(({ readable, corrupt }: Installed) =>
  [...readable, ...corrupt].map((release) => {
    const chart = "chart" in release ? release.chart : undefined;
    return { release, chart, text: searchText([release.name, release.namespace, chart]) };
  }),
);

const bundlesIn = oncePer((deployments: BundleDeployment[]) => deployments.map(bundleIdOf));

const textOfChange = oncePer(({ headline, cause, releases, clusters }: Omit<Change, "id">) =>
  searchText([headline, cause, ...releases, ...clusters]),
);

type Found = Record<SearchKind, Best>;

function searchCluster(source: Source, cluster: string, terms: string[], found: Found) {
  const object = source.fleet().find(CLUSTERS, cluster);
  // Rancher calls an imported cluster c-m-abc12, and people know it by this.
  const displayName = object?.metadata.labels?.[LABEL.displayName];
  const names = present([lastPart(cluster), displayName?.toLowerCase()]);
  const own = searchText([cluster, displayName]);
  const rest = terms.filter((term) => !own.includes(term));
  if (hasAll(object ? labelsOf(object) : "", rest))
    found.cluster.add(Math.min(...names.map((name) => rankOf(name, terms))), () => ({
      kind: "cluster",
      id: cluster,
      name: lastPart(cluster),
      detail: unique(present([displayName !== lastPart(cluster) && displayName, workspaceOf(cluster)])).join(", "),
    }));

  // "shop prod-1" means prod-1 before prod-10.
  const isNamed = names.some((name) => terms.includes(name));
  const rankOn = (name: string) => Math.max(rankOf(name, terms), Number(!isNamed && rest.length < terms.length));
  const { state, installed } = source.cluster(cluster);
  if (state === "read" && installed) {
    for (const { release, chart, text } of releasesIn(installed))
      if (hasAll(text, rest))
        found.release.add(rankOn(release.name), () => ({
          kind: "release",
          id: `${cluster}/${addressText(release)}`,
          name: release.name,
          cluster,
          detail: present([release.namespace, chart]).join(", "),
        }));
    return;
  }
  for (const id of bundlesIn(source.fleet().deploymentsOn(cluster)))
    if (hasAll(id, rest))
      found.deployment.add(rankOn(lastPart(id)), () => ({ kind: "deployment", id, name: lastPart(id), cluster }));
}

function searchChanges({ deletions, upgrades, reviews }: Changes, terms: string[], found: Best) {
  const offer = (kind: SearchHit["kind"], id: string, change: Omit<Change, "id">) => {
    const isId = terms.length === 1 && terms[0] === id;
    if (!isId && !hasAll(textOfChange(change), terms)) return;
    // A hold is not named after its release, so the release's own page comes first.
    const rank = isId ? 0 : change.releases.some((name) => rankOf(name, terms) < 3) ? 2 : 3;
    found.add(rank, () => ({ kind, id, name: change.headline, detail: change.cause }));
  };
  for (const change of deletions) offer("deletion", change.id, change);
  for (const change of upgrades) offer("upgrade", change.id, change);
  for (const change of reviews) offer("review", change.subject, change);
}

/** Every word must occur. A slash parts words too, so that an id can be pasted. */
export function searchIn(source: Source, changes: Changes, query: string): SearchResults {
  const terms = unique(searchTerms(query.replaceAll("/", " ")));
  if (!terms.length) return { groups: [] };
  if (terms.length > MOST_WORDS) throw new HttpError(400, `A search can have at most ${MOST_WORDS} words.`);
  const fleet = source.fleet();
  const found = Object.fromEntries(SEARCH_KINDS.map((kind) => [kind, new Best()])) as Found;
  for (const cluster of fleet.clusterIds()) searchCluster(source, cluster, terms, found);
  for (const id of bundleIds(fleet).filter((id) => hasAll(id, terms))) {
    const name = lastPart(id);
    found.bundle.add(rankOf(name, terms), () => ({ kind: "bundle", id, name, detail: workspaceOf(id) }));
  }
  searchChanges(changes, terms, found.hold);
  const groups = SEARCH_KINDS.map((kind) => ({ kind, ...found[kind].group() })).filter(({ matched }) => matched);
  return { groups: groups.sort((a, b) => a.rank - b.rank).map(({ rank: _, ...group }) => group) };
}
