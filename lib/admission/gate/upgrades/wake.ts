import type { RunningTasks } from "@/lib/admission/running-tasks";
import { backingOff } from "@/lib/admission/scheduler";
import { groupBy } from "@/lib/base/collections";
import { holdsUpgrades } from "@/lib/cluster/gate-records";
import { bundleIdOf } from "@/lib/fleet/fleet";
import type { BundleDeployment } from "@/lib/fleet/types";
import { givenClearance } from "@/lib/holds/phases";
import { UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import { awaitedUpgrade } from "@/lib/holds/upgrades";
import { type GateContext, wakeBundle } from "../context";
import { leftByDetach } from "../detach";
import { whyFleetWaits } from "./deployment-state";
import { heldDeployments } from "./follow";

const SOONEST_AGAIN_MS = 1_000;

/** One write wakes Fleet for all of a Bundle's deployments. It is repeated while any of them could pass and has not. */
export function bundleWaker(context: GateContext, tasks: RunningTasks) {
  const { source } = context;
  const turns = new Map<string, { inputs: string; since: number; next: number }>();
  const clearedUntil = ({ metadata }: BundleDeployment) =>
    givenClearance(source.seen(UPGRADE_HOLDS, upgradeHoldName(metadata.uid))?.status)?.until;
  return () => {
    const fleet = source.fleet();
    const mayPass = (one: BundleDeployment) => !holdsUpgrades(source) || !awaitedUpgrade(one) || clearedUntil(one);
    const passing = [...heldDeployments(source).filter(mayPass), ...leftByDetach(source)].filter(
      (one) => !whyFleetWaits(fleet, one),
    );
    const byBundle = groupBy(passing, bundleIdOf);
    for (const bundle of turns.keys()) if (!byBundle.has(bundle)) turns.delete(bundle);
    for (const [bundle, deployments] of byBundle) {
      const inputs = deployments.map((one) => [one.metadata.uid, clearedUntil(one)]).join();
      const last = turns.get(bundle);
      const { since, next } = last?.inputs === inputs ? last : { since: Date.now(), next: 0 };
      if (Date.now() < next) continue;
      tasks.once(`waking ${bundle}`, async () => {
        await wakeBundle(context, fleet.bundleOf(deployments[0]));
        turns.set(bundle, { inputs, since, next: Date.now() + backingOff(Date.now() - since, SOONEST_AGAIN_MS) });
      });
    }
  };
}
