import { present } from "@/lib/base/collections";
import { itemsOf } from "@/lib/drift/object/values";
import { placeText } from "@/lib/drift/wording";
import { childOf } from "@/lib/kube/pointer";
import { at, type Edit, type Keys, pointerTo } from "./edits";
import type { PatchStep } from "./types";
import { yamlOf } from "./yaml-text";

/** Says an edit in words. It names the deepest key that is there already, so that following it makes no second one. */

export interface Spot {
  file: string;
  /** The file's documents before the edit, masked. */
  documents: unknown;
  /** How many of the edit's keys lead to what `part` names. */
  depth: number;
  /** Such as `the entry "prod" of targetCustomizations`. */
  part?: string;
}

function itemText(list: unknown, index: number) {
  const name = at(list, [index, "name"]);
  return `item ${index + 1}${typeof name === "string" ? ` (${name})` : ""}`;
}

function listStep(list: unknown, index: number, { value, inserts }: Edit, items: unknown[]) {
  if (value === undefined) return { action: "remove", what: `remove ${itemText(list, index)}.` } as const;
  if (!inserts)
    return { action: "set", what: `replace ${itemText(list, index)} with:`, yaml: yamlOf([value]) } as const;
  const place = index < itemsOf(list).length ? `directly before ${itemText(list, index)}` : "at the end";
  return { action: "insert", what: `add this ${place}:`, yaml: yamlOf(items) } as const;
}

function mapStep(map: unknown, key: string, { value }: Edit) {
  if (value === undefined) return { action: "remove", what: `remove ${key}.` } as const;
  const what = childOf(map, key) === undefined ? "add:" : `replace ${key} with:`;
  return { action: "set", what, yaml: yamlOf({ [key]: value }) } as const;
}

/** The edit's value is masked. `items` are all that it inserts, where that is more than one. */
export function stepOf({ file, documents, depth, part }: Spot, edit: Edit, items = [edit.value]): PatchStep {
  const { keys } = edit;
  const [holderKeys, key = ""]: [Keys, Keys[number] | undefined] = [keys.slice(0, -1), keys.at(-1)];
  const holder = at(documents, holderKeys);
  const inside = holderKeys.slice(depth);
  const path =
    inside.length > 0 && placeText(pointerTo(inside), at(documents, keys.slice(0, depth)), { areValues: true });
  const isList = typeof key === "number";
  const { what, ...step } = isList ? listStep(holder, key, edit, items) : mapStep(holder, key, edit);
  const place = path ? `${isList ? "in the list" : "under"} ${path}` : !part && "at the top level";
  return { ...step, file, keys, text: present([`In ${file}`, part && `in ${part}`, place, what]).join(", ") };
}
