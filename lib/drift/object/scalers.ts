import { childOf, valueAt } from "@/lib/kube/pointer";
import type { Manager } from "./managers";

/** Programs that take a workload to zero and back, which a HorizontalPodAutoscaler does not. */

interface Scaler {
  name: string;
  /** Its name in `managedFields`. */
  manager?: RegExp;
  /**
   * Whether the workload shows that this scaler has it. The API server records nobody for a zero that is written through
   * the `scale` subresource, so there this is all the evidence.
   */
  hasMarked?(workload: unknown, autoscalers: unknown[]): boolean;
}

const markOf = (object: unknown, key: string) =>
  childOf(valueAt(object, "/metadata/labels"), key) ?? childOf(valueAt(object, "/metadata/annotations"), key);

const isAtZero = (workload: unknown) => valueAt(workload, "/spec/replicas") === 0;

const SCALERS: Scaler[] = [
  // https://github.com/kedacore/keda/blob/main/controllers/keda/hpa.go
  {
    name: "KEDA",
    manager: /^keda/,
    hasMarked: (workload, autoscalers) =>
      isAtZero(workload) && autoscalers.some((it) => markOf(it, "app.kubernetes.io/managed-by") === "keda-operator"),
  },
  // https://github.com/knative/serving/blob/main/pkg/reconciler/autoscaling/kpa/scaler.go
  { name: "Knative", manager: /^autoscaler$/ },
  // https://github.com/caas-team/py-kube-downscaler/blob/main/kube_downscaler/scaler.py, and GoKubeDownscaler likewise
  {
    name: "kube-downscaler",
    manager: /^gokubedownscaler$/,
    hasMarked: (workload) => markOf(workload, "downscaler/original-replicas") !== undefined,
  },
  // https://github.com/kube-green/kube-green/blob/main/cmd/main.go
  { name: "kube-green", manager: /^kube-green$/ },
  // https://github.com/sablierapp/sablier/blob/main/pkg/provider/kubernetes/workload_scale.go
  {
    name: "Sablier",
    manager: /^sablier$/,
    hasMarked: (workload) => isAtZero(workload) && markOf(workload, "sablier.enable") === "true",
  },
  // https://github.com/openshift/openshift-controller-manager/tree/master/pkg/unidling
  {
    name: "OpenShift's idling",
    hasMarked: (workload) => isAtZero(workload) && markOf(workload, "idling.alpha.openshift.io/idled-at") !== undefined,
  },
];

/** The scaler that set a workload's replicas, if one did. `autoscalers` are those that target the workload. */
export function scalerOf(workload: unknown, writer: Manager | undefined, autoscalers: unknown[]) {
  if (writer?.role === "hand") return undefined;
  return SCALERS.find(
    ({ manager, hasMarked }) => manager?.test(writer?.author.manager ?? "") || hasMarked?.(workload, autoscalers),
  )?.name;
}
