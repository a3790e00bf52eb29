import { unique } from "@/lib/base/collections";
import type { DeletionItem } from "@/lib/server/views/fleet";

/** What an admin has selected, and how the URL keeps it. Neither ever grows by itself. All pure. */

const ONLY = "only:";
const EXCEPT = "except:";
/** With its escapes, a much longer list would make a URL that servers refuse. */
const LONGEST_IN_URL = 3_000;
/** In the URL in place of such a list. It selects nothing. */
const UNLISTED = "unlisted";

type Item = Pick<DeletionItem, "id" | "cluster" | "title">;

export const AXES = { clusters: "cluster", releases: "title" } as const;
export type AxisName = keyof typeof AXES;

export interface Choice extends Record<AxisName, Set<string>> {
  /** The ids of the items that can be selected. A later or a spared one is left out, though both its boxes are ticked. */
  seen: Set<string>;
}

/** `items` is a checksum of what was selected. */
export type ChoiceParams = Record<AxisName | "items", string | null>;

export const valuesOf = (all: Item[], axis: AxisName) => unique(all.map((item) => item[AXES[axis]]));

export const tickedIn = <T extends Item>(all: T[], { clusters, releases }: Pick<Choice, AxisName>) =>
  all.filter(({ cluster, title }) => clusters.has(cluster) && releases.has(title));

export const selectedIn = <T extends Item>(all: T[], choice: Choice) =>
  tickedIn(all, choice).filter(({ id }) => choice.seen.has(id));

function checksum(items: Item[]) {
  const ids = items.map(({ id }) => id).sort();
  return [...ids.join()].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) >>> 0, 0).toString(36);
}

function valuesFrom(param: string | null, all: string[]): Set<string> {
  if (param === null) return new Set(all);
  const prefix = [ONLY, EXCEPT].find((candidate) => param.startsWith(candidate));
  if (!prefix) return new Set();
  const named = new Set(param.slice(prefix.length).split(","));
  return new Set(all.filter((value) => named.has(value) === (prefix === ONLY)));
}

function paramOf(chosen: Set<string>, all: string[]) {
  const lists = [ONLY + [...chosen].join(), EXCEPT + all.filter((value) => !chosen.has(value)).join()];
  return lists.find(({ length }) => length <= LONGEST_IN_URL) ?? UNLISTED;
}

/** A URL with no choice selects all that is there now. One whose lists have come to name other items selects none. */
export function choiceFrom(params: ChoiceParams, all: Item[]): Choice {
  const [clusters, releases] = [
    valuesFrom(params.clusters, valuesOf(all, "clusters")),
    valuesFrom(params.releases, valuesOf(all, "releases")),
  ];
  const isSame = params.items === null || params.items === checksum(tickedIn(all, { clusters, releases }));
  return { clusters: isSame ? clusters : new Set(), releases, seen: new Set(all.map(({ id }) => id)) };
}

/** The same as a page opens, but what was spared is not selected for the admin beside the rest. */
export function openingChoice(params: ChoiceParams, all: (Item & Pick<DeletionItem, "state">)[]): Choice {
  const choice = choiceFrom(params, all);
  const rest = all.filter(({ state }) => state !== "blocked");
  if (!rest.length || Object.values(params).some((param) => param !== null)) return choice;
  const boxes = { clusters: new Set(valuesOf(rest, "clusters")), releases: new Set(valuesOf(rest, "releases")) };
  const spared = new Set(tickedIn(all, boxes).filter(({ state }) => state === "blocked"));
  return { ...boxes, seen: new Set(all.filter((item) => !spared.has(item)).map(({ id }) => id)) };
}

export const paramsOf = (choice: Choice, all: Item[]): ChoiceParams => ({
  clusters: paramOf(choice.clusters, valuesOf(all, "clusters")),
  releases: paramOf(choice.releases, valuesOf(all, "releases")),
  items: checksum(selectedIn(all, choice)),
});

/** Ticking a box selects what it stands for now. */
export function withValues(choice: Choice, axis: AxisName, values: Set<string>, all: Item[]): Choice {
  const isNewlyTicked = (value: string) => values.has(value) && !choice[axis].has(value);
  const added = all.filter((item) => isNewlyTicked(item[AXES[axis]])).map(({ id }) => id);
  return { ...choice, [axis]: values, seen: new Set([...choice.seen, ...added]) };
}
