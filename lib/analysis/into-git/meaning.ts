import { isDeepStrictEqual } from "node:util";
import { isUnset, isZero, schemaBelow } from "@/lib/drift/object/values";
import type { Schema } from "@/lib/drift/schema/schema";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { nanosOf } from "@/lib/kube/quantity";

/** What a value means to the API server, apart from how a manifest spells it. */

/** The schema has a default for these, but it depends on their neighbours. */
const DEPENDS_ON_OTHERS = ["emptyDir", "imagePullPolicy"];

/** Whether leaving this field out comes to the same. */
export const isImplied = (key: string, value: unknown, schema: Schema | undefined) =>
  isUnset(value) ||
  (schema?.zero === "dropped" && isZero(value)) ||
  (!DEPENDS_ON_OTHERS.includes(key) && isDeepStrictEqual(value, schema?.default));

export function withoutImplied(value: unknown, schema: Schema | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutImplied(item, schema?.element));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, child]) => {
    const field = schemaBelow(schema, key);
    // An entry of a map is there even when it is empty.
    if (schema?.type === "map") return [[key, withoutImplied(child, field)]];
    const bare = isImplied(key, child, field) ? undefined : withoutImplied(child, field);
    return isImplied(key, bare, field) ? [] : [[key, bare]];
  });
  return Object.fromEntries(entries);
}

function withAmounts(value: unknown, schema: Schema | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => withAmounts(item, schema?.element));
  if (isRecord(value)) return mapValues(value, (child, key) => withAmounts(child, schemaBelow(schema, key)));
  return (schema?.type === "quantity" ? nanosOf(value) : undefined) ?? value;
}

export function meansTheSame(a: unknown, b: unknown, schema: Schema | undefined) {
  const [first, second] = [a, b].map((side) => withAmounts(withoutImplied(side, schema), schema));
  return isDeepStrictEqual(first, second);
}
