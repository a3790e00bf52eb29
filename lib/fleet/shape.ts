import { z } from "zod";
import type { KubeObject } from "@/lib/kube/object";

const labels = z.record(z.string(), z.string()).nullish();
const list = (item: z.ZodType = z.object({})) => z.array(item).nullish();
const text = z.string().nullish();
const flag = z.boolean().nullish();
const map = z.record(z.string(), z.unknown()).nullish();
/** Strict, since a selector whose only key is misspelt would match everything. */
const selector = z
  .strictObject({ matchLabels: labels, matchExpressions: list(z.object({ values: list(z.string()) })) })
  .nullish();
const options = {
  namespace: text,
  defaultNamespace: text,
  keepResources: flag,
  deleteNamespace: flag,
  downstreamResources: list(z.object({ kind: text })),
  diff: z.object({ comparePatches: list() }).nullish(),
  yaml: z.object({ overlays: list(z.string()) }).nullish(),
  kustomize: z.object({ dir: text }).nullish(),
  helm: z
    .object({
      chart: text,
      repo: text,
      version: text,
      releaseName: text,
      values: map,
      templateValues: labels,
      valuesFrom: list(),
    })
    .nullish(),
};
const targets = list(
  z.object({
    ...options,
    clusterName: text,
    clusterGroup: text,
    clusterSelector: selector,
    clusterGroupSelector: selector,
    doNotDeploy: flag,
  }),
);

/** The fields of Fleet's objects whose type the planner relies on, whatever the kind. */
const shape = z.object({
  metadata: z.object({ labels, annotations: labels }),
  bundleSelector: selector,
  namespaceSelector: selector,
  spec: z
    .object({
      ...options,
      labels,
      repo: text,
      branch: text,
      revision: text,
      targetNamespace: text,
      templateValues: map,
      resources: list(z.object({ name: z.string(), content: text, encoding: text })),
      targets,
      targetRestrictions: targets,
      selector,
      paths: list(z.string()),
      dependsOn: list(),
      deploymentID: text,
    })
    .nullish(),
  status: z
    .object({
      release: text,
      appliedDeploymentID: text,
      resources: list(),
      nonReadyStatus: list(),
      modifiedStatus: list(),
      conditions: list(),
    })
    .nullish(),
});

export function firstIssue(schema: z.ZodType, value: unknown): string | undefined {
  const issue = schema.safeParse(value).error?.issues[0];
  return issue && `${issue.path.join(".")}: ${issue.message}`;
}

/** An API server checks these types. A snapshot that was edited by hand, or a file to try, has had no such check. */
export const shapeProblem = (object: KubeObject) => firstIssue(shape, object);
