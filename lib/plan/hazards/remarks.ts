import { counted, present, someOf, sum } from "@/lib/base/collections";
import { isWithin } from "@/lib/fleet/version";
import { agentUninstalls, type ClusterContext } from "../uninstall";
import { runningAgent } from "./agent-upgrade";
import type { GitTree } from "./git-tree";
import { PINNING_A_MINIMUM } from "./known-versions";
import { releasesWithoutKeep } from "./unprotected";
import type { UpgradePath } from "./upgrade-path";
import { gitJobHazards } from "./upstream-uninstalls";

/** Up to this, a new image replaces each git job, which runs it again. */
const RERUNNING_GIT_JOBS = "<0.10.0";
const OLD_AGENT_NAMESPACE = "fleet-system";

/** What only the git tree could settle. None of it shows in any Bundle, so it adds nothing to the risk. */
export function unknownsInGit({ fleet: crossing }: UpgradePath, trees: GitTree[]) {
  return gitJobHazards(crossing).flatMap(({ id, blindSpot }) => {
    const repos = trees.filter(({ origins }) => origins.some((origin) => blindSpot?.hides(origin)));
    const names = repos.map(({ repo }) => repo.metadata.name);
    return blindSpot && names.length
      ? [{ id, text: `${blindSpot.text}. Holdfast does not read git, so check GitRepo ${someOf(names)} there.` }]
      : [];
  });
}

function routeNotes({ rancher, fleet: { from, to }, isFleetAssumed }: UpgradePath) {
  if (!rancher) return [];
  if (isFleetAssumed)
    return [`Which Fleet comes with Rancher ${rancher.to} is unknown. The hazards up to Fleet ${to} were applied.`];
  return [
    from === to && `Fleet stays at ${from}.`,
    isWithin(rancher.to, PINNING_A_MINIMUM) &&
      `Rancher ${rancher.to} sets only a minimum version of Fleet. If its chart repository has one newer than ${to}, check that version too.`,
  ];
}

function agentNotes(sites: ClusterContext[], hasGate: boolean) {
  const moving = sites.filter((site) => runningAgent(site, undefined).namespace === OLD_AGENT_NAMESPACE);
  const pending = sum(sites.map((site) => agentUninstalls(site, () => false).length));
  const exposed = sites
    .map((site) => ({ ...site, count: releasesWithoutKeep(site).length }))
    .filter(({ count }) => count);
  const clusters = (some: ClusterContext[]) => someOf(some.map(({ cluster }) => cluster));
  return [
    moving.length > 0 &&
      `If the upgrade moves the agent of ${clusters(moving)} out of ${OLD_AGENT_NAMESPACE}, nothing is uninstalled. Until it deploys a release again, deleting that bundle leaves the release running.`,
    pending > 0 &&
      `Agents are about to uninstall ${counted(pending, "release")} on the running version. This upgrade is not the cause. See the pending deletions.`,
    hasGate &&
      exposed.length > 0 &&
      `The gate cannot stop an agent that wrongly believes its BundleDeployments were deleted, as with a stale cache or a half-restored management cluster. Only a deployed keepResources helps then, and it is missing from ${counted(sum(exposed.map(({ count }) => count)), "release")} on ${clusters(exposed)}.`,
  ];
}

export const notesOn = (route: UpgradePath, sites: ClusterContext[], hasGate: boolean): string[] =>
  present([
    ...routeNotes(route),
    gitJobHazards(route.fleet).length > 0 &&
      !isWithin(route.fleet.to, RERUNNING_GIT_JOBS) &&
      "The git job of the new version may not run until a GitRepo's next commit or change, so its deletions can come long after the upgrade.",
    ...agentNotes(sites, hasGate),
  ]);
