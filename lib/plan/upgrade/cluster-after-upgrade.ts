import { isReleaseSecret } from "@/lib/helm/release";
import { isA, type KubeObject, type Labels } from "@/lib/kube/object";
import { CLAIMS, VOLUMES } from "@/lib/kube/resources";
import { ClusterIndex } from "../cluster-index";
import { podLabelsOf } from "../references/backends";
import { isShortLived, isWorkloadKind, templateOf } from "../workloads";
import type { Pair } from "./pairs";

const without = (labels: Labels | undefined, keys: Labels | undefined) =>
  Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => !Object.hasOwn(keys ?? {}, key)));

function written({ before }: Pair, after: KubeObject, live: KubeObject | undefined): KubeObject {
  if (!live) return after;
  const labels = { ...without(live.metadata.labels, before?.metadata.labels), ...after.metadata.labels };
  // A claim is bound by what only its live copy has.
  const body = isA(live, CLAIMS) || isA(live, VOLUMES) ? live : { ...live, ...after };
  return { ...body, metadata: { ...live.metadata, labels } };
}

function podsOf(index: ClusterIndex, owner: KubeObject) {
  const made = new Set([owner]);
  for (const object of made)
    for (const dependant of index.dependantsOf(object).filter(isShortLived)) made.add(dependant);
  return [...made].slice(1);
}

/** A pod keeps the labels that it gets while it runs, such as that of a database's primary, since its successor gets them too. */
function successorOf(pod: KubeObject, live: KubeObject, after: KubeObject): KubeObject {
  const labels = { ...without(pod.metadata.labels, podLabelsOf(live)), ...podLabelsOf(after) };
  const ownerReferences = [{ ...live, ...live.metadata, uid: live.metadata.uid ?? "" }];
  return {
    ...pod,
    metadata: { ...pod.metadata, labels, ownerReferences },
    spec: templateOf(after)?.spec,
  } as KubeObject;
}

/**
 * The cluster once Helm has written the new version, and before it deletes anything. A workload that stops mounting a
 * dropped ConfigMap does not lose it, and neither do the pods that it is about to replace.
 */
export function clusterAfterUpgrade(index: ClusterIndex, pairs: Pair[]): ClusterIndex {
  const replaced = new Set<KubeObject>();
  const objects = pairs.flatMap((pair) => {
    const { after, doubt } = pair;
    if (!after || doubt) return [];
    const live = index.find(after, after.metadata);
    if (!live) return [after];
    const made = isWorkloadKind(live) ? podsOf(index, live) : [];
    for (const object of [live, ...made]) replaced.add(object);
    const pods = made.filter(({ kind }) => kind === "Pod").map((pod) => successorOf(pod, live, after));
    return [written(pair, after, live), ...pods];
  });
  return new ClusterIndex({
    ...index.inventory,
    objects: [...index.objects.filter((object) => !replaced.has(object) && !isReleaseSecret(object)), ...objects],
  });
}
