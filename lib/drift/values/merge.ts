import { isDeepStrictEqual } from "node:util";
import type { Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { type DataPair, keysOfBoth, pairAt } from "./data";

/**
 * What a chart's templates get, as in `coalesce.go` of Helm. Maps are merged, a null deletes a default, and anything
 * else replaces it. A null that deletes nothing stays.
 */
export function inEffect(given: unknown, fallback: unknown): unknown {
  if (given === undefined) return fallback;
  if (given === null) return fallback === undefined || fallback === null ? null : undefined;
  if (!isRecord(given) || !isRecord(fallback)) return given;
  const entries = Object.keys({ ...fallback, ...given }).map((key) => [
    key,
    inEffect(childOf(given, key), childOf(fallback, key)),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

const takesDefaults = (given: unknown) => given === undefined || isRecord(given);

function withChanged(given: DataPair, defaults: DataPair): Omit<DataPair, "path"> {
  const { left, right } = defaults;
  if (left === undefined || right === undefined || isDeepStrictEqual(left, right)) return given;
  if (!isRecord(left) || !isRecord(right))
    return given.left === undefined && given.right === undefined ? defaults : given;
  if (!takesDefaults(given.left) || !takesDefaults(given.right)) return given;
  const children = keysOfBoth(defaults).map((key) => ({
    key,
    ...withChanged(pairAt(given, key), pairAt(defaults, key)),
  }));
  const sideOf = (side: "left" | "right") => {
    const set = children.filter((child) => child[side] !== undefined).map((child) => [child.key, child[side]]);
    return set.length ? { ...(given[side] as Values), ...Object.fromEntries(set) } : given[side];
  };
  return { left: sideOf("left"), right: sideOf("right") };
}

/**
 * Writes into both sides each default that neither sets and that differs between their charts, since it changes what
 * is in effect. A key that only one of the charts has is a change of the chart, not of a value.
 */
export function withChangedDefaults(given: [Values, Values], defaults: [Values, Values]): [Values, Values] {
  const pairOf = ([left, right]: [Values, Values]) => ({ path: "", left, right });
  const { left, right } = withChanged(pairOf(given), pairOf(defaults));
  return [left as Values, right as Values];
}
