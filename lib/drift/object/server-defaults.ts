import { isDeepStrictEqual } from "node:util";
import { childOf, valueAt } from "@/lib/kube/pointer";
import {
  type ComparedField,
  equivalent,
  type FieldFinding,
  fieldNameOf,
  liveSibling,
  outsideManagerAt,
  ownerAmong,
  wasApplied,
} from "./compared-field";
import { isUnset, itemsOf, textOf } from "./values";

type Rule = (compared: ComparedField) => boolean;

const always = () => true;
const is =
  (...values: unknown[]): Rule =>
  ({ live }) =>
    values.some((value) => isDeepStrictEqual(live, value));
const sameAs =
  (key: string): Rule =>
  (compared) =>
    compared.live === liveSibling(compared, key);
const ofKind =
  (kind: string, rule: Rule = always): Rule =>
  (compared) =>
    compared.context.kind === kind && rule(compared);

/** The server chose it once, perhaps from a field that has changed since. Only its owner can show that it did not. */
const chosenOnce =
  (rule: Rule = always): Rule =>
  (compared) =>
    rule(compared) && !outsideManagerAt(compared) && !(compared.desired === undefined && wasApplied(compared));

function pullPolicyFor(image: unknown) {
  const [name = "", digest] = textOf(image).split("@");
  const tag = name.slice(name.lastIndexOf("/") + 1).split(":")[1];
  return tag === "latest" || !(tag || digest) ? "Always" : "IfNotPresent";
}

const pullPolicy =
  (imageKey: string): Rule =>
  (compared) =>
    compared.live === pullPolicyFor(liveSibling(compared, imageKey)) ||
    chosenOnce(is("Always", "IfNotPresent"))(compared);

/** Defaults that depend on other fields, or that are given after admission, so that the probe cannot see them. */
const COMPUTED: Record<string, Rule> = {
  "Container.imagePullPolicy": pullPolicy("image"),
  "ImageVolumeSource.pullPolicy": pullPolicy("reference"),
  "ContainerPort.hostPort": (compared) =>
    sameAs("containerPort")(compared) &&
    childOf(compared.parent?.parent?.parent?.parent?.parent?.live, "hostNetwork") === true,
  "PodSpec.serviceAccount": sameAs("serviceAccountName"),
  "PodSpec.serviceAccountName": (compared) =>
    compared.live === childOf(compared.parent?.desired, "serviceAccount") || ofKind("Pod", is("default"))(compared),
  "PodSpec.enableServiceLinks": is(true),
  "PodSpec.nodeName": ofKind("Pod", chosenOnce()),
  "PodSpec.priority": ofKind("Pod"),
  "PodSpec.preemptionPolicy": ofKind("Pod"),
  "ServiceSpec.clusterIP": chosenOnce(({ live }) => live !== "None"),
  "ServiceSpec.clusterIPs": (compared) => itemsOf(compared.live)[0] === liveSibling(compared, "clusterIP"),
  "ServiceSpec.ipFamilies": chosenOnce(),
  "ServiceSpec.ipFamilyPolicy": chosenOnce(is("SingleStack", "RequireDualStack")),
  "ServiceSpec.externalTrafficPolicy": is("Cluster"),
  "ServiceSpec.allocateLoadBalancerNodePorts": is(true),
  "ServiceSpec.healthCheckNodePort": chosenOnce(),
  "ServicePort.nodePort": chosenOnce(),
  "ServicePort.targetPort": sameAs("port"),
  "JobSpec.selector": ofKind("Job", (compared) => !liveSibling(compared, "manualSelector")),
  "JobSpec.backoffLimit": (compared) =>
    is(2 ** 31 - 1)(compared) && !isUnset(liveSibling(compared, "backoffLimitPerIndex")),
  "JobSpec.podReplacementPolicy": (compared) =>
    is("Failed")(compared) && !isUnset(liveSibling(compared, "podFailurePolicy")),
  "ReplicationControllerSpec.selector": (compared) =>
    is(valueAt(compared.parent?.live, "/template/metadata/labels"))(compared),
  "RollingUpdateDaemonSet.maxUnavailable": (compared) =>
    is(0)(compared) && childOf(compared.parent?.parent?.live, "type") === "OnDelete",
  "RollingUpdateStatefulSetStrategy.partition": is(0),
  "RollingUpdateStatefulSetStrategy.maxUnavailable": is(1),
  "HPAScalingRules.policies": (compared) => is(childOf(compared.parent?.schema?.default, "policies"))(compared),
  "HPAScalingRules.stabilizationWindowSeconds": (compared) =>
    is(compared.parent?.key === "scaleUp" ? 0 : 300)(compared),
  "NetworkPolicySpec.policyTypes": (compared) =>
    itemsOf(liveSibling(compared, "egress")).length > 0 && is(["Ingress", "Egress"])(compared),
  "Subject.apiGroup": is("rbac.authorization.k8s.io"),
  "NamespaceSpec.finalizers": is(["kubernetes"]),
  "PersistentVolumeClaim.apiVersion": is("v1"),
  "PersistentVolumeClaim.kind": is("PersistentVolumeClaim"),
  "PersistentVolumeClaimSpec.storageClassName": ofKind("PersistentVolumeClaim", chosenOnce()),
  "PersistentVolumeClaimSpec.volumeName": ofKind("PersistentVolumeClaim", chosenOnce()),
  "PersistentVolumeClaimSpec.dataSource": (compared) => !isUnset(childOf(compared.parent?.desired, "dataSourceRef")),
  "PersistentVolumeClaimSpec.dataSourceRef": (compared) => is(liveSibling(compared, "dataSource"))(compared),
  "PersistentVolumeSpec.claimRef": chosenOnce(),
  "IngressSpec.ingressClassName": (compared) =>
    compared.context.managers.length > 0 && !ownerAmong(compared, "applier") && !outsideManagerAt(compared),
  "CustomResourceDefinitionNames.singular": (compared) =>
    compared.live === textOf(liveSibling(compared, "kind")).toLowerCase(),
  "CustomResourceDefinitionNames.listKind": (compared) =>
    compared.live === `${textOf(liveSibling(compared, "kind"))}List`,
  "CustomResourceConversion.strategy": is("None"),
};

const JOB_LABELS = /^(batch\.kubernetes\.io\/)?(controller-uid|job-name)$/;

/** Keys of maps that the server copies from elsewhere in the object. */
const COPIED_KEYS: Record<string, Rule> = {
  "ObjectMeta.labels": ({ context, key, live, parent }) => {
    if (context.kind === "Namespace") return key === "kubernetes.io/metadata.name";
    if (context.kind !== "Job" && context.kind !== "ReplicationController") return false;
    const inTemplate = childOf(valueAt(context.live, "/spec/template/metadata/labels"), String(key));
    return JOB_LABELS.test(String(key)) || (parent?.livePath === "/metadata/labels" && live === inTemplate);
  },
  "ResourceRequirements.requests": ofKind("Pod", (compared) => copiedFrom(compared, "limits")),
  "LimitRangeItem.default": (compared) => copiedFrom(compared, "max"),
  "LimitRangeItem.defaultRequest": (compared) => copiedFrom(compared, "default") || copiedFrom(compared, "min"),
};

const copiedFrom = ({ key, live, parent }: ComparedField, map: string) =>
  live === childOf(childOf(parent?.parent?.live, map), String(key));

/** Whether the live value is what the API server gives a field that is left unset. */
export function serverDefaultAt(compared: ComparedField): FieldFinding | undefined {
  const isDefault =
    isDeepStrictEqual(compared.live, compared.schema?.default) ||
    COMPUTED[fieldNameOf(compared)]?.(compared) ||
    COPIED_KEYS[fieldNameOf(compared.parent)]?.(compared);
  return isDefault ? equivalent("The manifest leaves it unset, and the API server filled it in.") : undefined;
}
