import { isDeepStrictEqual } from "node:util";
import { groupBy } from "@/lib/base/collections";
import { lastValue } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import { unwantedDeploymentsOn } from "@/lib/fleet/unwanted";
import { isPaused } from "@/lib/plan/notes";
import { appliedIn, planUninstalls, type Reading } from "@/lib/plan/plan";
import type { ReadingOf } from "@/lib/plan/scope";
import type { Plan } from "@/lib/plan/types";
import type { Uninstall } from "@/lib/plan/uninstall";

/** All that a plan takes from its uninstall. */
function inputsOf(fleet: Fleet, uninstall: Uninstall) {
  const { deployment, summary, release, ...rest } = uninstall;
  return [deployment, summary, release.namespace, release.name, isPaused(fleet, deployment), JSON.stringify(rest)];
}

/** A plan that comes out as before stays the same object, so that what was made of it need not be made again. */
function clusterPlanner(cluster: string) {
  const remembered = lastValue<Plan[]>();
  let last: Plan[] = [];
  return (fleet: Fleet, uninstalls: Uninstall[], reading: Reading) => {
    const inputs = [
      "unread" in reading ? reading.unread : reading,
      fleet.deploymentsOn(cluster),
      unwantedDeploymentsOn(fleet, cluster),
      ...uninstalls.map((uninstall) => appliedIn(reading, uninstall)),
      ...uninstalls.flatMap((uninstall) => inputsOf(fleet, uninstall)),
    ];
    return remembered(inputs, () => {
      const plans = planUninstalls(fleet, uninstalls, reading);
      if (!isDeepStrictEqual(plans, last)) last = plans;
      return last;
    });
  };
}

/** Gives what `planTogether` gives, and plans only the clusters where something has changed since it was last called. */
export function replanner() {
  let planners = new Map<string, ReturnType<typeof clusterPlanner>>();
  return (fleet: Fleet, uninstalls: Uninstall[], readingOf: ReadingOf): Map<Uninstall, Plan> => {
    const [earlier, plans] = [planners, new Map<Uninstall, Plan>()];
    planners = new Map();
    for (const [cluster, here] of groupBy(uninstalls, (uninstall) => uninstall.cluster)) {
      const planner = earlier.get(cluster) ?? clusterPlanner(cluster);
      planners.set(cluster, planner);
      for (const [at, plan] of planner(fleet, here, readingOf(cluster)).entries())
        plans.set(here[at] as Uninstall, plan);
    }
    return plans;
  };
}
