import { purgingObjects } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { heldUpgrade, isApplied, nextKeepId } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, BUNDLES, type BundleDeployment } from "@/lib/fleet/types";
import type { KeepStep } from "@/lib/holds/facts";
import type { Hold } from "@/lib/holds/records";
import type { Keep } from "@/lib/holds/state";
import type { KubeObject } from "@/lib/kube/object";
import type { Plan } from "@/lib/plan/types";
import type { GateAssessment } from "./assess";
import type { GateContext } from "./context";

/** How far a keep has come, and the two writes that it takes. */

/** `dependsOn` could stall this deploy for good, and `overwrites` could turn it into an uninstall. */
export async function requestKeep({ client }: GateContext, { metadata, spec }: BundleDeployment, deploymentID: string) {
  // A longer history than Fleet's default would leave records without the mark.
  const history = spec?.options?.helm?.maxHistory ? { helm: { maxHistory: null } } : {};
  const options = { keepResources: true, overwrites: null, ...history };
  await client.patch(BUNDLE_DEPLOYMENTS, metadata, {
    metadata: { uid: metadata.uid, resourceVersion: metadata.resourceVersion },
    spec: {
      paused: false,
      dependsOn: null,
      deploymentID,
      stagedDeploymentID: deploymentID,
      options,
      stagedOptions: options,
    },
  });
}

/** `deleteNamespace` pays no heed to a deployment's `keepResources`, so it is cleared before the source goes. */
export async function spareNamespaces({ client, source }: GateContext, hold: Hold, object: KubeObject) {
  for (const { kind, metadata } of purgingObjects(source.fleet(), object)) {
    const type = kind === BUNDLES.kind ? BUNDLES : hold.spec.target;
    await client.patch(type, metadata, { spec: { deleteNamespace: false } });
  }
}

export function stepOfDeployment(
  deployment: BundleDeployment,
  plans: Plan[],
  { deploymentID: last = "" }: Keep,
): KeepStep {
  const { spec, status } = deployment;
  const deploymentID = nextKeepId(deployment, last);
  if (deploymentID) return { is: "deploy", deploymentID };
  if (!last.startsWith(spec?.deploymentID ?? "") || status?.appliedDeploymentID !== spec?.deploymentID)
    return { is: "waiting" };
  // The agent also reports some failed deploys as applied, with no release.
  if (!status?.release) return { is: "failed", text: "the agent could not deploy it" };
  return plans.some(({ objects }) => objects.some(({ outcome }) => outcome !== "kept"))
    ? { is: "failed", text: "the release would still lose objects" }
    : { is: "deployed" };
}

function stepOfSource(fleet: Fleet, { scope }: GateAssessment): KeepStep {
  if (purgingObjects(fleet, scope.target).length) return { is: "spare-namespaces" };
  // Clearing it on a Bundle redeploys the releases, and a deployment that is paused halfway could not be kept.
  const isRollingOut = (deployment: BundleDeployment) => {
    const { spec } = deployment;
    const isBehind =
      spec?.options?.deleteNamespace && !spec.paused && !fleet.bundleOf(deployment)?.spec?.deleteNamespace;
    return isBehind || heldUpgrade(deployment) || !isApplied(deployment);
  };
  return { is: scope.deployments.some(isRollingOut) ? "waiting" : "deployed" };
}

export const keepStepOf = (fleet: Fleet, assessment: GateAssessment, keep: Keep) =>
  assessment.scope.objects.length
    ? stepOfSource(fleet, assessment)
    : stepOfDeployment(assessment.scope.target, assessment.plans, keep);
