import { isRecord } from "@/lib/kube/documents";
import { AGENT_MANAGER } from "@/lib/kube/managed-fields";
import type { KubeObject } from "@/lib/kube/object";
import { isAtOrBelow, keysOf, setAt, valueAt } from "@/lib/kube/pointer";
import { livePlaceOf } from "./itemized";
import { textOf } from "./object/values";
import type { Located } from "./types";
import { GONE, swept } from "./without-noise";

/** What a revert writes to one object. All pure. */

export const REVERT_MANAGER = "holdfast-revert";

const parentOf = (pointer: string) => pointer.slice(0, pointer.lastIndexOf("/"));
const isBelow = (pointer: string | undefined, ancestor: string | undefined) =>
  pointer !== undefined && ancestor !== undefined && pointer !== ancestor && isAtOrBelow(pointer, ancestor);
const contains = (outer: Located, inner: Located) =>
  isBelow(inner.livePath, outer.livePath) ||
  (!outer.desiredPath.endsWith("/-") && isBelow(inner.desiredPath, outer.desiredPath));

/** A list whose order has changed goes back as a whole. This is what that would overwrite besides the chosen differences. */
export const overwrittenBy = (chosen: Located[], all: Located[]) =>
  all.find(
    (other) => other.verdict !== "equivalent" && !chosen.includes(other) && chosen.some((one) => contains(one, other)),
  );

/** The API server folds a Secret's `stringData` into `data`. */
function declaredAt(desired: KubeObject, difference: Located) {
  const { desiredPath } = difference;
  const [place, value] = [livePlaceOf(difference), structuredClone(valueAt(desired, desiredPath))];
  if (desired.kind !== "Secret" || value === undefined || !isAtOrBelow(parentOf(desiredPath), "/stringData"))
    return { place, value };
  return { place: place.replace(/^\/stringData/, "/data"), value: Buffer.from(textOf(value)).toString("base64") };
}

/** Where all items of a list have gone, so has the list. `place` and `desiredPath` are equally deep. */
function makeParents(tree: KubeObject, place: string, desired: KubeObject, desiredPath: string) {
  const [parent, declared] = [parentOf(place), parentOf(desiredPath)];
  if (valueAt(tree, parent) != null) return;
  makeParents(tree, parent, desired, declared);
  setAt(tree, parent, Array.isArray(valueAt(desired, declared)) ? [] : {});
}

/** The live object, with the declared values at these differences and everything else as it is. */
export function revertedObject(desired: KubeObject, live: KubeObject, differences: Located[]): KubeObject {
  const tree = structuredClone(live);
  const lacking: { list: unknown[]; at: number; value: unknown }[] = [];
  for (const difference of differences.filter((one) => !differences.some((other) => contains(other, one)))) {
    const { place, value } = declaredAt(desired, difference);
    makeParents(tree, place, desired, difference.desiredPath);
    const list = valueAt(tree, parentOf(place));
    if (difference.livePath === undefined && Array.isArray(list))
      lacking.push({ list, at: Number(keysOf(place).at(-1)), value });
    else setAt(tree, place, value === undefined ? GONE : value);
  }
  // Last, since it moves the items that the other paths name. An env entry must stand before those that refer to it.
  for (const { list, at, value } of lacking.sort((a, b) => a.at - b.at)) list.splice(at, 0, value);
  return swept(tree) as KubeObject;
}

function mergedFields(ours: unknown, theirs: unknown): unknown {
  if (!isRecord(ours) || !isRecord(theirs)) return ours ?? theirs;
  const keys = [...new Set([...Object.keys(theirs), ...Object.keys(ours)])];
  return Object.fromEntries(keys.map((key) => [key, mergedFields(ours[key], theirs[key])]));
}

/**
 * The object's field managers, with what the revert wrote given to Fleet's agent. The agent never forces a conflict, so
 * its next change to a field that stayed the revert's would fail. Absent when the revert owns nothing.
 */
export function managersAfterRevert({ metadata }: KubeObject, appliesServerSide: boolean) {
  const entries = metadata.managedFields ?? [];
  const ours = entries.find(({ manager }) => manager === REVERT_MANAGER);
  if (!ours) return undefined;
  const operation = appliesServerSide ? "Apply" : "Update";
  const agents = entries.find((it) => it.manager === AGENT_MANAGER && it.operation === operation && !it.subresource);
  const others = entries.filter((entry) => entry !== ours && entry !== agents);
  // The fields of two versions of a kind need not be the same. Nobody's fields conflict with nothing.
  if (agents && agents.apiVersion !== ours.apiVersion) return [...others, agents];
  const fieldsV1 = mergedFields(ours.fieldsV1, agents?.fieldsV1);
  return [...others, { ...(agents ?? ours), manager: AGENT_MANAGER, operation, fieldsV1 }];
}
