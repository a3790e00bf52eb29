import { isDeepStrictEqual } from "node:util";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { bytesOf } from "@/lib/kube/quantity";
import type { Pair } from "./pairs";

/** The fields that the API server refuses to change, each with the value that it has when it is left out, if that is fixed. */
const IMMUTABLE: Record<string, Record<string, unknown>> = {
  "apps/Deployment": { "spec.selector": undefined },
  "apps/DaemonSet": { "spec.selector": undefined },
  "apps/ReplicaSet": { "spec.selector": undefined },
  "apps/StatefulSet": {
    "spec.selector": undefined,
    "spec.serviceName": "",
    "spec.podManagementPolicy": "OrderedReady",
    "spec.volumeClaimTemplates": [],
  },
  "batch/Job": { "spec.template": undefined, "spec.selector": undefined, "spec.completionMode": "NonIndexed" },
  "/Service": { "spec.clusterIP": undefined, "spec.loadBalancerClass": undefined },
  "/PersistentVolumeClaim": {
    "spec.accessModes": undefined,
    "spec.storageClassName": undefined,
    "spec.volumeName": undefined,
    "spec.volumeMode": "Filesystem",
    "spec.selector": {},
  },
  "/PersistentVolume": { "spec.csi.volumeHandle": undefined, "spec.hostPath": {}, "spec.local": {}, "spec.nfs": {} },
  "/Secret": { type: "Opaque" },
  "rbac.authorization.k8s.io/RoleBinding": { "roleRef.kind": undefined, "roleRef.name": undefined },
  "rbac.authorization.k8s.io/ClusterRoleBinding": { "roleRef.name": undefined },
  "storage.k8s.io/StorageClass": {
    provisioner: undefined,
    parameters: {},
    reclaimPolicy: "Delete",
    volumeBindingMode: "Immediate",
  },
  "scheduling.k8s.io/PriorityClass": { value: undefined },
  "networking.k8s.io/IngressClass": { "spec.controller": undefined },
  "apiextensions.k8s.io/CustomResourceDefinition": { "spec.scope": undefined, "spec.names.kind": undefined },
};
const FROZEN_DATA = { data: {}, binaryData: {}, stringData: {} };

const fieldOf = (object: unknown, field: string) =>
  field.split(".").reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), object);

/** Leaves out what means the same as nothing, and writes a size in bytes. */
function plain(value: unknown, key = ""): unknown {
  if (key === "storage") return bytesOf(String(value)) ?? value;
  if (Array.isArray(value)) return value.length ? value.map((item) => plain(item)) : undefined;
  if (!isRecord(value)) return value === "" || value === null ? undefined : value;
  const entries = Object.entries(value)
    .filter(([name, child]) => !["apiVersion", "kind"].includes(name) && child !== "Filesystem")
    .map(([name, child]) => [name, plain(child, name)])
    .filter(([, child]) => child !== undefined);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

function differs(before: KubeObject, after: KubeObject, field: string, fallback: unknown) {
  const [old, current] = [before, after].map((side) => plain(fieldOf(side, field)) ?? plain(fallback));
  // The server may have filled in just the value that the other side names.
  if (fallback === undefined && (old === undefined || current === undefined)) return false;
  return !isDeepStrictEqual(old, current);
}

/** The server has given the Service an address, which it cannot lose. */
const becomesHeadless = (before: KubeObject, after: KubeObject) =>
  after.kind === "Service" &&
  fieldOf(after, "spec.clusterIP") === "None" &&
  !fieldOf(before, "spec.clusterIP") &&
  fieldOf(before, "spec.type") !== "ExternalName";

function shrinks(before: KubeObject, after: KubeObject) {
  const [old = 0, current = old] = [before, after].map((side) =>
    bytesOf(String(fieldOf(side, "spec.resources.requests.storage"))),
  );
  return after.kind === "PersistentVolumeClaim" && current < old;
}

/** The fields whose change the API server would refuse. */
export function immutableChanges({ before, after, unknown, unknownBefore = [] }: Pair): string[] {
  if (!before || !after) return [];
  const fields = { ...IMMUTABLE[kindKey(after)], ...(fieldOf(before, "immutable") === true && FROZEN_DATA) };
  const isKnown = (field: string) =>
    ![...(unknown?.paths ?? []), ...unknownBefore].some((path) => path.startsWith(`/${field.replaceAll(".", "/")}`));
  return [
    ...Object.keys(fields).filter((field) => isKnown(field) && differs(before, after, field, fields[field as "data"])),
    ...(becomesHeadless(before, after) ? ["spec.clusterIP"] : []),
    ...(shrinks(before, after) ? ["spec.resources.requests.storage"] : []),
  ];
}
