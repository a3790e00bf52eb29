import { contextFlags, type KubeContext } from "@/lib/base/shell";
import type { LiveChoice } from "@/lib/cluster/open";
import { inGroup, repeatedFlag, switchFlag, valueFlag } from "./command";

const READING = "Reaching clusters:";

export const KUBECONFIG_OPTIONS = inGroup(READING, {
  kubeconfig: valueFlag("The kubeconfig file. Default: $KUBECONFIG, then ~/.kube/config"),
  context: valueFlag("Its context. Default: the current one"),
});

export const LIVE_OPTIONS = inGroup(READING, {
  ...KUBECONFIG_OPTIONS,
  "cluster-context": repeatedFlag("Reach a downstream cluster through a context, as NAMESPACE/NAME=CONTEXT"),
});

export const SOURCE_OPTIONS = inGroup(READING, {
  ...LIVE_OPTIONS,
  snapshot: valueFlag("Read the snapshot in this folder instead of a cluster"),
});

export const REPORT_OPTIONS = {
  ...SOURCE_OPTIONS,
  json: switchFlag("Print JSON"),
  "allow-unread": switchFlag("Exit with 0 when nothing was found, even if a cluster could not be read"),
};

export const choiceOf = <Values extends LiveChoice & { "cluster-context"?: string[] }>(values: Values) => ({
  ...values,
  clusterContexts: values["cluster-context"],
});

/** For a command that is printed for later, when another context may be current. */
export const aimedAt = (context: KubeContext | undefined) => contextFlags("THIS_CLUSTER", context);
