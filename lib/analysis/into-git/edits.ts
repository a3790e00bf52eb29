import { isDeepStrictEqual } from "node:util";
import { diffArrays } from "diff";
import { isZero } from "@/lib/drift/object/values";
import { isRecord } from "@/lib/kube/documents";
import { below, childOf } from "@/lib/kube/pointer";

/** Changes to a tree of JSON values. No function here alters what it is given. */

/** A number is a position in a list. */
export type Keys = (string | number)[];

export interface Edit {
  keys: Keys;
  /** Absent to remove what is there. */
  value?: unknown;
  /** Whether it goes before the item at that position, and not in its place. */
  inserts?: boolean;
}

export const at = (tree: unknown, keys: Keys) => keys.map(String).reduce(childOf, tree);

export const pointerTo = (keys: Keys) => keys.reduce<string>(below, "");

/** Whether one is the other, or lies inside it. */
export const overlaps = (a: Keys, b: Keys) => a.every((key, depth) => depth >= b.length || key === b[depth]);

export const leavesOf = (tree: unknown): unknown[] =>
  typeof tree === "object" && tree !== null ? Object.values(tree).flatMap(leavesOf) : [tree];

/** Makes the maps and lists on the way where they are lacking. */
export function edited(tree: unknown, edit: Edit): unknown {
  const [key, ...rest] = edit.keys;
  if (key === undefined) return edit.value;
  if (edit.value === undefined && at(tree, edit.keys) === undefined) return tree;
  const child = edited(at(tree, [key]), { ...edit, keys: rest });
  if (typeof key === "number") {
    const items = Array.isArray(tree) ? tree : [];
    return items.toSpliced(key, edit.inserts && !rest.length ? 0 : 1, ...(child === undefined ? [] : [child]));
  }
  const entries = new Map(Object.entries(isRecord(tree) ? tree : {}));
  if (child === undefined) entries.delete(key);
  else entries.set(key, child);
  return Object.fromEntries(entries);
}

export const withEdits = <T>(tree: T, edits: Edit[]) => edits.reduce<unknown>(edited, tree) as T;

/** Items that take the place of others are edits of those. */
const editsOfRun = (gone: unknown[], come: unknown[], keys: Keys, position: number): Edit[] => [
  ...gone.slice(come.length).map(() => ({ keys: [...keys, position + come.length] })),
  ...come.flatMap((value, nth) => {
    const place = [...keys, position + nth];
    return nth < gone.length ? editsBetween(gone[nth], value, place) : [{ keys: place, value, inserts: true }];
  }),
];

function editsOfList(before: unknown[], after: unknown[], keys: Keys): Edit[] {
  const runs = diffArrays(before, after, { comparator: isDeepStrictEqual });
  let position = 0;
  return runs.flatMap(({ added, removed, value: items }, index) => {
    if (removed) return runs[index + 1]?.added ? [] : editsOfRun(items, [], keys, position);
    const previous = runs[index - 1];
    const edits = added ? editsOfRun(previous?.removed ? previous.value : [], items, keys, position) : [];
    position += items.length;
    return edits;
  });
}

/** To be made in their order. A map gets its new keys before it loses any, so that it is never empty on the way. */
export function editsBetween(before: unknown, after: unknown, keys: Keys = []): Edit[] {
  if (isDeepStrictEqual(before, after)) return [];
  // In YAML, a map or a list whose last entry is taken away becomes a null.
  if (isZero(before) || isZero(after)) return [{ keys, value: after }];
  if (Array.isArray(before) && Array.isArray(after)) return editsOfList(before, after, keys);
  if (!isRecord(before) || !isRecord(after)) return [{ keys, value: after }];
  return [...new Set([...Object.keys(after), ...Object.keys(before)])].flatMap((key) =>
    editsBetween(childOf(before, key), childOf(after, key), [...keys, key]),
  );
}
