import pLimit from "p-limit";
import { holdsUpgrades, recordsIn } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import { consequencesOf } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { hasNews, heldUpgrade, keepDeploymentId, keepNumberOf, reportsKeepDeployed } from "@/lib/fleet/progress";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { isWanted } from "@/lib/fleet/targeting";
import { type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import type { KeepStep } from "@/lib/holds/facts";
import { openHoldsByUid } from "@/lib/holds/lookups";
import { keepOf } from "@/lib/holds/phases";
import { HOLDS, type Hold, holdName } from "@/lib/holds/records";
import { whyFleetPauses } from "@/lib/holds/rollout-clusters";
import type { Keep } from "@/lib/holds/state";
import type { KubeObject } from "@/lib/kube/object";
import type { Plan } from "@/lib/plan/types";
import type { GateAssessment } from "./assess";
import type { GateContext } from "./context";
import { requestKeep, stepOfDeployment } from "./keep";

/**
 * The keep of a Cluster: each of its releases is deployed with `keepResources`, and then the Cluster is deleted. The order
 * is the reverse of a GitRepo's, because the agent loses its access with the Cluster.
 */

const PARALLEL_WRITES = 8;

/** What stands in the way besides what refuses the keep of one release. */
export function detachRefusal(source: Source, deployments: BundleDeployment[]) {
  if (!holdsUpgrades(source)) return "The gate does not hold upgrades, so Fleet would undo each keep.";
  const [fleet, held] = [source.fleet(), openHoldsByUid(recordsIn(source).holds)];
  const why = (deployment: BundleDeployment) => {
    if (held.has(deployment.metadata.uid ?? "")) return "has a deletion of its own pending. Decide that first";
    const paused = whyFleetPauses(fleet, deployment);
    if (paused) return `cannot be deployed while the cluster ${paused}`;
    return hasNews(deployment) && "has a new version that is not deployed. Let that through or revert it first";
  };
  const first = deployments.find(why);
  return first && `The bundle ${first.metadata.name} ${why(first)}.`;
}

function keepOn({ version }: Fleet, { spec }: BundleDeployment, keep: Keep): Keep {
  const before = (spec?.deploymentID ?? "").replace(new RegExp(`(-keep${keep.decision})+$`), "");
  return { ...keep, deploymentID: keepDeploymentId(before, keep.decision, version) };
}

/** As when git has deployed it with `keepResources`. */
export const isKeptAlready = (deployment: BundleDeployment | undefined, plans: Plan[]) =>
  reportsKeepDeployed(deployment) &&
  plans.every(
    ({ bundle, objects }) => bundle !== deployment?.metadata.name || objects.every(({ outcome }) => outcome === "kept"),
  );

function stepOf(fleet: Fleet, deployment: BundleDeployment, keep: Keep, plans: Plan[]): KeepStep {
  const { name } = deployment.metadata;
  if (heldUpgrade(deployment)) return { is: "failed", text: `Fleet has staged a new version of ${name}` };
  if (!isWanted(fleet, deployment)) return { is: "failed", text: `${name} no longer targets the cluster` };
  if (keepNumberOf(deployment) !== keep.decision && isKeptAlready(deployment, plans)) return { is: "deployed" };
  const own = plans.filter((plan) => plan.bundle === name);
  const step = stepOfDeployment(deployment, own, keepOn(fleet, deployment, keep));
  return step.is === "failed" ? { ...step, text: `${step.text} (${name})` } : step;
}

export function stepOfDetach(fleet: Fleet, { scope, plans }: GateAssessment, keep: Keep): KeepStep {
  const steps = scope.deployments.map((deployment) => stepOf(fleet, deployment, keep, plans));
  const failed = steps.find(({ is }) => is === "failed");
  if (failed) return failed;
  if (steps.some(({ is }) => is === "deploy")) return { is: "deploy-keeps" };
  return { is: steps.every(({ is }) => is === "deployed") ? "deployed" : "waiting" };
}

export async function requestKeeps(context: GateContext, { status }: Hold, cluster: KubeObject, plans: Plan[]) {
  const [fleet, keep, limit] = [context.source.fleet(), keepOf(status), pLimit(PARALLEL_WRITES)];
  const request = async (deployment: BundleDeployment) => {
    const step = keep && !isAgentBundle(deployment.metadata.name) ? stepOf(fleet, deployment, keep, plans) : undefined;
    return step?.is === "deploy" && requestKeep(context, deployment, step.deploymentID);
  };
  await Promise.all(consequencesOf(fleet, cluster).deployments.map((one) => limit(request, one)));
}

export const holdNameOfCluster = (fleet: Fleet, deployment: BundleDeployment) =>
  holdName(CLUSTERS.kind, fleet.clusterOf(deployment)?.metadata.uid);

export const isKeptBy = (hold: Hold | undefined, deployment: BundleDeployment) =>
  hold !== undefined && keepOf(hold.status)?.decision === keepNumberOf(deployment);

/** Those that a detach which failed has left with its keep. Fleet deploys them as git has them when it next looks. */
export function leftByDetach(source: Source): BundleDeployment[] {
  const fleet = source.fleet();
  const failed = source.all(HOLDS).filter(({ spec, status }) => spec.target.kind === CLUSTERS.kind && status.lapsed);
  return failed.flatMap((hold) =>
    fleet
      .deploymentsOn(`${hold.spec.target.namespace}/${hold.spec.target.name}`)
      .filter((one) => keepNumberOf(one) && isWanted(fleet, one) && !isKeptBy(hold, one)),
  );
}
