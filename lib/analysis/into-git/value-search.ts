import { inEffect } from "@/lib/drift/values/merge";
import type { Values } from "@/lib/helm/yaml";
import type { KubeObject } from "@/lib/kube/object";
import { type ChartValues, keysSetBy, sets, withValueEdit } from "./chart-values";
import { at, type Edit, type Keys } from "./edits";
import { areProved, expectedOf, type Goal, isMet, objectIn } from "./goal";
import { changesBetween, weightOf } from "./other-changes";
import { keysIn, type Place, withPlaces } from "./places";
import { singleChanges } from "./text-values";
import { candidatesFor } from "./value-candidates";

/** Finds the Helm values that give the live value at each place, by rendering the likeliest. */

export const RENDERS_PER_PLACE = 12;
/** After a value that works and also changes something else, this many more are tried for one that does not. */
const FURTHER_TRIES = 3;

export interface Reached {
  edits: Edit[];
  values: Values;
  objects: KubeObject[];
}

export interface Search {
  goal: Goal;
  chart: ChartValues;
  start: Reached;
  /** Values that win over any in git, each with where it is from. */
  overriding: { from: string; values: unknown }[];
  /** Gives nothing if the chart refuses them. */
  render(values: Values): Promise<KubeObject[] | undefined>;
  /** Takes one render from the budget, if any is left. */
  spend(): boolean;
}

/** Why no value was found for a place. */
export type Miss =
  { is: "template" } | { is: "overridden"; keys: Keys; from: string } | { is: "none" | "out-of-budget"; tried: number };

/** Fleet and many charts run values as templates, in which someone could ask for a secret. Two values may be joined. */
export const mayBeTemplate = (tree: unknown): boolean =>
  typeof tree === "object" && tree !== null
    ? Object.entries(tree).flat().some(mayBeTemplate)
    : typeof tree === "string" && /[{$]\{|\{$|^global\.fleet\.clusterLabels\./.test(tree);

/** A text may be made of several values, and then takes one after the other. */
function distanceAt(goal: Goal, place: Place, objects: KubeObject[]) {
  if (areProved(goal, [place], objects)) return 0;
  const object = objectIn(goal, objects);
  const found = at(object, keysIn(object, place.steps));
  const isText = typeof found === "string" && typeof place.value === "string";
  return (isText && singleChanges(found, place.value as string).length) || Number.POSITIVE_INFINITY;
}

class PlaceSearch {
  private tried = 0;
  private overridden?: Miss;
  private isOutOfBudget = false;

  constructor(
    private readonly search: Search,
    private readonly place: Place,
  ) {}

  async from(start: Reached): Promise<Reached | Miss> {
    if (mayBeTemplate(this.place.value)) return { is: "template" };
    let reached: Reached | undefined = start;
    while (reached && distanceAt(this.search.goal, this.place, reached.objects)) reached = await this.closer(reached);
    return reached ?? this.overridden ?? { is: this.isOutOfBudget ? "out-of-budget" : "none", tried: this.tried };
  }

  private async closer(from: Reached) {
    const { goal, chart } = this.search;
    const object = objectIn(goal, from.objects);
    const target = withPlaces(object, goal.places) as KubeObject | undefined;
    if (!object && !target) return undefined;
    const values = inEffect(from.values, chart.defaults) as Values;
    const candidates = candidatesFor({ place: this.place, object, target, values, read: chart.read });
    const least = this.weight(from);
    let best: { reached: Reached; weight: number } | undefined;
    let last = RENDERS_PER_PLACE;
    for (const edits of candidates.filter((some) => !mayBeTemplate(some))) {
      if (this.tried >= last || (best && best.weight <= least)) break;
      const reached = await this.attempt(from, edits);
      if (!reached) continue;
      const weight = this.weight(reached);
      if (!best) last = Math.min(last, this.tried + FURTHER_TRIES);
      if (!best || weight < best.weight) best = { reached, weight };
    }
    return best?.reached;
  }

  private async attempt(from: Reached, edits: Edit[]): Promise<Reached | undefined> {
    const { chart, overriding, render, spend } = this.search;
    this.isOutOfBudget ||= !spend();
    if (this.isOutOfBudget) return undefined;
    this.tried++;
    const values = edits.reduce((own, edit) => withValueEdit(own, chart.defaults, edit), from.values);
    const objects = await render(values);
    if (!objects || !this.isCloser(from.objects, objects)) return undefined;
    for (const keys of edits.map(keysSetBy)) {
      const layer = overriding.findLast((it) => sets(it.values, keys));
      if (!layer) continue;
      this.overridden ??= { is: "overridden", keys, from: layer.from };
      return undefined;
    }
    return { edits: [...from.edits, ...edits], values, objects };
  }

  /** A value that takes other objects away is never the one that was meant. */
  private isCloser(before: KubeObject[], after: KubeObject[]) {
    const { goal } = this.search;
    return (
      distanceAt(goal, this.place, after) < distanceAt(goal, this.place, before) &&
      goal.places.every((place) => isMet(goal, place, after) || !isMet(goal, place, before)) &&
      this.changes(after).every((change) => change.after)
    );
  }

  private changes(objects: KubeObject[]) {
    const { goal, start } = this.search;
    const met = goal.places.filter((place) => isMet(goal, place, objects));
    return changesBetween(expectedOf(goal, met, start.objects, objects), objects, goal.namespace);
  }

  private weight({ objects }: Reached) {
    return weightOf(this.changes(objects));
  }
}

export async function searchValues(search: Search) {
  let reached = search.start;
  const misses = new Map<Place, Miss>();
  for (const place of search.goal.places) {
    if (areProved(search.goal, [place], reached.objects)) continue;
    const result = await new PlaceSearch(search, place).from(reached);
    if ("is" in result) misses.set(place, result);
    else reached = result;
  }
  return { reached, misses };
}
