import { present } from "@/lib/base/collections";
import { canSee, holdsUpgrades, momentIn } from "@/lib/cluster/gate-records";
import { whyUnready } from "@/lib/cluster/unready";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { Hold } from "@/lib/holds/records";
import { harmedBy } from "@/lib/holds/rollout-clusters";
import { healthToStore, nextOutOfFleetsOrder, rolloutsUnderWay } from "@/lib/holds/wave-order";
import { execute } from "../executor";
import type { RunningTasks } from "../running-tasks";
import type { Job } from "../scheduler";
import type { GateContext } from "./context";
import { gateHoldStore } from "./effects";

/** What the gate does for waves, besides keeping a later one waiting. */

/** Notes how each cluster of an earlier wave fares, on the hold that let the change through to it. */
export function followingWaves(context: GateContext): Job<Hold> {
  const { source } = context;
  let due = new Map<string, ReturnType<typeof healthToStore>[number]>();
  return {
    doing: "noting the health of",
    holds() {
      due = new Map(
        canSee(source) ? healthToStore(momentIn(context.source)).map((it) => [it.hold.metadata.name, it]) : [],
      );
      return [...due.values()].map(({ hold }) => hold);
    },
    async run({ metadata }) {
      const seen = due.get(metadata.name);
      if (!seen) return undefined;
      const { hold, cluster, deployment } = seen;
      const isNewFailure = seen.health.failure && seen.health.failure !== hold.status.health?.failure;
      const unready = deployment ? [deployment] : harmedBy(hold, source.fleet(), cluster);
      const why = isNewFailure && (await whyUnready(source, cluster, unready));
      const health = { ...seen.health, failure: why ? `${seen.health.failure}. ${why}` : seen.health.failure };
      const subject = deployment ? `${hold.spec.target.name} on ${cluster}` : cluster;
      return { hold: await execute(gateHoldStore(context), hold, { of: "health", health, subject }) };
    },
  };
}

/** The webhook stores a deployment with no ID as held, and Fleet offers its newest version to any that is unavailable. */
const holdNow = ({ client }: GateContext, { metadata }: BundleDeployment) =>
  client.patch(BUNDLE_DEPLOYMENTS, metadata, {
    metadata: { uid: metadata.uid, resourceVersion: metadata.resourceVersion },
    spec: { deploymentID: "", paused: true },
  });

export function offerToEarlierWaves(context: GateContext, tasks: RunningTasks) {
  const moment = momentIn(context.source);
  const rollouts = holdsUpgrades(context.source) ? rolloutsUnderWay(moment) : [];
  for (const deployment of present(rollouts.map((one) => nextOutOfFleetsOrder(one, moment.fleet, moment.records))))
    tasks.once(`holding ${deployment.metadata.uid}`, () => holdNow(context, deployment));
}
