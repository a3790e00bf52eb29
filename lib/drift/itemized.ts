import { isRecord } from "@/lib/kube/documents";
import { below, keysOf } from "@/lib/kube/pointer";
import { evidentKeys } from "./list-keys";
import type { Located } from "./types";

/** Maps whose entries have nothing to do with each other. */
const OF_ENTRIES = /(^\/(data|binaryData)|\/metadata\/(labels|annotations))$/;

/** Where the live side has the value, or would have it. */
export const livePlaceOf = ({ desiredPath, livePath, liveParent }: Located) =>
  livePath ?? (liveParent === undefined ? desiredPath : liveParent + desiredPath.slice(desiredPath.lastIndexOf("/")));

const isNothing = (value: unknown) => value === undefined || value === null;

function partKeysOf(path: string, whole: unknown) {
  if (Array.isArray(whole)) return evidentKeys(keysOf(path).at(-1) ?? "", whole) ? Object.keys(whole) : [];
  return isRecord(whole) && OF_ENTRIES.test(path) ? Object.keys(whole).filter((key) => !isNothing(whole[key])) : [];
}

/**
 * A list with keys, or a map of labels or data, that only one side has is one difference for each item. So the first
 * variable that someone gives a container reads like the second. `desired` and `live` are the values at the difference.
 */
export function itemized(difference: Located, desired: unknown, live: unknown): Located[] {
  const { desiredPath, livePath, liveParent: _, ...verdict } = difference;
  const list = livePlaceOf(difference);
  const moved = list !== desiredPath && { liveParent: list };
  const parts = (whole: unknown) => partKeysOf(desiredPath, whole);
  const removed = isNothing(live) ? parts(desired).map((key) => below(desiredPath, key)) : [];
  if (removed.length) return removed.map((path) => ({ ...verdict, path, desiredPath: path, ...moved }));
  if (!isNothing(desired) || livePath === undefined || !parts(live).length) return [difference];
  return parts(live).map((key) => ({
    ...verdict,
    path: below(livePath, key),
    desiredPath: below(desiredPath, Array.isArray(live) ? "-" : key),
    livePath: below(livePath, key),
  }));
}
