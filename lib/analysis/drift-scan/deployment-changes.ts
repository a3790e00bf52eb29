import { isDeepStrictEqual } from "node:util";
import type { Source } from "@/lib/cluster/source";
import { reportedRef } from "@/lib/drift/release/finding";
import type { ObjectId } from "@/lib/drift/types";
import { agentOf, staleSince } from "@/lib/fleet/agent";
import { releaseOf, reportedRelease } from "@/lib/fleet/release-name";
import { type BundleDeployment, CLUSTERS, type ModifiedResource } from "@/lib/fleet/types";
import { addressText } from "@/lib/kube/object";

/** All that a check of a cluster takes from a deployment, but for Fleet's reports. */
const measureOf = ({ spec, status }: BundleDeployment) => [
  spec?.deploymentID,
  spec?.options,
  status?.appliedDeploymentID,
  status?.release,
];

/**
 * The objects whose check a new version of a deployment outdates, or nothing when it outdates all. Most new versions only
 * say that something became ready, and outdate none.
 */
export function outdatedBy(before: BundleDeployment, after: BundleDeployment): ObjectId[] | undefined {
  if (!isDeepStrictEqual(measureOf(before), measureOf(after))) return undefined;
  const [earlier = [], later = []] = [before, after].map(({ status }) => status?.modifiedStatus ?? []);
  const notIn = (others: ModifiedResource[]) => (report: ModifiedResource) =>
    !others.some((other) => isDeepStrictEqual(report, other));
  return [...earlier.filter(notIn(later)), ...later.filter(notIn(earlier))].map(reportedRef);
}

/** For each deployment of a cluster, a text that changes with its release's records. It stays as it was at this call. */
export function releaseStatesOn(source: Source, cluster: string) {
  const { readable = [], corrupt = [] } = source.cluster(cluster).installed ?? {};
  const states = new Map([
    ...readable.map((it) => [addressText(it), `${it.revision} ${it.status} ${it.earlier?.length}`] as const),
    ...corrupt.map((it) => [addressText(it), `${it.revision}`] as const),
  ]);
  return (deployment: BundleDeployment) =>
    states.size ? states.get(addressText(reportedRelease(deployment) ?? releaseOf(deployment))) : undefined;
}

/** The same, and it also changes with the cluster's route and agent. */
export function versionsOn(source: Source, id: string) {
  const [fleet, { state, installed }, releaseState] = [source.fleet(), source.cluster(id), releaseStatesOn(source, id)];
  const cluster = fleet.find(CLUSTERS, id);
  const agent = agentOf(cluster, installed?.agents ?? [], fleet.version);
  const route = `${state} ${staleSince(cluster, source.now())} ${agent.version}`;
  return (deployment: BundleDeployment) => [route, releaseState(deployment)].join(" ");
}
