import type { LiveChoice } from "@/lib/cluster/open";

export const KUBECONFIG_OPTIONS = { kubeconfig: { type: "string" }, context: { type: "string" } } as const;
export const LIVE_OPTIONS = { ...KUBECONFIG_OPTIONS, "cluster-context": { type: "string", multiple: true } } as const;
export const SOURCE_OPTIONS = { ...LIVE_OPTIONS, snapshot: { type: "string" } } as const;
export const REPORT_OPTIONS = {
  ...SOURCE_OPTIONS,
  json: { type: "boolean" },
  "allow-unread": { type: "boolean" },
} as const;

export const choiceOf = <Values extends LiveChoice & { "cluster-context"?: string[] }>(values: Values) => ({
  ...values,
  clusterContexts: values["cluster-context"],
});
