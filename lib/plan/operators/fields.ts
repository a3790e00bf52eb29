import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";

type Scalar = string | number | boolean;

/**
 * An object's values by their paths, as `spec.nodeSets[hot].count`. An item of a list goes by its name or id where it has
 * one, so that a list in another order has the same paths.
 */
export type Fields = ReadonlyMap<string, Scalar>;

export interface FieldChange {
  field: string;
  from?: Scalar;
  to?: Scalar;
}

/** The value of a map with nothing in it, which can mean much: `emptyDir: {}`. */
export const EMPTY = "{}";

function nameOf(item: unknown) {
  if (!isRecord(item)) return undefined;
  const name = item.name ?? item.id ?? (isRecord(item.metadata) ? item.metadata.name : undefined);
  return typeof name === "string" || typeof name === "number" ? name : undefined;
}

function keysOf(list: unknown[]) {
  const names = list.map(nameOf);
  return !names.includes(undefined) && new Set(names).size === names.length ? names : [...list.keys()];
}

/** A list of metadata has nothing else of an object. */
export const hasBody = (object: KubeObject) =>
  Object.keys(object).some((key) => !["apiVersion", "kind", "metadata"].includes(key));

function childrenOf(value: unknown, path: string): [string, unknown][] {
  if (Array.isArray(value)) return keysOf(value).map((key, at) => [`${path}[${key}]`, value[at]]);
  return isRecord(value) ? Object.entries(value).map(([key, child]) => [`${path}.${key}`, child]) : [];
}

/** All that a manifest can declare, but for its name and labels. */
export function fieldsOf(object: KubeObject): Fields {
  const fields = new Map<string, Scalar>();
  const add = (value: unknown, path: string) => {
    if (isRecord(value) && !Object.keys(value).length) fields.set(path, EMPTY);
    else if (typeof value !== "object" && value !== undefined) fields.set(path, value as Scalar);
    for (const [below, child] of childrenOf(value, path)) add(child, below);
  };
  for (const [key, value] of Object.entries(object))
    if (!["apiVersion", "kind", "metadata", "status"].includes(key)) add(value, key);
  add(object.metadata.annotations, "metadata.annotations");
  return fields;
}

export const isBelow = (field: string, parent: string) =>
  field === parent || field.startsWith(`${parent}.`) || field.startsWith(`${parent}[`);

export const hasBelow = (fields: Fields, parent: string) => [...fields.keys()].some((field) => isBelow(field, parent));

export const valuesAt = (fields: Fields, pattern: RegExp) =>
  [...fields].flatMap(([field, value]) => (pattern.test(field) ? [value] : []));

export const changesBetween = (before: Fields, after: Fields): FieldChange[] =>
  [...new Set([...before.keys(), ...after.keys()])]
    .map((field) => ({ field, from: before.get(field), to: after.get(field) }))
    .filter(({ from, to }) => from !== to)
    // A map that is filled or emptied has changed only in what is in it.
    .filter(
      ({ field, from, to }) =>
        !(from === EMPTY && hasBelow(after, field)) && !(to === EMPTY && hasBelow(before, field)),
    );

/** The names of a list's items. */
export const itemsOf = (fields: Fields, list: string) =>
  new Set(
    [...fields.keys()]
      .filter((field) => field.startsWith(`${list}[`))
      .map((field) => field.slice(list.length + 1, field.indexOf("]", list.length))),
  );
