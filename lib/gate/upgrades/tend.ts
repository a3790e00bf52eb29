import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { type Hold, isOpen, PLAN_SETS, UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import { ignoring } from "@/lib/kube/errors";
import { nowText } from "@/lib/webhook/group";
import { type GateContext, wakeBundle } from "../context";
import { takeBackPasses } from "../passes";
import { inStep, isWithdrawn } from "./episodes";

/**
 * Brings a deployment's hold into step with it. The hold is read first and written on that condition, so a gate whose
 * watches are behind cannot undo another's work.
 */
export async function followDeployment(context: GateContext, { metadata }: BundleDeployment) {
  const { client, source, log } = context;
  const hold = await client.find(UPGRADE_HOLDS, { name: upgradeHoldName(metadata.uid) });
  const deployment = await client.find(BUNDLE_DEPLOYMENTS, metadata);
  if (!deployment || deployment.metadata.uid !== metadata.uid) return;
  const next = inStep(hold, deployment, nowText());
  if (!next || next === hold) return;
  // After a revert nothing else makes Fleet look again, and the Bundle's status would stay stale.
  if (next.status.phase === "Withdrawn") await wakeBundle(context, source.fleet().bundleOf(deployment));
  if (isOpen(hold) && hold.status.clearance && isWithdrawn(hold.status, deployment)) await takeBackPasses(source, hold);
  await (hold ? client.update(UPGRADE_HOLDS, next) : client.create(UPGRADE_HOLDS, next));
  const ending = next.status.events.at(-1);
  if (isOpen(hold) && ending && ending.at !== hold.status.events.at(-1)?.at)
    log(`Upgrade of ${metadata.namespace}/${metadata.name}: ${ending.text}`);
}

export async function forgetIfGone({ client }: GateContext, { metadata, spec: { target } }: Hold) {
  if ((await client.find(BUNDLE_DEPLOYMENTS, target))?.metadata.uid === target.uid) return;
  for (const type of [PLAN_SETS, UPGRADE_HOLDS]) await client.delete(type, metadata).catch(ignoring(404));
}
