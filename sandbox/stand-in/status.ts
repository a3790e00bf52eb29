import type { ModifiedResource } from "@/lib/fleet/types";
import { addressText } from "@/lib/kube/object";
import { timestamp } from "../kubernetes/objects";
import type { Findings } from "./monitor";
import { type Revision, revisionId } from "./releases";
import type { Deployment } from "./types";

const LISTED_AT_MOST = 10;

/** Failures after which Fleet's agent calls the deployment applied, with no release, and stops trying. */
const FINAL_FAILURE =
  /error validating data|annotation validation error|requires kubeVersion|YAML parse error|MalformedYAMLError|unknown field|Forbidden: (updates to [0-9A-Za-z]+ spec for fields other than [0-9A-Za-z ']+ are forbidden|spec is immutable)/;

const condition = (type: string, message?: string) =>
  message ? { type, status: "False", reason: "Error", message } : { type, status: "True" };

function describe({ apiVersion, kind = "", namespace, name = "", missing, exist, patch }: ModifiedResource) {
  const change = missing ? (exist ? "is not owned by us" : "missing") : `modified ${patch}`;
  return `${kind.toLowerCase()}.${apiVersion?.split("/")[0]} ${addressText({ namespace, name })} ${change}`;
}

export function deployedStatus({ spec }: Deployment, revision: Revision, { resources, modified, unready }: Findings) {
  const [first] = modified;
  const whyUnready = unready.length ? "not ready" : first && describe(first);
  return {
    appliedDeploymentID: spec.deploymentID,
    release: revisionId(revision),
    resources,
    ready: unready.length ? null : true,
    nonReadyStatus: unready.length ? unready : null,
    nonModified: first ? null : true,
    modifiedStatus: first ? modified.slice(0, LISTED_AT_MOST) : null,
    // Like Fleet, it never takes this back.
    ...(modified.length > LISTED_AT_MOST && { incompleteState: true }),
    conditions: ["Installed", "Deployed", "Ready", "Monitored"].map((type) =>
      condition(type, type === "Ready" ? whyUnready : undefined),
    ),
  };
}

const PREFIXES: Record<string, string> = { Installed: "not installed: ", Ready: "not ready: " };
const textIn = (type: string, message: string) => (PREFIXES[type] ?? "") + message;

export function failedStatus({ spec, status }: Deployment, message: string) {
  const isFinal = FINAL_FAILURE.test(message);
  const failed = isFinal ? ["Installed", "Ready"] : ["Deployed"];
  // After a final failure the agent has no error to try again for, so it calls the deployment Deployed.
  const others = (status?.conditions ?? [])
    .filter(({ type }) => !failed.includes(type))
    .map((one) => (isFinal && one.type === "Deployed" ? condition(one.type) : one));
  const since =
    status?.conditions?.find((one) => one.message === textIn(one.type, message))?.lastUpdateTime ?? timestamp();
  const conditions = [
    ...others,
    ...failed.map((type) => ({ ...condition(type, textIn(type, message)), lastUpdateTime: since })),
  ];
  const final = { appliedDeploymentID: spec.deploymentID, release: null, ready: false };
  return { isFinal, status: { conditions, ...(isFinal && final) } };
}

export const hasFailedForGood = ({ spec, status }: Deployment) =>
  spec.deploymentID === status?.appliedDeploymentID && !status?.release;
