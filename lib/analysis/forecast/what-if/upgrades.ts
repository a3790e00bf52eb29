import pLimit from "p-limit";
import { mayHaveLeftovers } from "@/lib/analysis/pending/earlier-deployment";
import type { PlannedUpgrade, UpgradeRequest } from "@/lib/analysis/upgrade/types";
import { groupBy, present } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import { mergedOptions } from "@/lib/fleet/options";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, type DeploymentOptions, LABEL } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import type { Reading } from "@/lib/plan/plan";
import type { Plan } from "@/lib/plan/types";
import { DesiredVersions } from "./desired-versions";
import type { FleetDraft } from "./draft";
import { type ClusterMove, isPaused, movesIn } from "./moves";

const PARALLEL_MOVES = 8;
const PAUSED = "It is paused, so Fleet would stage this and deploy it once it is unpaused.";
const OTHER_KEY =
  "The snapshot was saved with another key, so a bundle that has not changed may show as an upgrade. Set HOLDFAST_SNAPSHOT_KEY to the key of the machine that saved it.";

export interface Tools {
  source: Source;
  planner: { plan(request: UpgradeRequest): Promise<PlannedUpgrade> };
  read: (cluster: string) => Promise<Reading>;
}

export interface Deploy {
  cluster: string;
  deployment: BundleDeployment;
  isNew: boolean;
  plans: Plan[];
  shipped?: PlannedUpgrade["shipped"];
}

/** The deployment as Fleet would write it. It says where the agent gets files that are not given. */
function written(
  { from, to: { bundle, cluster }, deployment }: ClusterMove,
  options: DeploymentOptions,
): BundleDeployment {
  const { name, namespace = "", labels } = bundle.metadata;
  const { contentsId, helmOpOptions, dependsOn } = bundle.spec ?? {};
  const access = {
    helmChartOptions: helmOpOptions,
    ociContents: Boolean(contentsId),
    ...(contentsId && { stagedDeploymentID: `${contentsId}:` }),
  };
  const own = {
    [LABEL.bundleName]: name,
    [LABEL.bundleNamespace]: namespace,
    [LABEL.cluster]: cluster.metadata.name,
    [LABEL.clusterNamespace]: cluster.metadata.namespace ?? "",
  };
  if (deployment) {
    const isFleets = ([key]: [string, string]) => !(key in (from?.bundle.metadata.labels ?? {}));
    const kept = Object.fromEntries(Object.entries(deployment.metadata.labels ?? {}).filter(isFleets));
    const metadata = { ...deployment.metadata, labels: { ...labels, ...kept, ...own } };
    return { ...deployment, metadata, spec: { ...deployment.spec, dependsOn, ...access } };
  }
  return {
    apiVersion: BUNDLE_DEPLOYMENTS.apiVersion,
    kind: BUNDLE_DEPLOYMENTS.kind,
    metadata: { name, namespace: cluster.status?.namespace, labels: { ...labels, ...own } },
    spec: { options, stagedOptions: options, dependsOn, ...access },
  };
}

/** Every deploy that the change would start, with its plans. */
export async function deploysIn(draft: FleetDraft, { source, planner, read }: Tools): Promise<Deploy[]> {
  const desiredVersions = new DesiredVersions(source, draft.isUntrusted);
  const fleet = draft.after;

  const limit = pLimit(PARALLEL_MOVES);
  const candidates = await Promise.all(
    movesIn(draft).map((move) => limit(async () => ({ ...move, desired: await desiredVersions.after(move) }))),
  );
  const moves = candidates
    .filter(({ desired, resumes }) => desired || resumes)
    .map((move) => {
      const { desired, deployment, to } = move;
      const options =
        desired && "options" in desired ? desired.options : mergedOptions(to.bundle, to.targets, fleet.version);
      // Even the applied chart is not downloaded with a login that a pull request has chosen.
      const stays = !desired || (draft.isUntrusted && to.bundle.spec?.helmOpOptions);
      return { ...move, isNew: !deployment, deployment: (stays && deployment) || written(move, options) };
    });
  const byCluster = groupBy(moves, ({ to }) => to.cluster);
  if (desiredVersions.lacksSnapshotKey) draft.notes.push(OTHER_KEY);

  /** With nothing `desired`, it is the staged version that rolls out. */
  async function deployOf({ desired, deployment, isNew, ...move }: (typeof moves)[number]): Promise<Deploy> {
    const { cluster } = move.to;
    const deploy = { cluster: idOf(cluster), deployment, isNew, plans: [] };
    // No agent has registered there, so nothing of Fleet's can be lost.
    if (!cluster.status?.namespace) return deploy;
    const cause = {
      ...draft.explain(draft, move.to, isNew ? "installed" : "upgraded"),
      ...(isNew && { isInstall: true }),
    };
    const alongside = byCluster.get(cluster);
    const meetsMasks = desiredVersions.meetsMasks(move.to);
    const request = { fleet, deployment, desired, cause, alongside, meetsMasks, read: () => read(deploy.cluster) };
    const { plans, shipped } = await planner.plan({ ...request, hasLeftovers: mayHaveLeftovers(source, deployment) });
    const notes = present([isPaused(move.to) && PAUSED]);
    return { ...deploy, shipped, plans: plans.map((plan) => ({ ...plan, notes: [...plan.notes, ...notes] })) };
  }

  return Promise.all(moves.map((move) => limit(deployOf, move)));
}
