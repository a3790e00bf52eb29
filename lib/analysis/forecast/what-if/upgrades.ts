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
}

/** The deployment as Fleet would write it. It says where the agent gets files that are not given. */
function written({ to: { bundle, cluster }, deployment }: ClusterMove, options: DeploymentOptions): BundleDeployment {
  const { name, namespace = "", labels } = bundle.metadata;
  const { contentsId, helmOpOptions, dependsOn } = bundle.spec ?? {};
  const access = {
    helmChartOptions: helmOpOptions,
    ociContents: Boolean(contentsId),
    ...(contentsId && { stagedDeploymentID: `${contentsId}:` }),
  };
  if (deployment) return { ...deployment, spec: { ...deployment.spec, ...access } };
  const own = {
    [LABEL.bundleName]: name,
    [LABEL.bundleNamespace]: namespace,
    [LABEL.cluster]: cluster.metadata.name,
    [LABEL.clusterNamespace]: cluster.metadata.namespace ?? "",
  };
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
  const moves = candidates.filter(({ desired, resumes }) => desired || resumes);
  const byCluster = groupBy(moves, ({ to }) => to.cluster);

  /** With nothing `desired`, it is the staged version that rolls out. */
  async function deployOf({ desired, ...move }: (typeof moves)[number]): Promise<Deploy> {
    const { bundle, cluster, targets } = move.to;
    const isNew = !move.deployment;
    const deployment =
      (!desired && move.deployment) ||
      written(move, desired && "options" in desired ? desired.options : mergedOptions(bundle, targets, fleet.version));
    const deploy = { cluster: idOf(cluster), deployment, isNew, plans: [] };
    // No agent has registered there, so nothing of Fleet's can be lost.
    if (!cluster.status?.namespace) return deploy;
    const cause = {
      ...draft.explain(draft, move.to, isNew ? "installed" : "upgraded"),
      ...(isNew && { isInstall: true }),
    };
    const alongside = present((byCluster.get(cluster) ?? []).map((other) => other.deployment));
    const request = { fleet, deployment, desired, cause, alongside, read: () => read(deploy.cluster) };
    const { plans } = await planner.plan({ ...request, hasLeftovers: mayHaveLeftovers(source, deployment) });
    const notes = present([isPaused(move.to) && PAUSED]);
    return { ...deploy, plans: plans.map((plan) => ({ ...plan, notes: [...plan.notes, ...notes] })) };
  }

  return Promise.all(moves.map((move) => limit(deployOf, move)));
}
