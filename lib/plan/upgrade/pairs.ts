import { isWithin, VERSIONS } from "@/lib/fleet/version";
import type { Rendered } from "@/lib/helm/rendering";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import type { ClusterIndex } from "../cluster-index";
import { placed } from "../placement";

/** One object, before and after an upgrade. It has at least one side. */
export interface Pair {
  before?: KubeObject;
  after?: KubeObject;
  /** Set when the new version may or may not have it. `after` is then how it would look. */
  doubt?: string;
  /** The fields of `after` that cannot be known. */
  unknown?: Omit<Rendered["unknownFields"][number], "object">;
  /** The same of `before`, where that is a render and no record. */
  unknownBefore?: string[];
}

export interface Placement {
  index: ClusterIndex;
  namespace: string;
  agentVersion?: string;
  unknownBefore?: Rendered["unknownFields"];
}

export const objectOf = ({ before, after }: Pair) => (after ?? before) as KubeObject;

export function pairsOf(old: KubeObject[], rendered: Rendered, placement: Placement): Pair[] {
  const { index, namespace, agentVersion, unknownBefore = [] } = placement;
  const place = (object: KubeObject) => placed(index, object, namespace);
  const ignoresGroup = isWithin(agentVersion, VERSIONS.matchingWithoutGroup);
  const keyOf = (object: KubeObject) => objectKey(ignoresGroup ? { ...object, apiVersion: "v1" } : object);
  const pairs = new Map<string, Pair>();
  const add = (object: KubeObject, side: (object: KubeObject) => Pair) => {
    const here = place(object);
    pairs.set(keyOf(here), { ...pairs.get(keyOf(here)), ...side(here) });
  };
  for (const object of old) add(object, (before) => ({ before }));
  for (const { object, reason } of rendered.uncertain) add(object, (after) => ({ after, doubt: reason }));
  for (const object of rendered.objects) add(object, (after) => ({ after, doubt: undefined }));
  for (const { object, ...unknown } of rendered.unknownFields) {
    const pair = pairs.get(keyOf(place(object)));
    if (pair) pair.unknown = unknown;
  }
  for (const { object, paths } of unknownBefore) {
    const pair = pairs.get(keyOf(place(object)));
    if (pair) pair.unknownBefore = paths;
  }
  return [...pairs.values()];
}
