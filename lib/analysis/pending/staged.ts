import { oncePer } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { givenVersion, hasNews, heldUpgrade, stagedVersion } from "@/lib/fleet/progress";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { isWanted } from "@/lib/fleet/targeting";
import type { BundleDeployment } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { stagedItemId } from "@/lib/holds/approvals-ahead";
import { openHoldsByUid, type Records } from "@/lib/holds/lookups";
import type { Ahead, Hold } from "@/lib/holds/records";
import { wavesIn } from "@/lib/holds/rollout";
import { awaitedUpgrade, isInStep } from "@/lib/holds/upgrades";
import { idOf, isTerminating } from "@/lib/kube/object";
import { digest } from "@/lib/plan/coverage";

/** A deployment for which Fleet has something that its agent has not deployed. */
export interface Staged {
  id: string;
  deployment: BundleDeployment;
  hold?: Hold;
  /** What it waits for, when the gate does not hold it. */
  waiting?: string;
  hasFailed?: boolean;
  ahead?: Ahead;
}

function waitingOf(fleet: Fleet, deployment: BundleDeployment) {
  const { spec = {} } = deployment;
  if (fleet.clusterOf(deployment)?.spec?.paused)
    return "The cluster is paused. The new version rolls out when you unpause it.";
  if (heldUpgrade(deployment)) return "The gate has stopped this upgrade, and has not stored its hold yet.";
  if (spec.paused) return "The bundle is paused. The new version rolls out when you unpause it.";
  if (spec.offSchedule) return "It rolls out when the cluster's schedule next allows.";
  return spec.deploymentID === spec.stagedDeploymentID
    ? "Nothing holds it: the agent can deploy it at any moment."
    : "It waits for its turn in Fleet's rollout.";
}

/** While the gate is down, a hold may still be about an earlier version. A decision on it would end with that episode. */
const unlessOutdated = (hold: Hold | undefined, deployment: BundleDeployment) =>
  awaitedUpgrade(deployment) && !isInStep(hold, deployment) ? undefined : hold;

const failedByUid = oncePer(
  (holds: Hold[]) =>
    new Map(holds.filter(({ status }) => status.phase === "Failed").map((hold) => [hold.spec.target.uid, hold])),
);

/** So that one decision can cover all waves, also the clusters that Fleet's own rollout keeps back. */
function aheadOf(fleet: Fleet, records: Records, deployment: BundleDeployment): Ahead | undefined {
  const [cluster, version] = [fleet.clusterIdOf(deployment), stagedVersion(deployment)];
  const isKeptBack = version !== givenVersion(deployment) && fleet.bundleOf(deployment)?.spec?.rolloutStrategy;
  return isKeptBack && wavesIn(records, workspaceOf(cluster)).length
    ? { about: "upgrade", cluster, bundle: bundleIdOf(deployment), uid: deployment.metadata.uid, version }
    : undefined;
}

const withNews = oncePer((deployments: BundleDeployment[]) => deployments.filter(hasNews));

/** What is about to be deleted gets no upgrade, and the agent's own bundle matters only while the gate holds it. */
export function stagedIn(fleet: Fleet, records: Records, holdsUpgrades: boolean): Staged[] {
  const holds = openHoldsByUid(holdsUpgrades ? records.upgrades : []);
  const failed = failedByUid(records.upgrades);
  const heldIn = new Set([...holds.values()].map(({ spec }) => spec.target.namespace));
  const candidates = [...fleet.deployments.byNamespace].flatMap(([namespace, group]) =>
    heldIn.has(namespace) ? group : withNews(group),
  );
  function unheld(deployment: BundleDeployment): Staged {
    const ahead = holdsUpgrades && aheadOf(fleet, records, deployment);
    if (ahead) return { id: stagedItemId(deployment), deployment, ahead, waiting: waitingOf(fleet, deployment) };
    const id = `staged-${digest(idOf(deployment))}`;
    const { upgrade, message } = failed.get(deployment.metadata.uid ?? "")?.status ?? {};
    return upgrade?.target === stagedVersion(deployment)
      ? { id, deployment, waiting: message, hasFailed: true }
      : { id, deployment, waiting: waitingOf(fleet, deployment) };
  }
  return candidates.flatMap((deployment): Staged[] => {
    const hold = unlessOutdated(holds.get(deployment.metadata.uid ?? ""), deployment);
    if (!hold && (!hasNews(deployment) || isFleetsOwn(deployment))) return [];
    if (isTerminating(deployment) || !isWanted(fleet, deployment)) return [];
    return [hold ? { id: hold.metadata.name, deployment, hold } : unheld(deployment)];
  });
}
