import { isMadeByFleet } from "@/lib/analysis/deployment/bundle-files";
import { groupBy } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { bundleOfRelease } from "@/lib/fleet/agent";
import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import { releaseOf, reportedRelease } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";
import { addressText, idOf } from "@/lib/kube/object";
import { DEPLOYMENT_STATES } from "@/lib/server/views/constants";
import type { DeploymentRow } from "@/lib/server/views/deployments";
import type { DeploymentState, List } from "@/lib/server/views/fleet";
import { deploymentState, isReadyState } from "../inventory-rows";
import { listOf } from "../list";
import { reasonOf } from "./reasons";

/** All that a search needs. A fleet can have a hundred thousand, so the rest of a row is made only for its page. */
interface Entry {
  deployment: BundleDeployment;
  cluster: string;
  state: DeploymentState;
}

export const releaseAddressOf = (deployment: BundleDeployment) => reportedRelease(deployment) ?? releaseOf(deployment);

/** Its newest revision, where the cluster can be read. A release of that name may be another bundle's. */
export function installedReleaseOf(source: Source, cluster: string, deployment: BundleDeployment) {
  const { state, installed } = source.cluster(cluster);
  const { namespace, name } = releaseAddressOf(deployment);
  const release = installed?.readable.find((one) => one.name === name && one.namespace === namespace);
  return state === "read" && release && bundleOfRelease(release) === deployment.metadata.name ? release : undefined;
}

export const ownChart = (chart: string | undefined) => (isMadeByFleet(chart) ? undefined : chart);

/** After an upgrade that failed, that is an earlier revision's. */
export function deployedChartOf(source: Source, cluster: string, deployment: BundleDeployment) {
  const newest = installedReleaseOf(source, cluster, deployment);
  return ownChart([newest, ...(newest?.earlier ?? [])].find((one) => one?.status === "deployed")?.chart);
}

export function deploymentRowOf(source: Source, deployment: BundleDeployment): DeploymentRow {
  const fleet = source.fleet();
  const cluster = fleet.clusterIdOf(deployment);
  return {
    id: idOf(deployment),
    bundle: bundleIdOf(deployment),
    cluster,
    state: deploymentState(deployment),
    reason: reasonOf(fleet, deployment, source.now()),
    release: addressText(releaseAddressOf(deployment)),
    chart: deployedChartOf(source, cluster, deployment),
  };
}

const entries = lastValueOfEach<Entry>();
const entryOf = (deployment: BundleDeployment, cluster: string) =>
  entries(deployment, [cluster], () => ({ deployment, cluster, state: deploymentState(deployment) }));

const states = lastValueOfEach<Map<DeploymentState, Entry[]>>();

function byStateOn(fleet: Fleet, cluster: string) {
  const deployments = fleet.deploymentsOn(cluster);
  return states(deployments, [cluster], () => {
    const sorted = deployments.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
    return groupBy(
      sorted.map((deployment) => entryOf(deployment, cluster)),
      ({ state }) => state,
    );
  });
}

/** A change sorts the deployments of its own cluster, and no others. */
function worstFirst(fleet: Fleet, clusters: string[]) {
  const groups = clusters.map((cluster) => byStateOn(fleet, cluster));
  return ([] as Entry[]).concat(...DEPLOYMENT_STATES.flatMap((state) => groups.map((one) => one.get(state) ?? [])));
}

const allEntries = oncePer((fleet: Fleet) => worstFirst(fleet, fleet.clusterIds()));

function entriesIn(fleet: Fleet, bundle: string | null, cluster: string | null) {
  if (!bundle) return cluster ? worstFirst(fleet, [cluster]) : allEntries(fleet);
  const rank = ({ state }: Entry) => DEPLOYMENT_STATES.indexOf(state);
  return fleet
    .deploymentsOf(bundle)
    .map((deployment) => entryOf(deployment, fleet.clusterIdOf(deployment)))
    .filter((entry) => !cluster || entry.cluster === cluster)
    .sort((a, b) => rank(a) - rank(b) || (a.cluster < b.cluster ? -1 : 1));
}

/** `total` counts those of the `bundle` and the `cluster`. */
export function deploymentList(source: Source, query: URLSearchParams): List<DeploymentRow> {
  const all = entriesIn(source.fleet(), query.get("bundle"), query.get("cluster"));
  const ready = query.get("ready");
  const list = listOf(ready ? all.filter(({ state }) => String(isReadyState(state)) === ready) : all, query, {
    words: ({ deployment, cluster }) => [bundleIdOf(deployment), cluster, addressText(releaseAddressOf(deployment))],
    filters: ["state"],
  });
  return { ...list, total: all.length, rows: list.rows.map(({ deployment }) => deploymentRowOf(source, deployment)) };
}
