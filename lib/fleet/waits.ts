import { present, someOf } from "@/lib/base/collections";
import { staleSince } from "./agent";
import { unmetDependencies } from "./dependencies";
import { bundleIdOf, type Fleet } from "./fleet";
import { contentOf, hasNews, heldUpgrade } from "./progress";
import { selectorText } from "./selector";
import { bundleFailureOf, failureOf } from "./state";
import { isHandWritten, isInNoPartition } from "./targeting";
import type { Bundle, BundleDeployment, Cluster } from "./types";

/** What keeps a change from a deployment, in words that quote nothing but names. */

export const WAIT_KINDS = ["pause", "schedule", "hold", "rollout", "dependency", "agent", "fleet"] as const;

export interface Wait {
  kind: (typeof WAIT_KINDS)[number];
  /** A whole sentence. */
  text: string;
  /** Of a dependency: the bundles on the same cluster that it waits for, each as `NAMESPACE/NAME`. */
  bundles?: string[];
}

const CLUSTER_PAUSED: Wait = { kind: "pause", text: "The cluster is paused." };
const BUNDLE_PAUSED: Wait = { kind: "pause", text: "The bundle is paused." };
const OFF_SCHEDULE: Wait = { kind: "schedule", text: "The cluster is outside the hours of its Schedule." };

const isRolloutStopped = ({ status }: Bundle) =>
  (status?.unavailablePartitions ?? 0) > (status?.maxUnavailablePartitions ?? 0);

/** An agent that is away deploys nothing, and reports nothing either. */
function absenceOf(cluster: Cluster | undefined, now: number): Wait | undefined {
  if (cluster && !cluster.status?.agent?.lastSeen)
    return { kind: "agent", text: "The cluster's agent has never checked in." };
  const since = staleSince(cluster, now);
  if (!since) return undefined;
  const time = `${new Date(since).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return { kind: "agent", text: `The cluster's agent has not checked in since ${time}.` };
}

/** The agent's reconciler returns early for each of these. */
function stopsOf(fleet: Fleet, deployment: BundleDeployment): Wait[] {
  const { paused, offSchedule, waitingForValues } = deployment.spec ?? {};
  return present<Wait>([
    fleet.clusterOf(deployment)?.spec?.paused && CLUSTER_PAUSED,
    fleet.bundleOf(deployment)?.spec?.paused && BUNDLE_PAUSED,
    paused && isHandWritten(deployment) && { kind: "pause", text: "The deployment is paused." },
    offSchedule && OFF_SCHEDULE,
    waitingForValues && { kind: "fleet", text: "Fleet has not yet stored the deployment's Helm values." },
  ]);
}

/** An agent does not look at the objects of a deployment that is stopped, whether by Fleet or by the gate. */
export function isReportCurrent(fleet: Fleet, deployment: BundleDeployment, now: number) {
  const { paused, offSchedule, waitingForValues } = deployment.spec ?? {};
  return !paused && !offSchedule && !waitingForValues && !staleSince(fleet.clusterOf(deployment), now);
}

/** What all of a cluster's deployments wait for. */
export const clusterWaits = (cluster: Cluster | undefined, now: number) =>
  present<Wait>([
    cluster?.spec?.paused && CLUSTER_PAUSED,
    cluster?.status?.scheduled && !cluster.status.activeSchedule && OFF_SCHEDULE,
    absenceOf(cluster, now),
  ]);

export const bundleWaits = (bundle: Bundle | undefined) =>
  present<Wait>([
    bundle?.spec?.paused && BUNDLE_PAUSED,
    bundle &&
      isRolloutStopped(bundle) && {
        kind: "rollout",
        text: "More partitions are unavailable than its rolloutStrategy allows, so Fleet gives no change to later ones.",
      },
  ]);

/** Fleet stages nothing in the partitions after an unavailable one. That shows only where the bundle's files changed. */
function hasUnstagedFiles({ spec, status }: Bundle, deployment: BundleDeployment) {
  const staged = deployment.spec?.stagedDeploymentID?.split(":")[0] || contentOf(deployment);
  if (spec?.helmOpOptions || spec?.contentsId || !status?.resourcesSha256Sum || !staged) return false;
  return !`s-${status.resourcesSha256Sum}`.startsWith(staged);
}

/** `UpdatePartitions` in Fleet's `internal/cmd/controller/target`. */
function rolloutWait(fleet: Fleet, deployment: BundleDeployment, isPaused: boolean): string | undefined {
  const [bundle, cluster] = [fleet.bundleOf(deployment), fleet.clusterOf(deployment)];
  if (!bundle || !cluster) return undefined;
  if (isInNoPartition(fleet, bundle, cluster))
    return "No partition of the bundle's rolloutStrategy has this cluster, so Fleet gives it no change.";
  if (isRolloutStopped(bundle) && hasUnstagedFiles(bundle, deployment))
    return "Fleet's rollout waits for an earlier partition to become Ready.";
  const { deploymentID = "", stagedDeploymentID = "" } = deployment.spec ?? {};
  // The ID of a keep is the staged one with an ending.
  if (isPaused || heldUpgrade(deployment) || deploymentID.startsWith(stagedDeploymentID)) return undefined;
  return "It waits for its turn in Fleet's rollout, which lets only maxUnavailable clusters be unavailable at once.";
}

const dependencyWaits = (fleet: Fleet, deployment: BundleDeployment) =>
  unmetDependencies(fleet, deployment).map(({ dependency: { name, selector, acceptedStates }, unready }): Wait => {
    const names = unready.map(({ metadata }) => metadata.name);
    const missing = name || `a bundle with ${selectorText(selector)}`;
    const states = acceptedStates?.length ? acceptedStates.join(" or ") : "Ready";
    const text = names.length
      ? `It depends on ${someOf(names)}, which ${names.length > 1 ? "are" : "is"} not ${states}.`
      : `It depends on ${missing}, which is not deployed to this cluster.`;
    return { kind: "dependency", text, bundles: unready.map(bundleIdOf) };
  });

/**
 * All that stands between a deployment and its bundle's newest version. A pause, a Schedule and an absent agent are named
 * also while there is no change to deploy. An error of the agent's is no wait: see `failureOf`.
 */
export function waitsOf(fleet: Fleet, deployment: BundleDeployment, now: number): Wait[] {
  const stops = stopsOf(fleet, deployment);
  const rollout = rolloutWait(
    fleet,
    deployment,
    stops.some(({ kind }) => kind === "pause"),
  );
  const waits = present<Wait>([
    ...stops,
    heldUpgrade(deployment) && { kind: "hold", text: "Holdfast holds its new version." },
    rollout && { kind: "rollout", text: rollout },
    absenceOf(fleet.clusterOf(deployment), now),
    ...(hasNews(deployment) ? dependencyWaits(fleet, deployment) : []),
    bundleFailureOf(fleet.bundleOf(deployment)) && {
      kind: "fleet",
      text: "Fleet reports an error in the bundle, and may not have passed on its newest version.",
    },
  ]);
  if (waits.length || !hasNews(deployment) || failureOf(deployment)) return waits;
  return [{ kind: "agent", text: "The agent has not applied the new version yet." }];
}

/** Why a deployment may lack its bundle's newest version, or nothing if no reason is known. It needs no masking. */
export function whyBehind(fleet: Fleet, deployment: BundleDeployment, now: number): string | undefined {
  const failure = failureOf(deployment);
  const hasFailed = failure && failure.type !== "Monitored";
  const texts = waitsOf(fleet, deployment, now).map(({ text }) => text);
  return present([...texts, hasFailed && "The agent could not deploy it."]).join(" ") || undefined;
}
