import type { PendingItem } from "@/lib/analysis/pending/items";
import { countsOf, groupBy, sum, unique, worstOf } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { bundleOfRelease, hasKeepMark } from "@/lib/fleet/agent";
import { bundleIdOf, type Fleet, sourceText } from "@/lib/fleet/fleet";
import { heldUpgrade, reportsKeepDeployed, requestsKeep } from "@/lib/fleet/progress";
import { bundleFailureOf, fleetStateOf } from "@/lib/fleet/state";
import { BUNDLES, type BundleDeployment, CLUSTERS, LABEL } from "@/lib/fleet/types";
import { clusterWaits } from "@/lib/fleet/waits";
import { HELD_LABEL } from "@/lib/holds/records";
import { idOf, isTerminating } from "@/lib/kube/object";
import { ownedReleases } from "@/lib/plan/uninstall";
import { DEPLOYMENT_STATES } from "../views/constants";
import type { BundleRow, ClusterRow, Counts, DeploymentState } from "../views/fleet";
import { bundleErrorOf, reasonOf, shortened } from "./deployments/reasons";
import { deletionIdOf } from "./page-id";

const RANCHERS_NAMES = {
  ErrApplied: "Error Applied",
  WaitApplied: "Wait Applied",
  NotReady: "Not Ready",
  OutOfSync: "Out Of Sync",
  Modified: "Modified",
  Ready: "Ready",
} as const;

export function deploymentState(deployment: BundleDeployment): DeploymentState {
  const { metadata, spec, status } = deployment;
  // The gate empties the ID, so Fleet itself says that it waits for the agent.
  if (heldUpgrade(deployment)) return "Out Of Sync";
  // Fleet calls it Not Ready when it has given the agent nothing yet.
  if (!status?.appliedDeploymentID && !spec?.deploymentID) return "Wait Applied";
  const state = RANCHERS_NAMES[fleetStateOf(deployment)];
  // The gate's own pause would make a whole cluster look paused.
  return state === "Ready" && spec?.paused && !metadata.labels?.[HELD_LABEL] ? "Paused" : state;
}

/** A paused deployment runs all the same. */
export const isReadyState = (state: DeploymentState) => state === "Ready" || state === "Paused";

export const tallyOf = oncePer((deployments: BundleDeployment[]) => {
  const states = deployments.map(deploymentState);
  return {
    state: worstOf(DEPLOYMENT_STATES, states),
    states: countsOf(states),
    ready: states.filter(isReadyState).length,
    deployments: deployments.length,
  };
});

export const statesIn = (tallies: { states: Counts<DeploymentState> }[]): Counts<DeploymentState> =>
  Object.fromEntries(
    DEPLOYMENT_STATES.map((state) => [state, sum(tallies.map(({ states }) => states[state] ?? 0))]).filter(
      ([, count]) => count,
    ),
  );

const health = (deployments: BundleDeployment[], deletions: string[]) => ({ ...tallyOf(deployments), deletions });

const anyRequestsKeep = oncePer((deployments: BundleDeployment[]) => deployments.some(requestsKeep));

/** Every Bundle that exists or still has deployments. */
export const bundleIds = oncePer((fleet: Fleet) =>
  unique([...fleet.all(BUNDLES).map(idOf), ...fleet.deployments.byBundle.keys()]),
);

/** The ids of the pending deletions, by whatever `keysOf` says that each concerns. */
function deletionsBy(pending: PendingItem[], keysOf: (item: PendingItem) => string[]) {
  const pairs = pending.flatMap((item) => keysOf(item).map((key) => ({ key, id: deletionIdOf(item) })));
  const byKey = groupBy(pairs, ({ key }) => key);
  return (key: string) => unique((byKey.get(key) ?? []).map(({ id }) => id));
}

const worstFirst = <Row extends { state: DeploymentState; id: string }>(rows: Row[]) =>
  rows.sort(
    (a, b) => DEPLOYMENT_STATES.indexOf(a.state) - DEPLOYMENT_STATES.indexOf(b.state) || a.id.localeCompare(b.id),
  );

function keepState(source: Source, fleet: Fleet, deployments: BundleDeployment[]): BundleRow["keepResources"] {
  if (!anyRequestsKeep(deployments)) return "off";
  const isDeployed = (deployment: BundleDeployment) => {
    const releases = source.cluster(fleet.clusterIdOf(deployment)).installed?.readable;
    const own = releases?.find((release) => bundleOfRelease(release) === deployment.metadata.name);
    return releases ? own && hasKeepMark(own) : reportsKeepDeployed(deployment);
  };
  return deployments.every(isDeployed) ? "deployed" : "requested";
}

export function bundleRows(source: Source, pending: PendingItem[], ids = bundleIds(source.fleet())): BundleRow[] {
  const fleet = source.fleet();
  const deletionsOf = deletionsBy(pending, ({ uninstalls }) =>
    uninstalls.flatMap(({ deployment }) => (deployment ? [bundleIdOf(deployment)] : [])),
  );
  return worstFirst(
    ids.map((id) => {
      const bundle = fleet.find(BUNDLES, id);
      const deployments = fleet.deploymentsOf(id);
      const labels = (bundle ?? deployments[0])?.metadata.labels ?? {};
      const [name = "", workspace = ""] = id.split("/").reverse();
      return {
        id,
        name,
        workspace,
        source: sourceText(labels),
        commit: labels[LABEL.commit],
        gone: !bundle || isTerminating(bundle),
        keepResources: keepState(source, fleet, deployments),
        ...health(deployments, deletionsOf(id)),
        // Fleet then leaves its deployments as they are, or makes none.
        ...(bundleFailureOf(bundle) && { state: "Error Applied" as const }),
        ...(deletionsOf(id).length > 0 && { state: "Pending Deletion" as const }),
      };
    }),
  );
}

export function clusterRows(source: Source, pending: PendingItem[], ids = source.fleet().clusterIds()): ClusterRow[] {
  const fleet = source.fleet();
  const deletionsOf = deletionsBy(pending, ({ plans }) => plans.map(({ cluster }) => cluster));
  return worstFirst(
    ids.map((id) => {
      const cluster = fleet.find(CLUSTERS, id);
      const { route, state, problem, lostAt, installed } = source.cluster(id);
      const [name = "", workspace = ""] = id.split("/").reverse();
      const unprotected = ownedReleases({ fleet, cluster: id, installed }).filter((release) => !hasKeepMark(release));
      return {
        id,
        name,
        workspace,
        labels: cluster?.metadata.labels ?? {},
        groups: cluster ? fleet.groupsOf(cluster).map(({ metadata }) => metadata.name) : [],
        route,
        access: state,
        problem: problem ?? installed?.corrupt[0]?.problem,
        lostAt,
        agentLastSeen: cluster?.status?.agent?.lastSeen ?? undefined,
        unprotectedReleases: state === "read" ? unprotected.length : undefined,
        ...health(fleet.deploymentsOn(id), deletionsOf(id)),
      };
    }),
  );
}

/** That of a deployment in the worst state. The page of one whose cluster can be read has more to tell. */
function worstReason(source: Source, deployments: BundleDeployment[]) {
  const fleet = source.fleet();
  const { state } = tallyOf(deployments);
  const worsts = state === "Ready" ? [] : deployments.filter((one) => deploymentState(one) === state);
  const worst = worsts.find((one) => source.cluster(fleet.clusterIdOf(one)).state === "read") ?? worsts[0];
  const reason = worst && reasonOf(fleet, worst, source.now());
  return reason ? { reason, reasonFrom: { bundle: bundleIdOf(worst), cluster: fleet.clusterIdOf(worst) } } : {};
}

/** Reasons are worked out only for the rows that are shown. */
export function withBundleReason(source: Source, row: BundleRow): BundleRow {
  const fleet = source.fleet();
  const bundle = source.limits?.covers(row.workspace) === false ? undefined : fleet.find(BUNDLES, row.id);
  const error = bundle && shortened(bundleErrorOf(bundle));
  return { ...row, ...(error ? { reason: error } : worstReason(source, fleet.deploymentsOf(row.id))) };
}

export function withClusterReason(source: Source, row: ClusterRow): ClusterRow {
  const fleet = source.fleet();
  const waits = clusterWaits(fleet.find(CLUSTERS, row.id), source.now()).map(({ text }) => text);
  return { ...row, reason: waits.join(" ") || undefined, ...worstReason(source, fleet.deploymentsOn(row.id)) };
}
