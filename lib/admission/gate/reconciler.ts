import { canSee, isRegistered, upgradeRecordsProblem } from "@/lib/cluster/gate-records";
import { HOLDS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { RunningTasks } from "../running-tasks";
import { Scheduler, takingBackPasses } from "../scheduler";
import type { Burst } from "./burst";
import type { GateContext } from "./context";
import { CopySweeper } from "./copies/sweeper";
import { followingDeletions } from "./deletions/follow";
import { finishingDeletions } from "./deletions/outcome";
import { planningDeletions } from "./deletions/plan";
import { gateHoldStore } from "./effects";
import { GateHousekeeping } from "./housekeeping";
import { followingUpgrades } from "./upgrades/follow";
import { planningUpgrades } from "./upgrades/plan";
import { bundleWaker } from "./upgrades/wake";
import { followingWaves, offerToEarlierWaves } from "./waves";

const TICK_MS = 1_000;

/** What the replica with the Lease does. It works from the stored state alone, so it can be killed at any step. */
export function startReconciling(given: Omit<GateContext, "stopping">, burst: Burst) {
  const stopping = new AbortController();
  const context = { ...given, stopping: stopping.signal };
  const { source } = context;
  const tasks = new RunningTasks(context.log);
  const copies = new CopySweeper(context, tasks);
  const housekeeping = new GateHousekeeping(context, burst);
  const wakeBundles = bundleWaker(context, tasks);
  const store = gateHoldStore(context);
  const jobs = [
    followingDeletions,
    planningDeletions,
    finishingDeletions,
    followingUpgrades,
    planningUpgrades,
    followingWaves,
  ];
  const scheduler = new Scheduler(store, tasks, [
    ...jobs.map((job) => job(context)),
    ...[HOLDS, UPGRADE_HOLDS].map((type) => takingBackPasses(store, () => source.all(type), context.log)),
  ]);

  function sweep() {
    if (!canSee(source) || burst.isUnderWay) return;
    scheduler.ask();
    if (!upgradeRecordsProblem(source)) {
      wakeBundles();
      offerToEarlierWaves(context, tasks);
    }
    copies.sweep();
    if (isRegistered(source)) tasks.once("housekeeping", () => housekeeping.run(source.all(HOLDS)));
  }
  const timer = setInterval(sweep, TICK_MS);
  const unsubscribe = source.subscribe(sweep);

  return {
    async stop() {
      stopping.abort();
      clearInterval(timer);
      unsubscribe();
      copies.stop();
      await scheduler.stop();
      await tasks.finished();
    },
  };
}
