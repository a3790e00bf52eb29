import { bundledSchema, type Schema } from "@/lib/drift/schema/schema";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { CRDS } from "@/lib/kube/resources";

const DIRECTIVE = /^\$(patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;
const directiveOf = (value: unknown) => childOf(value, "$patch");

/** New items come first, as they do in Kubernetes, and the others stay where they were. */
function mergedList(original: unknown[], patch: unknown[], { keys = [], element }: Schema) {
  if (patch.some((item) => directiveOf(item) === "replace")) return patch.filter((item) => !directiveOf(item));
  const [key] = keys;
  const idOf = (item: unknown) => (key ? childOf(item, key) : item);
  if (patch.some((item) => idOf(item) === undefined)) throw new Error("An item lacks its key");
  const textOf = (item: unknown) => JSON.stringify(idOf(item));
  // Reversed, so that the first of two items with one key is found.
  const places = new Map(original.map((item, index) => [textOf(item), index] as const).reverse());
  const placeOf = (item: unknown) => places.get(textOf(item)) ?? -1;
  const touched = new Set(patch.map(placeOf));
  const untouched = [...original.keys()].filter((index) => !touched.has(index)).reverse();
  const result: unknown[] = [];
  for (const item of patch.filter((it) => directiveOf(it) !== "delete")) {
    const place = placeOf(item);
    while ((untouched.at(-1) ?? place) < place) result.push(original[untouched.pop() as number]);
    result.push(merged(original[place], item, element ?? {}));
  }
  return [...result, ...untouched.reverse().map((index) => original[index])];
}

function withDirectives(original: Record<string, unknown>, patch: Record<string, unknown>) {
  const isRetained = (key: string) => !Array.isArray(patch.$retainKeys) || patch.$retainKeys.includes(key);
  return Object.entries(directiveOf(patch) ? {} : original)
    .filter(([key]) => isRetained(key))
    .map(([key, value]): [string, unknown] => {
      const dropped = patch[`$deleteFromPrimitiveList/${key}`];
      return [
        key,
        Array.isArray(value) && Array.isArray(dropped) ? value.filter((it) => !dropped.includes(it)) : value,
      ];
    });
}

/** With a schema this is a strategic merge, and without one a JSON merge patch. */
function merged(original: unknown, patch: unknown, schema: Schema | undefined): unknown {
  if (Array.isArray(patch) && schema?.keys) return mergedList(Array.isArray(original) ? original : [], patch, schema);
  if (!isRecord(patch)) return patch;
  if (schema && directiveOf(patch) === "delete") return {};
  const before = isRecord(original) ? original : {};
  const result = new Map(schema ? withDirectives(before, patch) : Object.entries(before));
  for (const [key, value] of Object.entries(patch).filter(([name]) => !(schema && DIRECTIVE.test(name)))) {
    const below = schema && (schema.fields?.get(key) ?? schema.element ?? {});
    if (value === null) result.delete(key);
    else result.set(key, merged(result.get(key), value, below));
  }
  return Object.fromEntries(result);
}

/** Fleet merges the lists of Kubernetes' own kinds by key, and replaces those of any other. */
export function mergePatched(original: unknown, patch: unknown) {
  const type = { apiVersion: `${childOf(original, "apiVersion")}`, kind: `${childOf(original, "kind")}` };
  return merged(original, patch, type.kind === CRDS.kind ? undefined : bundledSchema(type));
}
