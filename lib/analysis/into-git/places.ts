import { isDeepStrictEqual } from "node:util";
import { evidentKeys } from "@/lib/drift/list-keys";
import { isZero, itemsOf, schemaBelow } from "@/lib/drift/object/values";
import type { Schema } from "@/lib/drift/schema/schema";
import type { Located } from "@/lib/drift/types";
import { childOf, keysOf } from "@/lib/kube/pointer";
import { at, edited, type Keys } from "./edits";
import { isImplied, meansTheSame, withoutImplied } from "./meaning";

/** The places at which an object has drifted, in a form that also finds them where a list is in another order. */

export interface ItemStep {
  index: number;
  /** Absent for an item that only its position tells from the others. */
  identify?: (item: unknown) => string;
  /** That of the live item, then that of the declared one. They differ when the edit was to its key. */
  identities: string[];
}

export type Step = string | ItemStep;

export interface Place {
  /** The same on every cluster of a row. */
  id: string;
  /** Masked, as in "image of container api: 1.4 → 1.5". */
  text: string;
  /** None for the whole object. */
  steps: Step[];
  /** The live value. Absent where the live object has none. */
  value?: unknown;
  livePath?: string;
  schema?: Schema;
}

/** Gives what tells the items of such a list apart on both sides, if anything but their position does. */
export function identifierOf(listName: string, ...sides: unknown[][]) {
  const keys = evidentKeys(listName, ...sides);
  const partOf = (item: unknown, key: string) => childOf(item, key) ?? (key === "protocol" ? "TCP" : null);
  return keys && ((item: unknown) => JSON.stringify(keys.map((key) => partOf(item, key))));
}

function itemStep(listName: string, lists: unknown[], [desiredKey, liveKey]: (string | undefined)[], isLast: boolean) {
  const [desired = [], live = []] = lists.map(itemsOf);
  const items = [childOf(live, liveKey ?? "-"), childOf(desired, desiredKey ?? "-")];
  const byValue = isLast && items.includes(undefined) ? (item: unknown) => JSON.stringify(item) : undefined;
  const identify = identifierOf(listName, desired, live) ?? byValue;
  const identities = identify ? items.filter((item) => item !== undefined).map(identify) : [];
  return { index: Number(items[0] === undefined ? desiredKey : liveKey), identify, identities };
}

/** For an item that only the live side has, the desired path says nothing. For one that it lacks, there is no live path. */
export function stepsTo({ desiredPath, livePath }: Located, desired: unknown, live: unknown): Step[] {
  const [desiredKeys, liveKeys] = [keysOf(desiredPath), livePath === undefined ? [] : keysOf(livePath)];
  let sides = [desired, live];
  return desiredKeys.map((key, depth): Step => {
    const isItem = sides.some(Array.isArray);
    const keys = [key, liveKeys[depth]];
    const step = isItem ? itemStep(desiredKeys[depth - 1] ?? "", sides, keys, depth === desiredKeys.length - 1) : key;
    const liveKey = liveKeys[depth] ?? (typeof step === "string" ? step : indexIn(sides[1], step));
    sides = [childOf(sides[0], key), childOf(sides[1], String(liveKey))];
    return step;
  });
}

function indexIn(list: unknown, { index, identify, identities }: ItemStep) {
  const items = itemsOf(list);
  if (!identify) return index < items.length ? index : -1;
  const known = items.map(identify);
  return identities.map((identity) => known.indexOf(identity)).find((found) => found >= 0) ?? -1;
}

/** Where this object has the place, or would have it. An item that it lacks has the position -1. */
export function keysIn(object: unknown, steps: Step[]): Keys {
  const keys: Keys = [];
  for (const step of steps) keys.push(typeof step === "string" ? step : indexIn(at(object, keys), step));
  return keys;
}

export const schemaAt = (schema: Schema | undefined, steps: Step[]) =>
  steps.reduce((parent, step) => schemaBelow(parent, typeof step === "string" ? step : step.index), schema);

const lacksItemOnTheWay = (object: unknown, keys: Keys) =>
  keys.length > 0 && (object === undefined || keys.slice(0, -1).includes(-1));

/** Whether this object has the live value at the place. */
export function has(object: unknown, { steps, value, schema }: Place) {
  const keys = keysIn(object, steps);
  if (lacksItemOnTheWay(object, keys)) return false;
  const found = at(object, keys);
  const isDropped = Boolean(schema?.zero) && (found === null || (schema?.zero === "dropped" && isZero(found)));
  if (value === undefined) return found === undefined || isDropped;
  return found === undefined ? isImplied(String(keys.at(-1)), value, schema) : meansTheSame(found, value, schema);
}

/** The object with the live value at each of these places that it can have. */
export const withPlaces = (object: unknown, places: Place[]) =>
  places.reduce((tree, place) => {
    const keys = keysIn(tree, place.steps);
    if (has(tree, place) || lacksItemOnTheWay(tree, keys)) return tree;
    const [last, value] = [place.steps.at(-1), withoutImplied(place.value, place.schema)];
    if (keys.at(-1) === -1 && typeof last === "object")
      return edited(tree, { keys: keys.with(-1, last.index), value, inserts: true });
    const result = edited(tree, { keys, value });
    // A list that has lost its last item is not worth declaring.
    const holder = keys.slice(0, -1);
    return isDeepStrictEqual(at(result, holder), []) ? edited(result, { keys: holder }) : result;
  }, object);
