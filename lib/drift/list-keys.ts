import { lastValueOfEach } from "@/lib/base/memo";
import { isRecord } from "@/lib/kube/documents";
import { below, childOf, keysOf, valueAt } from "@/lib/kube/pointer";

import type { Located } from "./types";

/** Kubernetes' merge keys, by the name of the list. Custom resources and charts copy these lists with their names. */
const MERGE_KEYS = new Map([
  ["ports", [["containerPort", "protocol"], ["port", "protocol"], ["name"]]],
  ["volumeMounts", [["mountPath"]]],
  ["volumeDevices", [["devicePath"]]],
  ["hostAliases", [["ip"]]],
  ["topologySpreadConstraints", [["topologyKey", "whenUnsatisfiable"]]],
  ["ownerReferences", [["uid"]]],
]);

const isName = (value: unknown) => typeof value === "number" || (typeof value === "string" && value !== "");

const identityOf = (item: unknown, keys: string[]) =>
  JSON.stringify(keys.map((key) => childOf(item, key) ?? (key === "protocol" ? "TCP" : null)));

const tellsApart = (keys: string[], items: unknown[]) =>
  items.every((item) => isRecord(item) && isName(childOf(item, keys[0] ?? ""))) &&
  new Set(items.map((item) => identityOf(item, keys))).size === items.length;

const keysOfList = lastValueOfEach<string[][]>();

/** Each difference in a list asks again. */
const fittingKeys = (listName: string, items: unknown[]) =>
  keysOfList(items, [listName, items.length], () =>
    (MERGE_KEYS.get(listName) ?? [["name"]]).filter((keys) => tellsApart(keys, items)),
  );

/** Where no schema says so: the fields that tell the items of a list apart on every side, if any do. */
export function evidentKeys(listName: string, ...sides: unknown[][]) {
  const [first, ...others] = sides.filter((items) => items.length).map((items) => fittingKeys(listName, items));
  return first?.find((keys) => others.every((fitting) => fitting.some((other) => other.join() === keys.join())));
}

/** A pointer with each item's keys in the place of its index, so that it is the same wherever the item stands. */
function keyedPath(path: string, object: unknown) {
  let [keyed, value, listName] = ["", object, ""];
  for (const key of keysOf(path)) {
    const keys = Array.isArray(value) ? evidentKeys(listName, value) : undefined;
    [value, listName] = [childOf(value, key), key];
    keyed = below(keyed, keys && value !== undefined ? identityOf(value, keys) : key);
  }
  return keyed;
}

/** A difference's path, and the side that it leads into: the desired one, unless only the live one has a value there. */
export const sideAt = (
  { desiredPath, livePath }: Pick<Located, "desiredPath" | "livePath">,
  { desired, live }: { desired?: unknown; live?: unknown },
): [path: string, object: unknown] =>
  livePath === undefined || valueAt(desired, desiredPath) !== undefined
    ? [desiredPath, desired ?? live]
    : [livePath, live];

export const keyedPlaceOf = (...place: Parameters<typeof sideAt>) => keyedPath(...sideAt(...place));

/** Whether the items that both sides have are in another order. `pairs` has the index of each item's partner. */
export const isShuffled = (pairs: (number | undefined)[]) =>
  pairs.filter((index) => index !== undefined).some((index, at, all) => index < (all[at - 1] ?? 0));

/** For each item of `left`, the index of the item of `right` with the same keys. Absent for lists that have no keys. */
export function partnersOf(listName: string, left: unknown[], right: unknown[]) {
  const keys = evidentKeys(listName, left, right);
  if (!keys) return undefined;
  const places = new Map(right.map((item, index) => [identityOf(item, keys), index]));
  return left.map((item) => places.get(identityOf(item, keys)));
}
