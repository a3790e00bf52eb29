import { apiRoot, type KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { parseObjects } from "../kubernetes/objects";
import { type Revision, revisionId } from "./releases";
import type { Deployment } from "./types";

/** Failures after which Fleet's agent calls the deployment applied, with no release, and stops trying. */
const FINAL_FAILURE =
  /error validating data|annotation validation error|requires kubeVersion|YAML parse error|MalformedYAMLError|unknown field|Forbidden: (updates to|spec is immutable)/;

const condition = (type: string, message?: string) =>
  message ? { type, status: "False", reason: "Error", message } : { type, status: "True" };

export async function deployedStatus(client: KubeClient, { spec }: Deployment, revision: Revision) {
  const resources = await resourcesOf(client, revision);
  return {
    appliedDeploymentID: spec.deploymentID,
    release: revisionId(revision),
    resources,
    ready: true,
    nonModified: true,
    conditions: ["Installed", "Deployed", "Ready", "Monitored"].map((type) => condition(type)),
  };
}

export function failedStatus({ spec, status }: Deployment, message: string) {
  const isFinal = FINAL_FAILURE.test(message);
  const failed = isFinal ? ["Installed", "Ready"] : ["Deployed"];
  const others = (status?.conditions ?? []).filter(({ type }) => !failed.includes(type));
  const conditions = [...others, ...failed.map((type) => condition(type, message))];
  const final = { appliedDeploymentID: spec.deploymentID, release: null, ready: false };
  return { isFinal, status: { conditions, ...(isFinal && final) } };
}

export const hasFailedForGood = ({ spec, status }: Deployment) =>
  spec.deploymentID === status?.appliedDeploymentID && !status?.release;

async function resourcesOf(client: KubeClient, revision: Revision) {
  const objects = parseObjects(revision.manifest);
  const clusterScoped = new Set<string>();
  for (const apiVersion of new Set(objects.map((object) => object.apiVersion))) {
    const call = { method: "GET", path: apiRoot(apiVersion), action: `discover ${apiVersion}` };
    const group = await client.call<{ resources: { kind: string; namespaced: boolean }[] }>(call).catch(ignoring(404));
    for (const { kind, namespaced } of group?.resources ?? [])
      if (!namespaced) clusterScoped.add(`${apiVersion} ${kind}`);
  }
  return objects.map(({ apiVersion, kind, metadata: { namespace, name } }) => ({
    apiVersion,
    kind,
    namespace: clusterScoped.has(`${apiVersion} ${kind}`) ? undefined : namespace || revision.namespace,
    name,
  }));
}
