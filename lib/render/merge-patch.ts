import { isDeepStrictEqual } from "node:util";
import { childOf } from "@/lib/drift/pointer";
import { bundledSchema, type Schema } from "@/lib/drift/schema/schema";
import { isRecord } from "@/lib/kube/documents";
import { CRDS } from "@/lib/kube/resources";

const DIRECTIVE = /^\$(patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;
const directiveOf = (value: unknown) => childOf(value, "$patch");

/** New items come first, as they do in Kubernetes, and the others stay where they were. */
function mergedList(original: unknown[], patch: unknown[], { keys = [], element }: Schema) {
  if (patch.some((item) => directiveOf(item) === "replace")) return patch.filter((item) => !directiveOf(item));
  const [key] = keys;
  const idOf = (item: unknown) => (key ? childOf(item, key) : item);
  if (patch.some((item) => idOf(item) === undefined)) throw new Error("An item lacks its key");
  const placeOf = (item: unknown) => original.findIndex((it) => isDeepStrictEqual(idOf(it), idOf(item)));
  const untouched = original.filter((_, index) => !patch.some((item) => placeOf(item) === index));
  const result: unknown[] = [];
  for (const item of patch.filter((it) => directiveOf(it) !== "delete")) {
    while (untouched.length && original.indexOf(untouched[0]) < placeOf(item)) result.push(untouched.shift());
    result.push(merged(original[placeOf(item)], item, element ?? {}));
  }
  return [...result, ...untouched];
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
