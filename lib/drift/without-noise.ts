import { isRecord } from "@/lib/kube/documents";
import { below, childOf, isAtOrBelow, keysOf, setAt, valueAt } from "@/lib/kube/pointer";
import { TELLING_VERDICTS } from "./constants";
import type { Difference, Located } from "./types";

export const isTelling = ({ verdict }: Difference) => TELLING_VERDICTS.includes(verdict);

/** Stands where the live side lacks a value, so that the paths of later list items hold until all are placed. */
export const GONE = Symbol("gone");

/** The API server keeps no list whose last item went. */
const isGone = (value: unknown) =>
  value === GONE || (Array.isArray(value) && value.length > 0 && value.every((item) => item === GONE));

export function swept(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== GONE).map(swept);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => (isGone(child) ? [] : [[key, swept(child)]])),
  );
}

function afterSweeping(marked: unknown, pointer: string) {
  let [parent, place] = [marked, ""];
  for (const key of keysOf(pointer)) {
    const gone = Array.isArray(parent) ? parent.slice(0, Number(key)).filter((item) => item === GONE).length : 0;
    place = below(place, gone ? Number(key) - gone : key);
    parent = childOf(parent, key);
  }
  return parent === GONE ? undefined : place;
}

/** The desired side with only the telling differences made to it, and where each of them stands there. */
export function withoutNoise(desired: unknown, live: unknown, differences: Located[]) {
  const root = { tree: structuredClone(desired) };
  const places = new Map<Located, string | undefined>();
  // A list in another order is taken whole, with all that differs inside it.
  const wholeLists: Located[] = [];
  function make(difference: Located) {
    const { desiredPath, livePath } = difference;
    const list = wholeLists.find((one) => isAtOrBelow(desiredPath, one.desiredPath));
    if (list) return livePath && list.desiredPath + livePath.slice(list.livePath?.length);
    const value = livePath === undefined ? undefined : valueAt(live, livePath);
    if (value === undefined && valueAt(desired, desiredPath) === undefined) return undefined;
    if (Array.isArray(value)) wholeLists.push(difference);
    return setAt(root, `/tree${desiredPath}`, value === undefined ? GONE : structuredClone(value)).slice(
      "/tree".length,
    );
  }
  for (const difference of differences.filter(isTelling)) places.set(difference, make(difference));
  return {
    tree: (swept(root) as typeof root).tree,
    placeOf: (difference: Located) => {
      const place = places.get(difference);
      return place === undefined ? undefined : afterSweeping(root.tree, place);
    },
  };
}
