import { present, unique } from "@/lib/base/collections";
import { selects } from "@/lib/fleet/selector";
import { groupOf, isA, type Kind, type KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey } from "@/lib/kube/object-keys";
import { CLAIMS, CRDS, NAMESPACES, VOLUMES, type Workload } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { described } from "../object-outcomes";
import { activeWorkloads, isShortLived, isWorkloadKind } from "../workloads";
import type { CheckContext } from "./check";
import type { KubectlDeletion } from "./kubectl-delete";

/** Each kind is followed by its short name, if it has one. */
const BUILT_IN = {
  v1: "Pod po,Service svc,ConfigMap cm,Secret,ServiceAccount sa,PersistentVolumeClaim pvc,PersistentVolume pv,Namespace ns",
  "apps/v1": "Deployment deploy,StatefulSet sts,DaemonSet ds,ReplicaSet rs",
  "batch/v1": "Job,CronJob cj",
  "policy/v1": "PodDisruptionBudget pdb",
  "networking.k8s.io/v1": "Ingress ing",
  "storage.k8s.io/v1": "StorageClass sc",
  "rbac.authorization.k8s.io/v1": "Role,RoleBinding,ClusterRole,ClusterRoleBinding",
  "admissionregistration.k8s.io/v1": "ValidatingWebhookConfiguration,MutatingWebhookConfiguration",
  "apiextensions.k8s.io/v1": "CustomResourceDefinition crd crds",
};

const BUILT_IN_NAMES = Object.entries(BUILT_IN).flatMap(([apiVersion, kinds]) =>
  kinds.split(",").map((entry) => {
    const [kind = "", ...short] = entry.split(" ");
    return { apiVersion, kind, names: [kind, `${kind}${kind.endsWith("s") ? "es" : "s"}`, ...short] };
  }),
);

/** Like kubectl it prefers Kubernetes' own kinds. A word that fits several CRDs means none. */
function kindNamed(type: string, index: ClusterIndex): Kind | undefined {
  const [word, ...group] = type.toLowerCase().split(".");
  const fits = ({ apiVersion, names }: { apiVersion: string; names: string[] }) =>
    names.some((name) => name.toLowerCase() === word) && (!group.length || group.join(".") === groupOf(apiVersion));
  const custom = present(index.all(CRDS).map(({ spec }) => spec?.names && spec))
    .map(({ group, names: { kind, plural } }) => ({ apiVersion: `${group}/`, kind, names: [kind, plural] }))
    .filter(fits);
  return BUILT_IN_NAMES.find(fits) ?? (custom.length === 1 ? custom[0] : undefined);
}

/** A Job or Pod that a deploy runs once. */
export interface Deleter {
  object: KubeObject;
  /** It has finished before Helm writes the new version, which makes again whatever of that is missing. */
  runsFirst: boolean;
}

/** Charts put these labels on their own workloads, so the release's objects are all that such a selector finds. */
const selectsRelease = ({ selector }: KubectlDeletion, release: string) =>
  selector?.matchExpressions?.some(
    ({ key, operator, values }) =>
      ["release", "app.kubernetes.io/instance"].includes(key) && operator === "In" && values?.[0] === release,
  );

/** The objects that a command deletes, or undefined if they cannot be told. */
export function objectsDeleted(
  context: CheckContext,
  { object: deleter, runsFirst }: Deleter,
  deletion: KubectlDeletion,
) {
  const { now, pairs, outcomes, upgrade } = context;
  const seesCluster = context.seesCluster();
  const type = kindNamed(deletion.type, now);
  if (!type) return undefined;
  const { name, selector, inAllNamespaces, namespace = deleter.metadata.namespace } = deletion;
  const isMeant = ({ metadata }: KubeObject) =>
    (inAllNamespaces || !metadata.namespace || metadata.namespace === namespace) &&
    (selector ? selects(selector, metadata.labels) : metadata.name === name);
  const written = runsFirst
    ? []
    : present(pairs.map(({ after }) => after && kindKey(after) === kindKey(type) && after));
  const found = unique([...now.all(type), ...written].filter(isMeant).map((it) => now.find(it, it.metadata) ?? it));
  if (seesCluster) {
    outcomes.search(type);
    return found;
  }
  const isStateless =
    ["Deployment", "DaemonSet"].includes(type.kind) || (type.kind === "StatefulSet" && deletion.orphans);
  const isAtHome = found.length > 0 || namespace === upgrade.release.namespace;
  const isBounded = selector
    ? isStateless && isAtHome && selectsRelease(deletion, upgrade.release.name)
    : found.length > 0;
  return isBounded && !inAllNamespaces ? found : undefined;
}

/** Pods and ReplicaSets come back with their workload. Nothing else that it owns does. */
const takesMoreThanPods = (index: ClusterIndex, workload: KubeObject) =>
  (workload as Workload).spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === "Delete" ||
  index.dependantsOf(workload).some((dependant) => !isShortLived(dependant));

const losesContent = (object: KubeObject) =>
  [CLAIMS, VOLUMES, CRDS, NAMESPACES].some((type) => isA(object, type)) ||
  !BUILT_IN_NAMES.some((type) => kindKey(type) === kindKey(object));

/** An upgrade restarts its own pods anyway. Nobody expects it to restart those of others, all at once. */
function markRestarted({ now, outcomes, pairOf }: CheckContext, deleter: Deleter, pod: KubeObject) {
  const owner = activeWorkloads(now).find(({ workload }) => workload === pod)?.owner;
  if (!owner || pairOf(owner)) return true;
  outcomes.mark(owner, "unknown", `${described(deleter.object)} deletes its pods with kubectl`);
  return false;
}

/** Marks one object that a command deletes. Returns true, and marks nothing, if it comes straight back. */
export function markDeleted(context: CheckContext, deleter: Deleter, object: KubeObject, orphans: boolean): boolean {
  const { now, pairs, outcomes } = context;
  const reason = `${described(deleter.object)} deletes it with kubectl`;
  const isRestored =
    deleter.runsFirst && pairs.some(({ after, doubt }) => after && !doubt && objectKey(after) === objectKey(object));
  if (!isWorkloadKind(object)) {
    if (!isRestored || losesContent(object)) outcomes.remove(object, reason);
    else outcomes.mark(object, "unknown", `${reason}. Helm makes it anew, without what was added to it on the cluster`);
    return false;
  }
  if (object.kind === "Pod" && isShortLived(object)) return markRestarted(context, deleter, object);
  if (isRestored && (orphans || !takesMoreThanPods(now, object))) return true;
  if (orphans) outcomes.mark(object, "unknown", `${reason}, and leaves its pods running with no owner`);
  else outcomes.remove(object, reason);
  return false;
}
