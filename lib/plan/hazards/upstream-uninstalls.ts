import { counted } from "@/lib/base/collections";
import { bundlesOfSource } from "@/lib/fleet/consequences";
import { CONTROLLER_NAME, Fleet } from "@/lib/fleet/fleet";
import { reportsKeepDeployed } from "@/lib/fleet/progress";
import { defaultReleaseName, isAgentBundle, releaseOf } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, GIT_REPOS } from "@/lib/fleet/types";
import { idOf, isA, isTerminating } from "@/lib/kube/object";
import { DEPLOYMENTS } from "@/lib/kube/resources";
import { type ClusterContext, isKeptBy, uninstallsOf } from "../uninstall";
import { CONTROLLER_HAZARDS } from "./controller-hazards";
import { GIT_JOB_HAZARDS } from "./git-job-hazards";
import { GitTree } from "./git-tree";
import { type LayoutOf, originsOf } from "./origins";
import { type HazardForecast, hazardCause, type PredictedUninstall, unknownForecast } from "./predicted-uninstalls";
import { appliesTo, type HazardFacts, type HazardVerdict, may, type VersionChange } from "./types";

/** A BundleDeployment that the new version deletes on the management cluster. */
export interface UpstreamDeletion {
  hazard: HazardFacts;
  verdict: HazardVerdict;
  deployment: BundleDeployment;
}

export const gitJobHazards = (crossing: VersionChange) =>
  GIT_JOB_HAZARDS.filter((hazard) => appliesTo(hazard, crossing));
export const controllerHazards = (crossing: VersionChange) =>
  CONTROLLER_HAZARDS.filter((hazard) => appliesTo(hazard, crossing));

export const gitTrees = (fleet: Fleet, layoutOf: LayoutOf, version: string) =>
  fleet
    .all(GIT_REPOS)
    .filter((repo) => !isTerminating(repo))
    .map((repo) => {
      const bundles = bundlesOfSource(fleet, repo).filter((bundle) => !isTerminating(bundle));
      return new GitTree(repo, originsOf(repo, bundles, layoutOf, version));
    });

/** The agent uninstalls only a release that still carries the old bundle's name, and the job does not wait for it. */
function raced(verdict: HazardVerdict, deployment: BundleDeployment, { from, to }: VersionChange): HazardVerdict {
  const { name } = releaseOf(deployment, from);
  const bundle = deployment.metadata.name;
  const staysNamed =
    deployment.spec?.options?.helm?.releaseName ||
    (verdict.renamedTo !== bundle && verdict.renamedTo && defaultReleaseName(verdict.renamedTo, to) === name);
  if (!staysNamed) return verdict;
  return may(
    `${verdict.text}. The new bundle names the same release, ${name}, which is uninstalled unless the new one takes it over first`,
  );
}

export const prunedDeployments = (fleet: Fleet, trees: GitTree[], crossing: VersionChange): UpstreamDeletion[] =>
  gitJobHazards(crossing).flatMap((hazard) =>
    trees.flatMap((tree) =>
      tree.origins.flatMap((origin) => {
        const verdict = hazard.predictedUninstalls({ origin, tree }, crossing);
        if (!verdict) return [];
        return fleet.deploymentsOf(idOf(origin.bundle)).map((deployment) => ({
          hazard,
          deployment,
          verdict: hazard.renames ? raced(verdict, deployment, crossing) : verdict,
        }));
      }),
    ),
  );

function withController(fleet: Fleet, version: string) {
  const spec = { template: { spec: { containers: [{ image: `fleet:${version}` }] } } };
  return new Fleet(
    fleet.objects.map((object) =>
      isA(object, DEPLOYMENTS) && object.metadata.name === CONTROLLER_NAME ? { ...object, spec } : object,
    ),
  );
}

export function droppedDeployments(fleet: Fleet, crossing: VersionChange): UpstreamDeletion[] {
  const fleets = new Map([[crossing.from, fleet]]);
  const fleetOn = (version: string) => {
    const other = fleets.get(version) ?? withController(fleet, version);
    fleets.set(version, other);
    return other;
  };
  const deployments = fleet.all(BUNDLE_DEPLOYMENTS).filter(({ metadata }) => !isAgentBundle(metadata.name));
  return controllerHazards(crossing).flatMap((hazard) =>
    deployments.flatMap((deployment) => {
      const verdict = hazard.predictedUninstalls({ deployment, fleetOn }, crossing);
      return verdict ? [{ hazard, verdict, deployment }] : [];
    }),
  );
}

/** The controller is upgraded first, so the agent that acts, and reads `keepResources` or not, may still be the old one. */
export const predictedUninstallsOf = (
  site: ClusterContext,
  { hazard, verdict, deployment }: UpstreamDeletion,
  crossing: VersionChange,
): PredictedUninstall[] =>
  uninstallsOf(site, deployment, hazardCause(hazard, verdict.text, crossing)).map((uninstall) => ({
    hazard,
    certainty: verdict.certainty,
    uninstall,
  }));

/** One plan for a hazard that can strike any of these, if some would lose anything. */
export function randomForecast(predictedUninstalls: PredictedUninstall[], crossing: VersionChange): HazardForecast[] {
  const exposed = predictedUninstalls.filter(({ uninstall: { agent, summary, deployment } }) =>
    summary ? !isKeptBy(agent, summary) : !reportsKeepDeployed(deployment),
  );
  const [first] = exposed;
  if (!first) return [];
  const text = `${first.uninstall.cause.text}. That can happen at any time, and keepResources is not deployed on ${counted(exposed.length, "release")}`;
  return [unknownForecast(first.hazard, text, crossing)];
}
