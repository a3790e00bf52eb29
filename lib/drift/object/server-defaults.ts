import { isDeepStrictEqual } from "node:util";
import { childOf, valueAt } from "@/lib/kube/pointer";
import {
  equivalent,
  type Finding,
  fieldNameOf,
  liveSibling,
  ownerAmong,
  type Spot,
  strangerAt,
  wasApplied,
} from "./spot";
import { isUnset, itemsOf, textOf } from "./values";

type Rule = (spot: Spot) => boolean;

const always = () => true;
const is =
  (...values: unknown[]): Rule =>
  ({ live }) =>
    values.some((value) => isDeepStrictEqual(live, value));
const sameAs =
  (key: string): Rule =>
  (spot) =>
    spot.live === liveSibling(spot, key);
const ofKind =
  (kind: string, rule: Rule = always): Rule =>
  (spot) =>
    spot.context.kind === kind && rule(spot);

/** The server chose it once, perhaps from a field that has changed since. Only its owner can show that it did not. */
const chosenOnce =
  (rule: Rule = always): Rule =>
  (spot) =>
    rule(spot) && !strangerAt(spot) && !(spot.desired === undefined && wasApplied(spot));

function pullPolicyFor(image: unknown) {
  const [name = "", digest] = textOf(image).split("@");
  const tag = name.slice(name.lastIndexOf("/") + 1).split(":")[1];
  return tag === "latest" || !(tag || digest) ? "Always" : "IfNotPresent";
}

const pullPolicy =
  (imageKey: string): Rule =>
  (spot) =>
    spot.live === pullPolicyFor(liveSibling(spot, imageKey)) || chosenOnce(is("Always", "IfNotPresent"))(spot);

/** Defaults that depend on other fields, or that are given after admission, so that the probe cannot see them. */
const COMPUTED: Record<string, Rule> = {
  "Container.imagePullPolicy": pullPolicy("image"),
  "ImageVolumeSource.pullPolicy": pullPolicy("reference"),
  "ContainerPort.hostPort": (spot) =>
    sameAs("containerPort")(spot) && childOf(spot.parent?.parent?.parent?.parent?.parent?.live, "hostNetwork") === true,
  "PodSpec.serviceAccount": sameAs("serviceAccountName"),
  "PodSpec.serviceAccountName": (spot) =>
    spot.live === childOf(spot.parent?.desired, "serviceAccount") || ofKind("Pod", is("default"))(spot),
  "PodSpec.enableServiceLinks": is(true),
  "PodSpec.nodeName": ofKind("Pod", chosenOnce()),
  "PodSpec.priority": ofKind("Pod"),
  "PodSpec.preemptionPolicy": ofKind("Pod"),
  "ServiceSpec.clusterIP": chosenOnce(({ live }) => live !== "None"),
  "ServiceSpec.clusterIPs": (spot) => itemsOf(spot.live)[0] === liveSibling(spot, "clusterIP"),
  "ServiceSpec.ipFamilies": chosenOnce(),
  "ServiceSpec.ipFamilyPolicy": chosenOnce(is("SingleStack", "RequireDualStack")),
  "ServiceSpec.externalTrafficPolicy": is("Cluster"),
  "ServiceSpec.allocateLoadBalancerNodePorts": is(true),
  "ServiceSpec.healthCheckNodePort": chosenOnce(),
  "ServicePort.nodePort": chosenOnce(),
  "ServicePort.targetPort": sameAs("port"),
  "JobSpec.selector": ofKind("Job", (spot) => !liveSibling(spot, "manualSelector")),
  "JobSpec.backoffLimit": (spot) => is(2 ** 31 - 1)(spot) && !isUnset(liveSibling(spot, "backoffLimitPerIndex")),
  "JobSpec.podReplacementPolicy": (spot) => is("Failed")(spot) && !isUnset(liveSibling(spot, "podFailurePolicy")),
  "ReplicationControllerSpec.selector": (spot) => is(valueAt(spot.parent?.live, "/template/metadata/labels"))(spot),
  "RollingUpdateDaemonSet.maxUnavailable": (spot) =>
    is(0)(spot) && childOf(spot.parent?.parent?.live, "type") === "OnDelete",
  "RollingUpdateStatefulSetStrategy.partition": is(0),
  "RollingUpdateStatefulSetStrategy.maxUnavailable": is(1),
  "HPAScalingRules.policies": (spot) => is(childOf(spot.parent?.schema?.default, "policies"))(spot),
  "HPAScalingRules.stabilizationWindowSeconds": (spot) => is(spot.parent?.key === "scaleUp" ? 0 : 300)(spot),
  "NetworkPolicySpec.policyTypes": (spot) =>
    itemsOf(liveSibling(spot, "egress")).length > 0 && is(["Ingress", "Egress"])(spot),
  "Subject.apiGroup": is("rbac.authorization.k8s.io"),
  "NamespaceSpec.finalizers": is(["kubernetes"]),
  "PersistentVolumeClaim.apiVersion": is("v1"),
  "PersistentVolumeClaim.kind": is("PersistentVolumeClaim"),
  "PersistentVolumeClaimSpec.storageClassName": ofKind("PersistentVolumeClaim", chosenOnce()),
  "PersistentVolumeClaimSpec.volumeName": ofKind("PersistentVolumeClaim", chosenOnce()),
  "PersistentVolumeClaimSpec.dataSource": (spot) => !isUnset(childOf(spot.parent?.desired, "dataSourceRef")),
  "PersistentVolumeClaimSpec.dataSourceRef": (spot) => is(liveSibling(spot, "dataSource"))(spot),
  "PersistentVolumeSpec.claimRef": chosenOnce(),
  "IngressSpec.ingressClassName": (spot) =>
    spot.context.managers.length > 0 && !ownerAmong(spot, "applier") && !strangerAt(spot),
  "CustomResourceDefinitionNames.singular": (spot) => spot.live === textOf(liveSibling(spot, "kind")).toLowerCase(),
  "CustomResourceDefinitionNames.listKind": (spot) => spot.live === `${textOf(liveSibling(spot, "kind"))}List`,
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
  "ResourceRequirements.requests": ofKind("Pod", (spot) => copiedFrom(spot, "limits")),
  "LimitRangeItem.default": (spot) => copiedFrom(spot, "max"),
  "LimitRangeItem.defaultRequest": (spot) => copiedFrom(spot, "default") || copiedFrom(spot, "min"),
};

const copiedFrom = ({ key, live, parent }: Spot, map: string) =>
  live === childOf(childOf(parent?.parent?.live, map), String(key));

/** Whether the live value is what the API server gives a field that is left unset. */
export function serverDefaultAt(spot: Spot): Finding | undefined {
  const isDefault =
    isDeepStrictEqual(spot.live, spot.schema?.default) ||
    COMPUTED[fieldNameOf(spot)]?.(spot) ||
    COPIED_KEYS[fieldNameOf(spot.parent)]?.(spot);
  return isDefault ? equivalent("The manifest leaves it unset, and the API server filled it in.") : undefined;
}
