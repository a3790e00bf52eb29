import type { Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { itemized } from "../itemized";
import type { Located } from "../types";
import {
  compareData,
  type DataPair,
  type DataVerdict,
  drift,
  equivalent,
  judgePlainly,
  keysOfBoth,
  located,
  pairAt,
} from "./data";
import { type ClusterIdentity, judgeInjected, leadsToInjected, type ValueAtPath } from "./injected";
import { inEffect } from "./merge";

interface BySide<T> {
  left?: T;
  right?: T;
}

export interface ValuesOptions {
  /** The defaults of each side's chart. */
  defaults?: BySide<Values>;
  /** Where each side is deployed. A file has none. */
  clusters?: BySide<ClusterIdentity>;
}

interface Spot extends DataPair {
  defaults: DataPair;
  /** Whether the chart has the map that holds this key, so that a key with no default is known to have none. */
  hasKnownDefault: boolean;
}

const NULL_OR_EMPTY = equivalent(
  "One side is null and the other an empty list, which probably has no effect: if, with and range treat them alike, though toYaml and hasKey do not.",
);

const isEmptyList = (value: unknown) => Array.isArray(value) && value.length === 0;

function judgeValue(pair: DataPair): DataVerdict {
  const both = [pair.left, pair.right];
  return both.includes(null) && both.some(isEmptyList) ? NULL_OR_EMPTY : judgePlainly(pair);
}

/** One side sets what the other leaves to its chart. */
function judgeOneSided(spot: Spot): DataVerdict {
  const [side, other] = spot.left === undefined ? (["right", "left"] as const) : (["left", "right"] as const);
  const [given, fallback] = [spot[side], spot.defaults[other]];
  if (fallback === undefined) {
    if (given !== null) return judgePlainly(spot);
    return spot.hasKnownDefault
      ? equivalent("The chart has no default for this null to delete, so it probably has no effect.")
      : drift("Only one side sets it, to null, which deletes the chart's default if it has one.");
  }
  if (given === null && fallback !== null && !isEmptyList(fallback))
    return drift("One side sets it to null, which deletes the chart's default.");
  const effect = given === null ? null : inEffect(given, spot.defaults[side]);
  const differences = compareData({ path: spot.path, left: effect, right: fallback }, judgeValue);
  if (differences.some(({ verdict }) => verdict === "drift"))
    return drift("One side sets it, and the other has the chart's default.");
  const deciding = differences.find(({ verdict }) => verdict === "unknown") ?? differences[0];
  if (deciding) return { verdict: deciding.verdict, reason: deciding.reason };
  return isRecord(given)
    ? equivalent("An empty map does not clear the chart's default, so it has no effect.")
    : equivalent("It equals the chart's default. That has no effect now, but pins the value when the chart changes.");
}

function compareKeys(spot: Spot, sides: [ValueAtPath, ValueAtPath]): Located[] {
  const { defaults } = spot;
  const hasKnownDefault = isRecord(defaults.left) && isRecord(defaults.right);
  return keysOfBoth(spot).flatMap((key) =>
    walk({ ...pairAt(spot, key), defaults: pairAt(defaults, key), hasKnownDefault }, sides),
  );
}

/** A map that only one side has is one difference, unless its keys have more to say. */
function compareLoneMap(spot: Spot, sides: [ValueAtPath, ValueAtPath]): Located[] {
  const below = compareKeys(spot, sides);
  const otherDefault = spot.left === undefined ? spot.defaults.left : spot.defaults.right;
  const isTold = isRecord(otherDefault) ? below.length > 0 : below.some(({ verdict }) => verdict === "injected");
  return isTold ? below : [located(spot, judgeOneSided(spot))];
}

/** Rancher fills in a bare `global:` as it does an absent one. */
function injectedOverNull(spot: Spot, sides: [ValueAtPath, ValueAtPath]) {
  const both = [spot.left, spot.right];
  if (!both.includes(null) || !both.some(isRecord) || !leadsToInjected(spot.path)) return undefined;
  const below = compareKeys(spot, sides);
  return below.length > 0 && below.every(({ verdict }) => verdict === "injected") ? below : undefined;
}

function walk(spot: Spot, sides: [ValueAtPath, ValueAtPath]): Located[] {
  const { left, right } = spot;
  if (left === right) return [];
  if (isRecord(left) && isRecord(right)) return compareKeys(spot, sides);
  const injected = judgeInjected(spot, ...sides);
  if (left !== undefined && right !== undefined)
    return injected ? [located(spot, injected)] : (injectedOverNull(spot, sides) ?? compareData(spot, judgeValue));
  return isRecord(left ?? right) ? compareLoneMap(spot, sides) : compareLoneValue(spot, injected);
}

function compareLoneValue(spot: Spot, injected: DataVerdict | undefined): Located[] {
  const { left, right } = spot;
  const judgement = judgeOneSided(spot);
  // Whoever wrote it, a value that equals the default changes nothing.
  const isHarmless = judgement.verdict === "equivalent" && injected?.verdict !== "injected";
  const whole = located(spot, isHarmless ? judgement : (injected ?? judgement));
  // Against a default that has items of its own, those of the one side are not simply added.
  const fallback = (left === undefined ? spot.defaults.left : spot.defaults.right) ?? [];
  return whole.verdict === "drift" && isEmptyList(fallback) ? itemized(whole, left, right) : [whole];
}

/** Every difference between two sets of values that were given to Helm, each with a verdict. */
export function compareValues(left: Values, right: Values, { defaults, clusters }: ValuesOptions = {}): Located[] {
  const root = { path: "", left: defaults?.left, right: defaults?.right };
  return compareKeys({ path: "", left, right, defaults: root, hasKnownDefault: false }, [
    { values: left, cluster: clusters?.left },
    { values: right, cluster: clusters?.right },
  ]);
}
