import { isDeepStrictEqual } from "node:util";
import { isComposite, itemsOf } from "@/lib/drift/object/values";
import type { Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { childOf } from "@/lib/kube/pointer";
import { at, type Edit, type Keys } from "./edits";
import { keysIn, type Place, withPlaces } from "./places";
import { imageEdits, replacementOf, singleChanges, typedLike } from "./text-values";
import { EXTRA_OBJECTS, namesFor, scorerFor } from "./value-names";

/** Guesses which Helm values lead to a place. */

export interface Question {
  place: Place;
  /** As it is rendered now, and as it should be at all of its places. One is absent when the place is the whole object. */
  object?: KubeObject;
  target?: KubeObject;
  /** The given values over the chart's defaults. */
  values: Values;
  /** What the chart's templates read. */
  read: string[][];
}

interface Candidate {
  /** The value whose name is scored. */
  keys: Keys;
  edits: Edit[];
  bonus: number;
}

interface Entry {
  keys: Keys;
  value: unknown;
}

const MOST_SINGLE_CHANGES = 8;

const entriesOf = (value: unknown, keys: Keys = []): Entry[] => [
  { keys, value },
  ...(isComposite(value) ? Object.entries(value) : []).flatMap(([key, child]) =>
    entriesOf(child, [...keys, Array.isArray(value) ? Number(key) : key]),
  ),
];

const setting = (keys: Keys, value: unknown, bonus: number): Candidate => ({ keys, edits: [{ keys, value }], bonus });

/** Values that are now what the place has, or a part of that. */
function byOldValue(entries: Entry[], old: unknown, wanted: unknown): Candidate[] {
  if (old === undefined) return [];
  if (wanted === undefined || isComposite(old) || isComposite(wanted))
    return entries.filter(({ value }) => isDeepStrictEqual(value, old)).map(({ keys }) => setting(keys, wanted, 2));
  const [from, to] = [String(old), String(wanted)];
  const texts = [...new Set([to, ...singleChanges(from, to).slice(0, MOST_SINGLE_CHANGES)])];
  return entries.flatMap(({ keys, value }) => {
    if (isComposite(value) || value === null) return [];
    const part = String(value).trim();
    // A short value is often the same by chance.
    const bonus = Math.min(4, part.length / 2);
    return texts.flatMap((text) => {
      const replacement = replacementOf(part, from, text);
      if (replacement === undefined) return [];
      return typedLike(
        value,
        String(value).replace(part, () => replacement),
      ).map((typed) => setting(keys, typed, bonus));
    });
  });
}

function byImage(entries: Entry[], old: unknown, wanted: unknown): Candidate[] {
  if (typeof old !== "string" || typeof wanted !== "string") return [];
  return entries.flatMap(({ keys, value }) => {
    const found = imageEdits(keys, value, old, wanted);
    return found?.edits.length ? [{ keys, edits: found.edits, bonus: found.isOwn ? 6 : 0 }] : [];
  });
}

/** The edits that bring the items that `wanted` has more than `old` into a value that adds to such a list. */
function additions({ keys, value }: Entry, items: unknown[]): Edit[][] {
  const asList = items.map((item, nth) => ({
    keys: [...keys, itemsOf(value).length + nth],
    value: item,
    inserts: true,
  }));
  const pairs = items.map((item) => [childOf(item, "name"), childOf(item, "value")]);
  const isEnv = pairs.flat().every((part) => typeof part === "string");
  const asMap = isEnv ? [pairs.map(([name, text]) => ({ keys: [...keys, String(name)], value: text }))] : [];
  if (Array.isArray(value) || !isRecord(value)) return Array.isArray(value) ? [asList] : [asList, ...asMap];
  return Object.keys(value).length ? asMap : [...asMap, asList];
}

/** `holder` is a value that is named like the field at `depth` of the place. */
function inHolder(holder: Entry, depth: number, { place, object, target }: Question): Edit[][] {
  const field = place.steps.slice(0, depth + 1);
  const rest = place.steps.slice(depth + 1);
  const [old, wanted] = [object, withPlaces(object, [place])].map((side) => at(side, keysIn(side, field)));
  const whole = [{ keys: holder.keys, value: at(target, keysIn(target, field)) }];
  const isNew = (item: unknown) => !itemsOf(old).some((known) => isDeepStrictEqual(known, item));
  const added = itemsOf(wanted).filter(isNew);
  const appended = added.length && added.length === itemsOf(wanted).length - itemsOf(old).length;
  if (appended) return [...additions(holder, added), whole];
  const keys = keysIn(holder.value, rest);
  if (keys.includes(-1)) return [whole];
  return [[{ keys: [...holder.keys, ...keys], value: at(wanted, keysIn(wanted, rest)) }], whole];
}

function byName(entries: Entry[], question: Question): Candidate[] {
  const { place, object } = question;
  const holders = entries.filter(({ keys }) => keys.every((key) => typeof key === "string"));
  return place.steps.flatMap((field, depth) => {
    const below = place.steps.slice(depth + 1);
    // No value stands for all that lies around a container.
    if (typeof field !== "string" || below.slice(1).some((step) => typeof step !== "string")) return [];
    const names = namesFor(field, object?.kind ?? "");
    const isDeep = field === "containers" && below.length > 1;
    return holders
      .filter(({ keys }) => !isDeep && names.includes(String(keys.at(-1)).toLowerCase()))
      .flatMap((holder) =>
        inHolder(holder, depth, question).map((edits, nth) => ({ keys: holder.keys, edits, bonus: 2 - nth / 4 })),
      );
  });
}

/** A switch that turns the object on or off, or a list of further manifests. */
function forWholeObject(entries: Entry[], { object, target }: Question): Candidate[] {
  const isOwnManifest = (value: unknown) =>
    childOf(value, "kind") === object?.kind && at(value, ["metadata", "name"]) === object?.metadata.name;
  return entries.flatMap((entry): Candidate[] => {
    const { keys, value } = entry;
    const name = String(keys.at(-1));
    if (value === Boolean(object)) return [setting(keys, !value, /^(enabled?|create)$/.test(name) ? 1 : 0)];
    if (object) return isOwnManifest(value) ? [setting(keys, undefined, 9)] : [];
    const [edits] = EXTRA_OBJECTS.test(name) ? additions(entry, [target]) : [];
    return edits ? [{ keys, edits, bonus: 3 }] : [];
  });
}

/** The likeliest first. */
export function candidatesFor(question: Question): Edit[][] {
  const { place, object, target, values, read } = question;
  const unset = read.filter((keys) => at(values, keys) === undefined).map((keys) => ({ keys, value: undefined }));
  const entries = [...entriesOf(values).slice(1), ...unset];
  const keys = keysIn(object, place.steps);
  const [old, wanted] = [at(object, keys), at(target, keysIn(target, place.steps))];
  const candidates = place.steps.length
    ? [
        ...(keys.at(-1) === "image" ? byImage(entries, old, wanted) : []),
        ...byOldValue(entries, old, wanted),
        ...byName(entries, question),
      ]
    : forWholeObject(entries, question);
  const score = scorerFor((object ?? target) as KubeObject, keys, values);
  const ranked = candidates
    .map((candidate) => ({ ...candidate, score: score(candidate.keys) + candidate.bonus }))
    .filter(({ edits }) =>
      edits.some(({ keys, value, inserts }) => inserts || !isDeepStrictEqual(at(values, keys), value)),
    )
    .sort((a, b) => b.score - a.score);
  return [...new Map(ranked.map(({ edits }) => [JSON.stringify(edits), edits])).values()];
}
