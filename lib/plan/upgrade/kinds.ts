import { isDeepStrictEqual } from "node:util";
import { isA, isCustomResource, type KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { isWorkloadKind } from "../workloads";
import type { UpgradeCheck, UpgradeFinding } from "./check";
import type { Pair } from "./pairs";

/** Routine is a finding, so a change of a kind that no check knows is not routine. */

const CHECKED_KINDS = new Set([
  ...["ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"],
  ...["Service", "Ingress", "IngressClass", "NetworkPolicy", "APIService", "CustomResourceDefinition", "Namespace"],
  ...["PersistentVolumeClaim", "PersistentVolume", "StorageClass", "PriorityClass", "RuntimeClass"],
  ...["HorizontalPodAutoscaler", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
  // These stop no pod that runs.
  ...["PodDisruptionBudget", "Lease", "FlowSchema", "PriorityLevelConfiguration"],
]);
/** Even a new one can refuse the pods or requests of others. */
const REFUSING_KINDS = /^(ResourceQuota|LimitRange|(Validating|Mutating)AdmissionPolicyBinding)$/;

const ENFORCED_LEVEL = "pod-security.kubernetes.io/enforce";
const LEVELS = ["privileged", "baseline", "restricted"];

const bodyOf = ({ metadata: _, apiVersion: __, ...body }: KubeObject) => body;
const levelOf = (namespace: KubeObject) => LEVELS.indexOf(namespace.metadata.labels?.[ENFORCED_LEVEL] ?? "privileged");

/** What the checks go by. They see only the likeliest value of a field that cannot be known. */
const CHECKED_FIELD = /\/(image|volumes|volumeMounts|volumeClaimTemplates|selector|serviceAccountName)(\/|$)/;

function unknownField({ before, after, unknown, unknownBefore }: Pair) {
  const path = unknown?.paths.find((it) => CHECKED_FIELD.test(it) && !unknownBefore?.includes(it));
  if (!before || !after || !path) return undefined;
  const field = path
    .slice(1)
    .replace(/\/(\d+)/g, "[$1]")
    .replaceAll("/", ".");
  return { field, text: `${field} of ${described(after)} could not be checked. ${unknown?.reason}` };
}

function doubtOn({ before, after }: Pair): Pick<UpgradeFinding, "text" | "field"> | undefined {
  if (!after || isWorkloadKind(after) || isCustomResource(after)) return undefined;
  if (before && isA(after, NAMESPACES) && levelOf(after) > levelOf(before)) {
    const text = `${described(after)} now enforces the Pod Security level ${LEVELS[levelOf(after)]}. Whether all its pods meet that is unknown.`;
    return { text, field: "metadata.labels" };
  }
  const isUnchecked = before
    ? !CHECKED_KINDS.has(after.kind) && !isDeepStrictEqual(bodyOf(before), bodyOf(after))
    : REFUSING_KINDS.test(after.kind);
  return isUnchecked
    ? {
        text: `${described(after)} ${before ? "changes" : "is new"}, and Holdfast cannot check how that affects running workloads.`,
      }
    : undefined;
}

export const checkKinds: UpgradeCheck = ({ pairs }) =>
  pairs.flatMap((pair) => {
    const doubt = doubtOn(pair) ?? unknownField(pair);
    const fix = "Review the object's diff before you approve.";
    return doubt ? [{ ...doubt, code: "unchecked-kind", risk: "unknown", object: pair.after, fix }] : [];
  });
