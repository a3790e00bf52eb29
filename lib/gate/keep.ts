import { purgingObjects } from "@/lib/fleet/consequences";
import {
  contentOf,
  heldUpgrade,
  isApplied,
  keepDeploymentId,
  nextKeepId,
  reportsKeepDeployed,
} from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, BUNDLES, type BundleDeployment } from "@/lib/fleet/types";
import type { Hold, HoldStatus } from "@/lib/holds/records";
import { nowText } from "@/lib/webhook/group";
import type { Assessment } from "./assess";
import { clearAndDelete, lapse } from "./clear";
import type { GateContext } from "./context";
import { isForDeployment } from "./holds";
import { keepsBefore } from "./keep-order";
import { recordsIn } from "./watched";

/** Approvals on the same cluster wait for a keep, so one whose agent is away must not last for ever. */
const PATIENCE_MS = 10 * 60_000;

type Keep = NonNullable<HoldStatus["keep"]>;

export const isKeepOverdue = ({ status: { keep } }: Hold, now: number) =>
  keep !== undefined && now - Date.parse(keep.since) > PATIENCE_MS;

/** Stores the intent first, so that the next step can be repeated after a crash. */
export async function startKeep({ holds, source }: GateContext, hold: Hold, { scope }: Assessment, decision: number) {
  const current = isForDeployment(hold) ? (scope.target as BundleDeployment).spec?.deploymentID : undefined;
  const keep = {
    decision,
    since: nowText(),
    deploymentID: current && keepDeploymentId(current, decision, source.fleet().version),
  };
  await holds.change(hold, (status) => ({
    ...status,
    phase: "Keeping",
    keep,
    message: "Waiting for the agent to deploy keepResources",
  }));
}

/** `dependsOn` could stall this deploy for good, and `overwrites` could turn it into an uninstall. */
async function requestKeep({ client }: GateContext, { metadata, spec }: BundleDeployment, deploymentID: string) {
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

async function keepDeployment(context: GateContext, hold: Hold, { scope, plans }: Assessment, keep: Keep) {
  const deployment: BundleDeployment = scope.target;
  const { spec, status } = deployment;
  const last = keep.deploymentID ?? "";
  const next = nextKeepId(deployment, last);
  if (next) await requestKeep(context, deployment, next);
  if (next || !last.startsWith(spec?.deploymentID ?? "") || status?.appliedDeploymentID !== spec?.deploymentID)
    return true;
  // The agent also reports some failed deploys as applied, with no release.
  if (!status?.release)
    return lapse(context, hold, keep.decision, "The keep failed: the agent could not deploy it. Nothing was deleted.");
  if (plans.some(({ objects }) => objects.some(({ outcome }) => outcome !== "kept"))) {
    return lapse(
      context,
      hold,
      keep.decision,
      "The keep failed: the release would still lose objects. Nothing was deleted.",
    );
  }
  const others = keepsBefore(context.source.fleet(), hold, scope, recordsIn(context.source));
  // Deployments kept together wait for each other only until each is deployed, or none would ever go.
  if (others.some((other) => contentOf(other) === contentOf(deployment) && !reportsKeepDeployed(other))) return false;
  return clearAndDelete(context, hold, { scope, plans: [] }, { kind: "keep", decision: keep.decision });
}

/** `deleteNamespace` pays no heed to a deployment's `keepResources`, so it is cleared before the source goes. */
async function keepSource(context: GateContext, hold: Hold, { scope }: Assessment, keep: Keep) {
  const { client, source } = context;
  const purging = purgingObjects(source.fleet(), scope.target);
  for (const { kind, metadata } of purging) {
    await client.patch(kind === BUNDLES.kind ? BUNDLES : hold.spec.target, metadata, {
      spec: { deleteNamespace: false },
    });
  }
  // Clearing it on a Bundle redeploys the releases, and a deployment that is paused halfway could not be kept.
  const isRollingOut = (deployment: BundleDeployment) => {
    const { spec } = deployment;
    const isBehind =
      spec?.options?.deleteNamespace && !spec.paused && !source.fleet().bundleOf(deployment)?.spec?.deleteNamespace;
    return isBehind || heldUpgrade(deployment) || !isApplied(deployment);
  };
  if (purging.length || scope.deployments.some(isRollingOut)) return true;
  return clearAndDelete(context, hold, { scope, plans: [] }, { kind: "keep", decision: keep.decision });
}

/** Takes a keep one step further. Returns false when it should be tried again soon. */
export async function continueKeep(context: GateContext, hold: Hold, assessment: Assessment, keep: Keep) {
  const isDeployed =
    keep.deploymentID &&
    (assessment.scope.target as BundleDeployment).status?.appliedDeploymentID === keep.deploymentID;
  if (!isDeployed && isKeepOverdue(hold, Date.now())) {
    return lapse(
      context,
      hold,
      keep.decision,
      "The keep failed: the agent did not deploy it within 10 minutes. Nothing was deleted.",
    );
  }
  return (isForDeployment(hold) ? keepDeployment : keepSource)(context, hold, assessment, keep);
}
