import { z } from "zod";
import { isFleetObject } from "@/lib/fleet/consequences";
import { firstIssue, shapeProblem } from "@/lib/fleet/shape";
import { DEEPEST_JSON, isNestedTooDeep } from "@/lib/kube/documents";
import type { Inventory } from "@/lib/kube/inventory";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { described } from "../object-outcomes";
import { BUILT_IN, metadata } from "./built-in";
import { text } from "./fields";
import { RECORDS } from "./records";

/** An API server checks the types of what it stores. Nothing has checked a chart's hook, or a file that someone edited. */

const shapesOf = (kinds: Record<string, z.ZodRawShape>) =>
  new Map(Object.entries(kinds).map(([kind, fields]) => [kind, z.object({ metadata, ...fields })]));

const SHAPES = shapesOf(BUILT_IN);
const RECORD_SHAPES = shapesOf(RECORDS);
const ANY_KIND = z.object({ metadata });

const note = z.object({
  gaps: z.array(z.string()),
  exhaustive: z.boolean(),
  capabilities: z.object({ kubeVersion: z.string(), minor: text, apiVersions: z.array(z.string()) }).optional(),
});

/** The first field that the planner or the guard would misread, and why. It never quotes a value. */
export const wrongField = (object: KubeObject) => firstIssue(SHAPES.get(kindKey(object)) ?? ANY_KIND, object);

/** Helm stores a hook long before an API server sees it, and the manifest of a failed deploy too. */
export function asFarAsReadable(stored: KubeObject, doubts: Set<string>): KubeObject {
  const problem = wrongField(stored);
  if (!problem) return stored;
  doubts.add(`In the release, ${described(stored)} has a wrong field, so what follows from it is unknown. ${problem}`);
  const { apiVersion, kind, metadata } = stored;
  return { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } };
}

function wrongSavedField(object: KubeObject, hasRecords: boolean) {
  if (isNestedTooDeep(object)) return `It is nested deeper than the limit of ${DEEPEST_JSON} levels`;
  const record = (hasRecords || "status" in object) && RECORD_SHAPES.get(kindKey(object));
  if (record) return firstIssue(record, object);
  return (isFleetObject(object) ? shapeProblem(object) : undefined) ?? wrongField(object);
}

/**
 * Why one folder of a snapshot cannot be planned from, if it cannot. A cluster's folder may have just the metadata of
 * Holdfast's records.
 */
export function inventoryProblem(inventory: Inventory, hasRecords = true): string | undefined {
  for (const object of inventory.objects) {
    const problem = wrongSavedField(object, hasRecords);
    if (problem) return `${described(object)} has a wrong field. ${problem}`;
  }
  const problem = firstIssue(note, inventory);
  return problem && `a holdfast.yaml has a wrong field. ${problem}`;
}
