import { groupBy } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { idOf, type KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey } from "@/lib/kube/object-keys";

/** Which object of one file is which of the other. */

export type ObjectPair = { desired: KubeObject; live?: KubeObject } | { desired?: undefined; live: KubeObject };

export const describe = (object: KubeObject) => `${object.kind} ${idOf(object)}`;

export function mismatchOf(desired: KubeObject, live: KubeObject) {
  if (kindKey(desired) !== kindKey(live)) return "kinds";
  const [ours, theirs] = [desired.metadata, live.metadata];
  const isGenerated =
    ours.name === (ours as { generateName?: string }).generateName && theirs.name.startsWith(ours.name);
  if (ours.name !== theirs.name && !isGenerated) return "names";
  return ours.namespace && theirs.namespace && ours.namespace !== theirs.namespace ? "namespaces" : undefined;
}

/** Of an object that a file has twice, the last counts, as it does when the file is applied. */
const distinct = (objects: KubeObject[]) => [...new Map(objects.map((object) => [objectKey(object), object])).values()];

/** In the order of the desired file, and then what only the live one has. */
export function pairObjects(declared: KubeObject[], found: KubeObject[]): ObjectPair[] {
  const unpaired = new Set(distinct(found));
  const byKind = groupBy([...unpaired], kindKey);
  const pairs = distinct(declared).map((desired): ObjectPair => {
    const [live, other] = (byKind.get(kindKey(desired)) ?? []).filter((one) => !mismatchOf(desired, one));
    if (!live) return { desired };
    if (other)
      throw new InputError(
        `${describe(desired)} could be ${describe(live)} or ${describe(other)}. Give the live objects of one namespace, or leave one of these out.`,
      );
    unpaired.delete(live);
    // Helm gives an object the release's namespace, and the API server clears that of a cluster-scoped one.
    const { name, namespace } = live.metadata;
    return { desired: { ...desired, metadata: { ...desired.metadata, name, namespace } }, live };
  });
  return [...pairs, ...[...unpaired].map((live) => ({ live }))];
}
