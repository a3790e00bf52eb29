import { groupBy, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { labelValue } from "@/lib/fleet/selector";
import type { KubeObject, Labels } from "@/lib/kube/object";
import type { Service, Workload } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { type ActiveWorkload, activeWorkloads, templateOf } from "../workloads";

const byNamespace = oncePer((index: ClusterIndex) =>
  groupBy(activeWorkloads(index), ({ workload }) => workload.metadata.namespace),
);

export const workloadsIn = (index: ClusterIndex, namespace: string | undefined): ActiveWorkload[] =>
  byNamespace(index).get(namespace) ?? [];

export const podLabelsOf = (workload: KubeObject): Labels => templateOf(workload)?.metadata?.labels ?? {};

/** Kubernetes gives each pod of a StatefulSet these, and a Service for one replica selects by them. */
function isGivenByStatefulSet(workload: Workload, key: string, value: string) {
  const prefix = {
    "statefulset.kubernetes.io/pod-name": `${workload.metadata.name}-`,
    "apps.kubernetes.io/pod-index": "",
  };
  const start = labelValue(prefix, key);
  if (workload.kind !== "StatefulSet" || start === undefined || !value.startsWith(start)) return false;
  return (
    Number(value.slice(start.length)) - (workload.spec?.ordinals?.start ?? 0) < (workload.spec?.replicas ?? Infinity)
  );
}

export const hasSelector = (service: Service) => Object.keys(service.spec?.selector ?? {}).length > 0;

export const selectsPodsOf = (service: Service, workload: KubeObject) =>
  hasSelector(service) &&
  Object.entries(service.spec?.selector ?? {}).every(
    ([key, value]) => labelValue(podLabelsOf(workload), key) === value || isGivenByStatefulSet(workload, key, value),
  );

/** The workloads and pods that a Service sends requests to. */
export const backendsOf = (index: ClusterIndex, service: Service) =>
  workloadsIn(index, service.metadata.namespace).filter(({ workload }) => selectsPodsOf(service, workload));

export const ownersOf = (backends: ActiveWorkload[]) => unique(backends.map(({ owner }) => owner));
