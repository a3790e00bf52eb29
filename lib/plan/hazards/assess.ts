import { groupBy, unique } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import type { ClusterContext } from "../uninstall";
import { agentHazardsAt, uninstallsByAgent, unreadRecords } from "./agent-upgrade";
import type { GitTree } from "./git-tree";
import type { LayoutOf } from "./origins";
import {
  type HazardForecast,
  type PredictedUninstall,
  UNKNOWN_VERSION_HAZARD,
  unknownForecast,
} from "./predicted-uninstalls";
import type { HazardFacts } from "./types";
import type { UpgradePath } from "./upgrade-path";
import {
  controllerHazards,
  droppedDeployments,
  gitJobHazards,
  gitTrees,
  predictedUninstallsOf,
  prunedDeployments,
  randomForecast,
} from "./upstream-uninstalls";

/** A cluster, with why it cannot be read if it cannot. */
export interface CheckedCluster extends ClusterContext {
  problem?: string;
}

export interface HazardAssessment {
  /** Every hazard that this upgrade crosses, whether or not it strikes. */
  hazards: HazardFacts[];
  trees: GitTree[];
  predictedUninstalls: PredictedUninstall[];
  /** The risks that belong to no single release. */
  doubts: HazardForecast[];
}

function hedged(predicted: PredictedUninstall, condition: string): PredictedUninstall {
  const { cause } = predicted.uninstall;
  return {
    ...predicted,
    certainty: "may",
    uninstall: { ...predicted.uninstall, cause: { ...cause, text: `${cause.text}. ${condition}` } },
  };
}

function byNewAgent(site: ClusterContext, { fleet: { to }, isFleetAssumed }: UpgradePath) {
  const predictedUninstalls = uninstallsByAgent(site, to);
  if (isFleetAssumed)
    return predictedUninstalls.map((predicted) => hedged(predicted, "Which agent comes with this Rancher is unknown"));
  if (!site.fleet.find(CLUSTERS, site.cluster)?.spec?.paused) return predictedUninstalls;
  return predictedUninstalls.map((predicted) =>
    hedged(predicted, "The cluster is paused, which delays its agent's upgrade"),
  );
}

/** Applies the hazards between the running version and the new one. It needs no more of a cluster than its releases. */
export function assess(
  fleet: Fleet,
  route: UpgradePath,
  sites: CheckedCluster[],
  layoutOf: LayoutOf,
): HazardAssessment {
  const crossing = route.fleet;
  const siteOf = new Map(sites.map((site) => [site.cluster, site]));
  const trees = gitJobHazards(crossing).length ? gitTrees(fleet, layoutOf, crossing.from) : [];
  const deletions = [...prunedDeployments(fleet, trees, crossing), ...droppedDeployments(fleet, crossing)];
  const upstream = deletions.flatMap((deletion) =>
    predictedUninstallsOf(siteOf.get(fleet.clusterIdOf(deletion.deployment)) as ClusterContext, deletion, crossing),
  );
  const random = upstream.filter(({ hazard }) => hazard.isRandom);
  return {
    hazards: unique([
      ...gitJobHazards(crossing),
      ...controllerHazards(crossing),
      ...sites.flatMap((site) => agentHazardsAt(site, crossing.to).hazards),
    ]),
    trees,
    predictedUninstalls: [
      ...upstream.filter(({ hazard }) => !hazard.isRandom),
      ...sites.flatMap((site) => byNewAgent(site, route)),
    ],
    doubts: [
      ...(route.uncharted
        ? [
            unknownForecast(
              UNKNOWN_VERSION_HAZARD,
              route.uncharted,
              route.isFleetAssumed ? { ...crossing, to: "unknown" } : crossing,
            ),
          ]
        : []),
      ...[...groupBy(random, ({ hazard }) => hazard).values()].flatMap((predictedUninstalls) =>
        randomForecast(predictedUninstalls, crossing),
      ),
      ...sites.flatMap((site) => unreadRecords(site, crossing.to, site.problem)),
    ],
  };
}
