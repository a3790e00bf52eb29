import { groupOf, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import type { ClusterIndex } from "./cluster-index";

/** Asked only when the cluster shows no object of the kind. */
export const CLUSTER_SCOPED = new Set([
  "APIService",
  "CSIDriver",
  "ClusterRole",
  "ClusterRoleBinding",
  "CustomResourceDefinition",
  "IngressClass",
  "MutatingWebhookConfiguration",
  "Namespace",
  "PersistentVolume",
  "PodSecurityPolicy",
  "PriorityClass",
  "RuntimeClass",
  "StorageClass",
  "ValidatingAdmissionPolicy",
  "ValidatingAdmissionPolicyBinding",
  "ValidatingWebhookConfiguration",
]);

function isClusterScoped(index: ClusterIndex, object: KubeObject) {
  const [sibling] = index.all(object);
  if (sibling) return !sibling.metadata.namespace;
  const crd = index
    .all(CRDS)
    .find(({ spec }) => spec?.group === groupOf(object.apiVersion) && spec.names.kind === object.kind);
  return crd ? crd.spec?.scope === "Cluster" : CLUSTER_SCOPED.has(object.kind);
}

/** Helm gives an object with no namespace the release's own, and ignores one that is written on a cluster-scoped object. */
export function placed(index: ClusterIndex, object: KubeObject, releaseNamespace: string): KubeObject {
  const namespace = isClusterScoped(index, object) ? undefined : object.metadata.namespace || releaseNamespace;
  return { ...object, metadata: { ...object.metadata, namespace } };
}
