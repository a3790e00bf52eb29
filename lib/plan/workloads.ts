import { groupBy, present, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import type { PodSpec, Workload } from "@/lib/kube/resources";
import type { ClusterIndex } from "./cluster-index";
import { referencesOfPods } from "./references/of-pods";

const WORKLOADS = new Set([
  "/Pod",
  "/ReplicationController",
  "apps/Deployment",
  "apps/StatefulSet",
  "apps/DaemonSet",
  "apps/ReplicaSet",
  "batch/Job",
  "batch/CronJob",
]);
const MADE_BY_CONTROLLERS = new Set([
  "/Pod",
  "/Endpoints",
  "apps/ReplicaSet",
  "apps/ControllerRevision",
  "batch/Job",
  "discovery.k8s.io/EndpointSlice",
]);

export const isWorkloadKind = (type: { apiVersion: string; kind: string }) => WORKLOADS.has(kindKey(type));

/** These come and go by themselves. A plan names their owner, or no approval would outlive a restarted pod. */
export const isShortLived = (object: KubeObject) =>
  MADE_BY_CONTROLLERS.has(kindKey(object)) && Boolean(object.metadata.ownerReferences?.length);

export function templateOf(object: KubeObject) {
  if (!isWorkloadKind(object)) return undefined;
  const { spec, metadata } = object as Workload;
  return object.kind === "Pod" ? { metadata, spec } : (spec?.jobTemplate?.spec ?? spec)?.template;
}

export const podSpecOf = (object: KubeObject): PodSpec => templateOf(object)?.spec ?? {};

export const containersOf = (object: KubeObject) => {
  const { initContainers, containers } = podSpecOf(object);
  return [...(initContainers ?? []), ...(containers ?? [])];
};

/** Without its registry, tag and digest. */
export const imageName = (image = "") => image.split("@")[0]?.split("/").at(-1)?.split(":")[0] ?? "";

export const commandsOf = (object: KubeObject) =>
  containersOf(object).map(({ command, args }) => [...(command ?? []), ...(args ?? [])].join(" "));

/** The commands, arguments and values of variables that its containers get. */
export const textsGivenTo = (object: KubeObject) =>
  containersOf(object).flatMap(({ command, args, env }) =>
    present([...(command ?? []), ...(args ?? []), ...(env ?? []).map(({ value }) => value)]),
  );

export const wordsGivenTo = (object: KubeObject) => textsGivenTo(object).flatMap((text) => text.split(/[^\w.-]+/));

/** Whether it runs pods, or will. Old ReplicaSets and finished Jobs do not; one that is scaled to zero may. */
export function isActiveWorkload(object: KubeObject) {
  if (!isWorkloadKind(object) || (isShortLived(object) && object.kind !== "Pod")) return false;
  const { status } = object as Workload;
  const hasFailed =
    object.kind === "Job" && status?.conditions?.some((it) => it.type === "Failed" && it.status === "True");
  return !hasFailed && !status?.completionTime && status?.phase !== "Succeeded" && status?.phase !== "Failed";
}

/** The workload that a pod belongs to. */
function longLivedOwner(index: ClusterIndex, object: KubeObject): KubeObject {
  const chain = new Set([object]);
  let top = object;
  for (const link of chain) {
    top = link;
    const owner = isShortLived(link) ? index.withUid(link.metadata.ownerReferences?.[0]?.uid ?? "") : undefined;
    if (owner) chain.add(owner);
  }
  return top;
}

/** The claims made from a StatefulSet's templates, also those of replicas that it has scaled away. */
export function templateClaims(index: ClusterIndex, object: KubeObject) {
  const { name, namespace } = object.metadata;
  const prefixes = ((object as Workload).spec?.volumeClaimTemplates ?? []).map(
    ({ metadata }) => `${metadata.name}-${name}-`,
  );
  if (object.kind !== "StatefulSet" || !prefixes.length) return [];
  return index
    .all({ apiVersion: "v1", kind: "PersistentVolumeClaim" })
    .filter(
      ({ metadata }) =>
        metadata.namespace === namespace &&
        prefixes.some((prefix) => metadata.name.startsWith(prefix) && /^\d+$/.test(metadata.name.slice(prefix.length))),
    );
}

/** What its pods cannot start without, claims first. */
const needsOf = (index: ClusterIndex, object: KubeObject): KubeObject[] => [
  ...templateClaims(index, object),
  ...present(referencesOfPods(object).map((reference) => index.find(reference.type, reference))),
];

export interface ActiveWorkload {
  workload: KubeObject;
  /** What a plan names in its place: itself, unless it is a pod that has an owner. */
  owner: KubeObject;
  needs: KubeObject[];
}

/** Worked out once for each reading, since every plan on the cluster asks. */
export const activeWorkloads = oncePer((index: ClusterIndex): ActiveWorkload[] =>
  index.objects
    .filter(isActiveWorkload)
    .map((workload) => ({ workload, owner: longLivedOwner(index, workload), needs: needsOf(index, workload) })),
);

const usesByNeed = oncePer((index: ClusterIndex) =>
  groupBy(
    activeWorkloads(index).flatMap(({ owner, needs }) => needs.map((need) => ({ need, owner }))),
    ({ need }) => need,
  ),
);

/** The workloads that mount a claim. */
export const mountersOf = (index: ClusterIndex, claim: KubeObject) =>
  unique((usesByNeed(index).get(claim) ?? []).map(({ owner }) => owner));
