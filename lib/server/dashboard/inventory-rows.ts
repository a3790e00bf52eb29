import type { PendingItem } from "@/lib/analysis/pending/items";
import { groupBy, unique, worstOf } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { bundleOfRelease, hasKeepMark } from "@/lib/fleet/agent";
import { bundleIdOf, type Fleet, sourceText } from "@/lib/fleet/fleet";
import { heldUpgrade, reportsKeepDeployed, requestsKeep } from "@/lib/fleet/progress";
import { BUNDLES, type BundleDeployment, CLUSTERS, LABEL } from "@/lib/fleet/types";
import { HELD_LABEL } from "@/lib/holds/records";
import { idOf, isTerminating } from "@/lib/kube/object";
import { ownedReleases } from "@/lib/plan/uninstall";
import { DEPLOYMENT_STATES } from "../views/constants";
import type { BundleRow, ClusterRow, DeploymentState } from "../views/fleet";
import { deletionIdOf } from "./page-id";

/** As `GetDeploymentState` in Fleet's `internal/cmd/controller/summary` decides it. */
function deploymentState(deployment: BundleDeployment): DeploymentState {
  const { metadata, spec, status } = deployment;
  // The gate empties the ID, so Fleet itself says that it waits for the agent.
  if (heldUpgrade(deployment)) return "Out Of Sync";
  if (!status?.appliedDeploymentID || status.appliedDeploymentID !== spec?.deploymentID) {
    return status?.conditions?.some(({ type, status: value }) => type === "Deployed" && value === "False")
      ? "Error Applied"
      : "Wait Applied";
  }
  if (!status.ready) return "Not Ready";
  if (spec?.deploymentID !== spec?.stagedDeploymentID) return "Out Of Sync";
  if (!status.nonModified) return "Modified";
  // The gate's own pause would make a whole cluster look paused.
  return spec?.paused && !metadata.labels?.[HELD_LABEL] ? "Paused" : "Ready";
}

/** A paused deployment runs all the same. */
export const isReady = (deployment: BundleDeployment) => ["Ready", "Paused"].includes(deploymentState(deployment));

export const tallyOf = oncePer((deployments: BundleDeployment[]) => ({
  state: worstOf(DEPLOYMENT_STATES, deployments.map(deploymentState)),
  ready: deployments.filter(isReady).length,
  deployments: deployments.length,
}));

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

export function bundleRows(source: Source, pending: PendingItem[]): BundleRow[] {
  const fleet = source.fleet();
  const deletionsOf = deletionsBy(pending, ({ uninstalls }) =>
    uninstalls.flatMap(({ deployment }) => (deployment ? [bundleIdOf(deployment)] : [])),
  );
  return worstFirst(
    bundleIds(fleet).map((id) => {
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
        ...(deletionsOf(id).length > 0 && { state: "Pending Deletion" as const }),
      };
    }),
  );
}

export function clusterRows(source: Source, pending: PendingItem[]): ClusterRow[] {
  const fleet = source.fleet();
  const deletionsOf = deletionsBy(pending, ({ plans }) => plans.map(({ cluster }) => cluster));
  return worstFirst(
    fleet.clusterIds().map((id) => {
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
