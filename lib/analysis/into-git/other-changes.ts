import { isDeepStrictEqual } from "node:util";
import { schemaBelow } from "@/lib/drift/object/values";
import { refOf } from "@/lib/drift/release/finding";
import { bundledSchema, type Schema } from "@/lib/drift/schema/schema";
import type { ObjectId } from "@/lib/drift/types";
import { effectText, placeOf } from "@/lib/drift/wording";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { below, childOf, valueAt } from "@/lib/kube/pointer";
import type { Masker } from "@/lib/masking/masker";
import { meansTheSame, withoutImplied } from "./meaning";
import { identifierOf } from "./places";

/** What differs between two renders of a bundle. */

interface Difference {
  desiredPath: string;
  livePath?: string;
}

/** Not masked. */
export interface ChangedObject {
  before?: KubeObject;
  after?: KubeObject;
  differences: Difference[];
}

interface Sides extends Required<Difference> {
  before: unknown;
  after: unknown;
  name: string;
  schema?: Schema;
}

/** The order of these means nothing, or is minded by the proof. */
const UNORDERED = ["env", "volumes", "volumeMounts", "ports", "imagePullSecrets"];

const sidesAt = (sides: Sides, beforeKey: string, afterKey = beforeKey): Sides => ({
  before: childOf(sides.before, beforeKey),
  after: childOf(sides.after, afterKey),
  name: beforeKey,
  schema: schemaBelow(sides.schema, beforeKey),
  desiredPath: below(sides.desiredPath, beforeKey),
  livePath: below(sides.livePath, afterKey),
});

function inLists(sides: Sides, before: unknown[], after: unknown[]): Difference[] {
  const whole = { desiredPath: sides.desiredPath, livePath: sides.livePath };
  const identify = identifierOf(sides.name, before, after);
  if (!identify)
    return before.length === after.length ? before.flatMap((_, at) => differencesIn(sidesAt(sides, `${at}`))) : [whole];
  const [old = [], now = []] = [before, after].map((items) => items.map(identify));
  const position = (ids: string[], id: string) => (ids.includes(id) ? String(ids.indexOf(id)) : "-");
  const isReordered = `${old.filter((id) => now.includes(id))}` !== `${now.filter((id) => old.includes(id))}`;
  return [
    ...(isReordered && !UNORDERED.includes(sides.name) ? [whole] : []),
    ...[...new Set([...old, ...now])].flatMap((id) =>
      differencesIn(sidesAt(sides, position(old, id), position(now, id))),
    ),
  ];
}

function differencesIn(sides: Sides): Difference[] {
  const { before, after, schema, desiredPath, livePath } = sides;
  if (Array.isArray(before) && Array.isArray(after)) return inLists(sides, before, after);
  if (isRecord(before) && isRecord(after))
    return Object.keys({ ...before, ...after }).flatMap((key) => differencesIn(sidesAt(sides, key)));
  return meansTheSame(before, after, schema) ? [] : [{ desiredPath, ...(after !== undefined && { livePath }) }];
}

export function changesBetween(before: KubeObject[], after: KubeObject[], namespace: string): ChangedObject[] {
  const keyOf = (object: KubeObject) => refKey({ ...refOf(object), namespace: object.metadata.namespace || namespace });
  const [old, now] = [before, after].map((objects) => new Map(objects.map((object) => [keyOf(object), object])));
  return [...new Set([...before, ...after].map(keyOf))].flatMap((key) => {
    const pair = [old?.get(key), now?.get(key)];
    if (isDeepStrictEqual(pair[0], pair[1])) return [];
    const schema = bundledSchema((pair[0] ?? pair[1]) as KubeObject);
    const [left, right] = pair.map((side) => withoutImplied(side, schema) as KubeObject | undefined);
    const differences = differencesIn({ before: left, after: right, name: "", schema, desiredPath: "", livePath: "" });
    return differences.length ? [{ before: left, after: right, differences }] : [];
  });
}

/** Charts put a checksum of their settings into a pod's annotations, so that a change restarts it. */
const isChecksum = ({ desiredPath }: Difference) => /\/metadata\/annotations\/[^/]*checksum/i.test(desiredPath);

/** How much a patch does that nobody asked for. */
export const weightOf = (changes: ChangedObject[]) =>
  changes.flatMap(({ differences }) => differences).filter((difference) => !isChecksum(difference)).length;

const wordsIn = (tree: unknown) => JSON.stringify(tree)?.match(/[\p{L}\p{N}]+/gu) ?? [];
const PLAIN_WORD = /^(true|false|null|\d{1,5}([KMGT]i?|[mskh%])?)$/;

/**
 * An edit by hand chooses values here, and a chart may answer one by printing a secret in a form that no mask knows. So a
 * new value is quoted only if all of its words are on show already: in the old object, or in `shown`.
 */
export function otherChangesText(changes: ChangedObject[], masker: Masker, shown: unknown) {
  return changes.flatMap(({ before, after, differences }): { object: ObjectId; text: string }[] => {
    const { name, ...type } = refOf((before ?? after) as KubeObject);
    const object = { ...type, name: before ? name : String(masker.values(name)) };
    if (!before || !after) return [{ object, text: after ? "It is created" : "It is no longer deployed" }];
    const [desired, live] = masker.objects(before, after, differences);
    const known = new Set([desired, shown].flatMap(wordsIn));
    return differences.map((difference) => {
      const words = wordsIn(difference.livePath === undefined ? undefined : valueAt(live, difference.livePath));
      const isShown = words.every((word) => known.has(word) || PLAIN_WORD.test(word));
      const effect = isShown ? effectText(difference, { desired, live }) : "changes";
      const place = masker.values(placeOf(difference, { desired, live }));
      return { object, text: `${place}: ${isChecksum(difference) ? "changes, which restarts the pods" : effect}` };
    });
  });
}
