import type { KubeObject } from "./object";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const mapValues = (record: Record<string, unknown>, change: (value: unknown, key: string) => unknown) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

/** Far below what exhausts the stack of code that walks a value by recursion, and far above any real object. */
export const DEEPEST_JSON = 500;

/** Also true of a value that contains itself. */
export function isNestedTooDeep(value: unknown, levelsLeft = DEEPEST_JSON): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levelsLeft === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isNestedTooDeep(item, levelsLeft - 1));
  for (const key in value) if (isNestedTooDeep(value[key as keyof object], levelsLeft - 1)) return true;
  return false;
}

const DEEPEST_LIST = 10;

const notAnObject = (why?: string) =>
  new Error(`it holds something that is not a Kubernetes object${why ? `: ${why}` : ""}`);

/** YAML reads some names as numbers or switches. */
function nameIn(value: unknown) {
  if (typeof value === "object" && value !== null) throw notAnObject("its name or namespace is a map or a list");
  return String(value ?? "");
}

function itemsOf(items: unknown, defaults: Defaults, depth: number): KubeObject[] {
  if (depth === DEEPEST_LIST) throw notAnObject(`lists are nested deeper than ${DEEPEST_LIST} levels`);
  // Go writes an empty list as null. Anything else would pass for one, and hide what it stands for.
  if (items !== null && !Array.isArray(items)) throw notAnObject("the items of a List are not a list");
  return (items ?? []).flatMap((item) => objectsIn(item, defaults, depth + 1));
}

interface Defaults {
  apiVersion?: unknown;
  kind?: unknown;
}

/**
 * The Kubernetes objects in one parsed document: itself, the items of a list, or none for an empty document.
 * Throws on anything else.
 */
export function objectsIn(document: unknown, defaults: Defaults = {}, depth = 0): KubeObject[] {
  if (document === null || document === undefined) return [];
  if (Array.isArray(document)) return itemsOf(document, {}, depth);
  if (!isRecord(document)) throw notAnObject();
  const { apiVersion = defaults.apiVersion, kind = defaults.kind, metadata, items } = document;
  if (typeof kind === "string" && kind.endsWith("List") && "items" in document)
    return itemsOf(items, { apiVersion, kind: kind.slice(0, -"List".length) }, depth);
  if (typeof apiVersion !== "string" || typeof kind !== "string" || !kind || !isRecord(metadata))
    throw notAnObject("apiVersion, kind or metadata is missing");
  const name = nameIn(metadata.name ?? metadata.generateName);
  // A List whose `items` is misspelt has no name, unlike a custom resource such as an AccessList.
  if (!name && kind.endsWith("List")) throw notAnObject("a List has no items");
  const namespace = metadata.namespace ? nameIn(metadata.namespace) : undefined;
  return [{ ...document, apiVersion, kind, metadata: { ...metadata, name, namespace } }];
}
