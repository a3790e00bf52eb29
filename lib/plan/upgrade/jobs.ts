import type { BundleDeployment, DeploymentOptions, ListedResource } from "@/lib/fleet/types";
import type { KubeObject } from "@/lib/kube/object";
import type { Workload } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import type { CheckContext, UpgradeCheck } from "./check";

/** Fleet calls a Job ready as soon as it has started, so `status.ready` says nothing about its end. */

const LONGEST_RUN_MS = 24 * 3600_000;

/** What tells whether the Jobs of a release have ended, on a cluster that cannot be read. */
export interface JobReports {
  status: BundleDeployment["status"];
  /** Those of the version that is deployed. */
  options: DeploymentOptions;
  now: number;
}

/** Why a Job is taken to have ended. Absent when it may still run. */
function signOfEnd({ metadata, spec }: Workload, { status, options: { helm }, now }: JobReports) {
  const isIt = ({ kind, namespace, name }: ListedResource) =>
    kind === "Job" && name === metadata.name && namespace === metadata.namespace;
  const listed = status?.resources?.find(isIt);
  if (!listed) return "the agent reports that it is gone";
  const unready = status?.nonReadyStatus?.find(isIt);
  if (unready) return unready.summary?.error ? "the agent reports that it has failed" : undefined;
  if (helm?.waitForJobs && helm.timeoutSeconds) return "Helm waited for its end";
  const age = now - Date.parse(listed.createdAt ?? "");
  if (!spec?.activeDeadlineSeconds)
    return age > LONGEST_RUN_MS ? "it was made more than a day ago, though its end was not seen" : undefined;
  return age > spec.activeDeadlineSeconds * 1000 ? "its activeDeadlineSeconds have passed" : undefined;
}

function resultFor({ upgrade: { unread } }: CheckContext, job: KubeObject) {
  const sign = unread?.jobs && signOfEnd(job, unread.jobs);
  if (sign) return { checked: `${described(job)} is taken to have ended: ${sign}.` };
  return {
    code: "may-be-used",
    risk: "unknown",
    object: job,
    text: `${described(job)} may still be running, and would be cut off. Fleet reports a running Job and a finished one alike.`,
    fix: "Check that it has ended. To let such upgrades pass, give the Job activeDeadlineSeconds, or set helm.waitForJobs and helm.timeoutSeconds in fleet.yaml.",
  } as const;
}

/** A Job that is cut off does not go on in its successor. With a route, the Job's own status decides. */
export const checkRenamedJobs: UpgradeCheck = (context) =>
  context.continued
    .filter(({ before, isRenamed }) => isRenamed && before.kind === "Job" && !context.seesCluster())
    .map(({ before }) => resultFor(context, before));
