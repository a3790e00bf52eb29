import { z } from "zod";
import type { KubeObject } from "@/lib/kube/object";

const labels = z.record(z.string(), z.string()).nullish();
const list = (item: z.ZodType = z.object({})) => z.array(item).nullish();
const selector = z
  .object({ matchLabels: labels, matchExpressions: list(z.object({ values: list(z.string()) })) })
  .nullish();
const targets = list(z.object({ clusterSelector: selector, clusterGroupSelector: selector }));
const text = z.string().nullish();

/** The fields of Fleet's objects whose type the planner relies on, whatever the kind. */
const shape = z.object({
  metadata: z.object({ labels, annotations: labels }),
  bundleSelector: selector,
  namespaceSelector: selector,
  spec: z
    .object({
      targets,
      targetRestrictions: targets,
      selector,
      paths: list(z.string()),
      dependsOn: list(),
      deploymentID: text,
    })
    .nullish(),
  status: z
    .object({ release: text, appliedDeploymentID: text, resources: list(), modifiedStatus: list(), conditions: list() })
    .nullish(),
});

/** An API server checks these types. A snapshot that was edited by hand has had no such check. */
export function shapeProblem(object: KubeObject): string | undefined {
  const [issue] = shape.safeParse(object).error?.issues ?? [];
  return issue && `${issue.path.join(".")}: ${issue.message}`;
}
