import pLimit from "p-limit";
import { present } from "@/lib/collections";
import { mergedOptions } from "@/lib/fleet/options";
import { releaseOf } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, type DeploymentOptions, LABEL } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import type { Reading } from "@/lib/plan/plan";
import type { Plan } from "@/lib/plan/types";
import { unknownUpgrade } from "@/lib/plan/upgrade/plan";
import type { Source } from "@/lib/store/source";
import type { PlannedUpgrade, UpgradeRequest } from "@/lib/upgrade/types";
import { causeOf, editsBehind } from "./causes";
import { Desires } from "./desires";
import type { Draft } from "./draft";
import { type Move, movesIn } from "./moves";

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
function written({ to: { bundle, cluster }, deployment }: Move, options: DeploymentOptions): BundleDeployment {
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
export async function deploysIn(draft: Draft, { source, planner, read }: Tools): Promise<Deploy[]> {
  const desires = new Desires(source);
  const fleet = draft.after;

  async function deployOf(move: Move): Promise<Deploy | undefined> {
    const desired = await desires.after(move);
    if (!desired) return undefined;
    const { bundle, cluster, targets } = move.to;
    const isNew = !move.deployment;
    const deployment = written(
      move,
      "options" in desired ? desired.options : mergedOptions(bundle, targets, fleet.version),
    );
    const deploy = { cluster: idOf(cluster), deployment, isNew, plans: [] };
    // No agent has registered there, so nothing of Fleet's can be lost.
    if (!cluster.status?.namespace) return deploy;
    const effect = `${bundle.metadata.name} would be ${isNew ? "installed on this cluster" : "upgraded"}`;
    const cause = causeOf(editsBehind(draft.edits, bundle, cluster), effect);
    const { plans } = await planner.plan({ fleet, deployment, desired, cause, read: () => read(deploy.cluster) });
    if ("unknown" in desired && !plans.length) {
      const subject = { cluster: deploy.cluster, bundle: bundle.metadata.name, release: releaseOf(deployment), cause };
      return { ...deploy, plans: [unknownUpgrade(subject, desired.unknown, "cluster")] };
    }
    const notes = present([(cluster.spec?.paused || bundle.spec?.paused) && PAUSED]);
    return { ...deploy, plans: plans.map((plan) => ({ ...plan, notes: [...plan.notes, ...notes] })) };
  }

  const limit = pLimit(PARALLEL_MOVES);
  return present(await Promise.all(movesIn(draft).map((move) => limit(deployOf, move))));
}
