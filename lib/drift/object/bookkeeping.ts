import { childOf } from "@/lib/kube/pointer";
import {
  type ComparedField,
  controllerAt,
  equivalent,
  type FieldFinding,
  fieldNameOf,
  ownerAmong,
} from "./compared-field";
import { textOf } from "./values";

/** What the API server keeps about every object. It is never listed. */
export const SERVER_METADATA = new Set([
  "creationTimestamp",
  "deletionGracePeriodSeconds",
  "deletionTimestamp",
  "generation",
  "managedFields",
  "resourceVersion",
  "selfLink",
  "uid",
]);

export const MANIFEST_STATUS = equivalent(
  "The cluster writes an object's status, so the one in the manifest has no effect.",
);

const byController = (reason: string): FieldFinding => ({ verdict: "controller", reason });

const OWNERSHIP = /^(meta\.helm\.sh\/release-name(space)?|objectset\.rio\.cattle\.io\/(hash|id|applied|owner-[a-z]+))$/;
const DEPLOYERS = equivalent("Helm or Fleet sets it on what it deploys.");

/** Labels and annotations that are known by their key, whoever is recorded as their writer. */
const MARKERS: [RegExp, FieldFinding][] = [
  [/^kubectl\.kubernetes\.io\/last-applied-configuration$/, equivalent("It is kubectl's copy of what it applied.")],
  [
    /^(kubectl\.kubernetes\.io\/restartedAt|cattle\.io\/timestamp)$/,
    equivalent("It marks a restart or an edit, and changes no setting."),
  ],
  [
    /^(deployment\.kubernetes\.io\/|deprecated\.daemonset\.|autoscaling\.alpha\.kubernetes\.io\/(conditions|current-metrics)|pv\.kubernetes\.io\/|volume\.(beta\.)?kubernetes\.io\/(storage-provisioner|selected-node|storage-resizer)|batch\.kubernetes\.io\/job-tracking|kubernetes\.io\/(service-account\.uid|legacy-token-|limit-ranger)|endpoints\.kubernetes\.io\/|control-plane\.alpha\.kubernetes\.io\/leader)/,
    byController("Kubernetes' own controllers set this field."),
  ],
  [
    /^(field\.cattle\.io\/(publicEndpoints|ingressState|targetWorkloadIds)$|lifecycle\.cattle\.io\/|cattle\.io\/status$|management\.cattle\.io\/(system-namespace|no-default-sa-token)$|workload\.user\.cattle\.io\/workloadselector$)/,
    byController("Rancher's controllers set this field."),
  ],
  [
    /^(downscaler\/original-replicas$|idling\.alpha\.openshift\.io\/)/,
    byController("A scaler sets this field while the workload is scaled down."),
  ],
];

export const isLabelOrAnnotation = ({ parent }: ComparedField) =>
  ["ObjectMeta.labels", "ObjectMeta.annotations"].includes(fieldNameOf(parent));

/** For a label or annotation that a tool sets, even over a value that the manifest declares. */
export function markerAt(compared: ComparedField): FieldFinding | undefined {
  const { key, live, livePath, desired } = compared;
  if (!isLabelOrAnnotation(compared) || live === undefined) return undefined;
  if (livePath === "/metadata/labels/app.kubernetes.io~1managed-by" && live === "Helm") return DEPLOYERS;
  if (desired === undefined && OWNERSHIP.test(String(key))) return DEPLOYERS;
  return MARKERS.find(([pattern]) => pattern.test(String(key)))?.[1];
}

const isPodDefault = ({ context, live }: ComparedField) =>
  context.kind === "Pod" &&
  (textOf(childOf(live, "name")).startsWith("kube-api-access-") ||
    (/^node\.kubernetes\.io\/(not-ready|unreachable)$/.test(textOf(childOf(live, "key"))) &&
      childOf(live, "tolerationSeconds") === 300));

/** The children of these fields come from controllers or admission, unless a person is recorded as their writer. */
const FILLED_LATER: Record<string, (compared: ComparedField) => boolean> = {
  "ObjectMeta.finalizers": () => true,
  "ObjectMeta.ownerReferences": () => true,
  "ServiceAccount.secrets": ({ live }) => /-(token|dockercfg)-\w{5}$/.test(textOf(childOf(live, "name"))),
  "ServiceAccount.imagePullSecrets": ({ live }) => /-dockercfg-\w{5}$/.test(textOf(childOf(live, "name"))),
  "Secret.data": ({ context, key }) =>
    childOf(context.live, "type") === "kubernetes.io/service-account-token" &&
    ["ca.crt", "namespace", "token"].includes(String(key)),
  "PodSpec.tolerations": isPodDefault,
  "PodSpec.volumes": isPodDefault,
  "Container.volumeMounts": isPodDefault,
  "PersistentVolumeSpec.claimRef": ({ key }) => ["apiVersion", "kind", "resourceVersion", "uid"].includes(String(key)),
};

/** Rancher's controllers write under the same name as its pages, so their finalizers are known by domain. */
const isRanchersFinalizer = ({ live }: ComparedField) =>
  typeof live === "string" && /^[a-z.]+\.cattle\.io\//.test(live);

/** For live-only values that tools and controllers are known to add. */
export function bookkeepingAt(compared: ComparedField): FieldFinding | undefined {
  if (compared.livePath === "/metadata/namespace") return equivalent("The object is in the release's namespace.");

  if (!FILLED_LATER[fieldNameOf(compared.parent)]?.(compared)) return undefined;
  if (ownerAmong(compared, "hand", "applier") && !isRanchersFinalizer(compared) && compared.context.kind !== "Pod")
    return undefined;
  return { ...byController("A controller, or admission, adds it."), by: controllerAt(compared) };
}
