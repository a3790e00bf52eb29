import { isDeepStrictEqual } from "node:util";
import { schemaBelow } from "@/lib/drift/object/values";
import { bundledSchema, type Schema } from "@/lib/drift/schema/schema";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { childOf } from "@/lib/kube/pointer";
import { CRDS } from "@/lib/kube/resources";
import { at, editsBetween, pointerTo, withEdits } from "./edits";

/** The two kinds of patch that Fleet's overlays and kustomize take. */

function ofList(before: unknown[], after: unknown[], key: string, element: Schema | undefined) {
  const among = (items: unknown[], item: unknown) => items.find((it) => childOf(it, key) === childOf(item, key));
  const changed = after.filter((item) => !isDeepStrictEqual(among(before, item), item));
  return [
    ...changed.map((item) => ({
      [key]: childOf(item, key),
      ...(ofValue(among(before, item), item, element) as object),
    })),
    ...before.filter((item) => !among(after, item)).map((item) => ({ [key]: childOf(item, key), $patch: "delete" })),
  ];
}

function ofValue(before: unknown, after: unknown, schema: Schema | undefined): unknown {
  const [key] = schema?.keys ?? [];
  if (key && Array.isArray(before) && Array.isArray(after)) return ofList(before, after, key, schema?.element);
  if (!isRecord(before) || !isRecord(after)) return after ?? null;
  const changed = Object.keys({ ...before, ...after }).filter(
    (it) => !isDeepStrictEqual(childOf(before, it), childOf(after, it)),
  );
  return Object.fromEntries(
    changed.map((it) => [it, ofValue(childOf(before, it), childOf(after, it), schemaBelow(schema, it))]),
  );
}

/** It names the items of a list, so it still fits after the chart has changed. Only Kubernetes' own kinds merge lists. */
export const mergePatchOf = (before: KubeObject, after: unknown) =>
  ofValue(before, after, before.kind === CRDS.kind ? undefined : bundledSchema(before)) as Record<string, unknown>;

/** It goes by position, so it first tests that each named item on the way is the one that was meant. */
export function jsonPatchOf(before: KubeObject, after: unknown) {
  const edits = editsBetween(before, after);
  const operations = edits.flatMap(({ keys, value, inserts }, nth) => {
    const tree = withEdits(before, edits.slice(0, nth));
    const tests = keys.flatMap((key, depth) => {
      const name = [...keys.slice(0, depth + 1), "name"];
      const isTested =
        typeof key === "number" && at(tree, name) !== undefined && !(inserts && depth === keys.length - 1);
      return isTested ? [{ op: "test", path: pointerTo(name), value: at(tree, name) }] : [];
    });
    const op = inserts || at(tree, keys) === undefined ? "add" : "replace";
    return [
      ...tests,
      value === undefined ? { op: "remove", path: pointerTo(keys) } : { op, path: pointerTo(keys), value },
    ];
  });
  const isRepeated = (it: unknown, nth: number) => operations.findIndex((other) => isDeepStrictEqual(other, it)) < nth;
  return operations.filter((operation, nth) => operation.op !== "test" || !isRepeated(operation, nth));
}
