import { isReleaseSecret } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { ClusterIndex, objectKey } from "../cluster-index";
import { isShortLived, isWorkloadKind } from "../workloads";
import type { Pair } from "./pairs";

/** The kinds whose declaration says what they need. A claim, by contrast, is bound by what only its live copy has. */
const NEEDING_KINDS = [
  "Service",
  "Ingress",
  "APIService",
  "CustomResourceDefinition",
  "ValidatingWebhookConfiguration",
  "MutatingWebhookConfiguration",
];

const declaresNeeds = (object: KubeObject) => isWorkloadKind(object) || NEEDING_KINDS.includes(object.kind);

/**
 * The cluster once Helm has written the new version, and before it deletes anything. A workload that stops mounting a
 * dropped ConfigMap does not lose it, and neither do the pods that it is about to replace.
 */
export function afterwards(index: ClusterIndex, pairs: Pair[]): ClusterIndex {
  const written = pairs.flatMap(({ after, doubt }) => (after && !doubt && declaresNeeds(after) ? [after] : []));
  const replaced = new Set(written.flatMap((object) => index.find(object, object.metadata) ?? []));
  const current = new Map([...replaced].map((live) => [objectKey(live), live]));
  for (const owner of replaced) {
    if (!isWorkloadKind(owner)) continue;
    for (const dependant of index.dependantsOf(owner)) if (isShortLived(dependant)) replaced.add(dependant);
  }
  return new ClusterIndex({
    ...index.inventory,
    objects: [
      ...index.objects.filter((object) => !replaced.has(object) && !isReleaseSecret(object)),
      ...written.map((object) => {
        const live = current.get(objectKey(object));
        return { ...live, ...object, metadata: live?.metadata ?? object.metadata };
      }),
    ],
  });
}
