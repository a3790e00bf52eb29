import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { Refusal } from "@/lib/holds/facts";
import { HOLDS, holdName, isOpen, newHold, UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isGoing, type Target, targetOf } from "@/lib/kube/object";
import { execute, executeOnLatest } from "../executor";
import { holdStoreOn } from "../hold-store";

export const newDeletionHold = (target: Target) => newHold(HOLDS, holdName(target.kind, target.uid), { target });

export const newUpgradeHold = (deployment: BundleDeployment) =>
  newHold(UPGRADE_HOLDS, upgradeHoldName(deployment.metadata.uid), {
    target: targetOf(BUNDLE_DEPLOYMENTS, deployment),
  });

const refusalOf = ({ kind, name }: Target, by: string): Refusal => ({
  of: "refusal",
  by,
  text: `Refused to delete ${kind} ${name}`,
});

export const recordRefusal = (client: KubeClient, target: Target, by: string) =>
  executeOnLatest(holdStoreOn(client), newDeletionHold(target), async (hold) => {
    // A slow replica can get a request after another has let the object go.
    const isOver = hold.status && !isOpen(hold) && isGoing(target, await client.find(target, target));
    return isOver ? undefined : refusalOf(target, by);
  });

/** For one of many refusals, which mostly have no hold yet. */
export async function recordLateRefusal(client: KubeClient, target: Target, by: string) {
  const made = await execute(holdStoreOn(client), newDeletionHold(target), refusalOf(target, by)).catch(ignoring(409));
  // Another replica may have stored the hold since, and let the object go.
  if (!made && (await client.find(HOLDS, newDeletionHold(target).metadata))?.status.phase === "Withdrawn")
    await recordRefusal(client, target, by);
}
