import { someOf } from "@/lib/base/collections";
import { allDependenciesOf } from "@/lib/fleet/dependencies";
import type { Fleet } from "@/lib/fleet/fleet";
import { givenVersion, hasNews, heldUpgrade, isApplied, stagedVersion } from "@/lib/fleet/progress";
import { isWanted } from "@/lib/fleet/targeting";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { Wave } from "@/lib/policy/waves";
import { waitsForPerson } from "./approvals";
import type { CLUSTER_STATES } from "./constants";
import { decisionInForce, type Records } from "./lookups";
import { clearanceOf, deferralOf } from "./phases";
import { type Hold, isOpen } from "./records";
import type { WaveHealth } from "./state";
import { WAITS_FOR_DEPENDENCY } from "./upgrades";
import { nextHealth, type Readiness, soakedAt } from "./wave-health";

/** How far one cluster has come with a change. All pure. */

/**
 * - `pending`: Fleet has not offered it the change.
 * - `held`: the gate keeps the change from it.
 * - `skipped`: Fleet's own rollout puts it after clusters of a later wave, so nothing waits for it.
 */
export type ClusterState = (typeof CLUSTER_STATES)[number];

export interface ClusterProgress {
  state: ClusterState;
  /** What follows the cluster's name in a sentence. */
  text: string;
  /** As it is to be stored now. Set once the cluster has been given the change. */
  health?: WaveHealth;
  /** When its soak ends. */
  until?: number;
  /** Set when it is blocked or paused, so that only a person ends its wait. */
  isStopped?: boolean;
}

export interface Place {
  fleet: Fleet;
  records: Records;
  now: number;
  cluster: string;
  wave: Wave;
}

const conditionOf = ({ status }: BundleDeployment, type: string) => status?.conditions?.find((it) => it.type === type);

/** Fleet's condition is also False for a release that is only Modified, and Unknown once a cluster is offline. */
export const isReady = (deployment: BundleDeployment) =>
  Boolean(deployment.status?.ready) &&
  conditionOf(deployment, "Ready")?.status !== "Unknown" &&
  conditionOf(deployment, "Monitored")?.status !== "False";

export const unreadyOn = (fleet: Fleet, cluster: string) =>
  fleet.deploymentsOn(cluster).filter((one) => !isReady(one) && isWanted(fleet, one));

export function whileHeld(hold: Hold | undefined, { records, now }: Place): ClusterProgress {
  const held = (text: string) => ({ state: "held", text }) as const;
  if (!isOpen(hold)) return held("is being planned");
  if (clearanceOf(hold.status)) return held("is being let through");
  if (decisionInForce(hold, records, now)?.spec.verdict === "block") return { ...held("is blocked"), isStopped: true };
  if (waitsForPerson(hold, records, now)) return held("waits for a decision");
  const reason = deferralOf(hold.status)?.reason;
  return held(
    reason === "freeze" ? "is frozen" : reason ? "waits for an earlier wave" : "has not been let through yet",
  );
}

function withReadiness(hold: Hold | undefined, seen: Readiness, isDeploying: boolean, place: Place): ClusterProgress {
  const { wave, now } = place;
  const health = nextHealth(hold?.status.health, seen, wave, now);
  // No wave follows the last, so nothing there can fail.
  if (health.failure && wave.readyWithinMinutes) return { state: "failed", text: health.failure, health };
  if (health.isSuspended && !isDeploying)
    return { state: "soaking", text: "does not soak while its agent is paused or outside its Schedule", health };
  if (isDeploying) return { state: "deploying", text: `is not Ready yet: ${seen.problem}`, health };
  if (seen.problem) return { state: "not-ready", text: `is not Ready: ${seen.problem}`, health };
  const until = soakedAt(health, wave);
  return until > now && wave.soakMinutes
    ? { state: "soaking", text: "is Ready, and soaks", health, until }
    : { state: "ready", text: "is Ready", health };
}

function timesOf({ status }: Hold) {
  const isOver = status.phase !== "Finishing";
  return {
    givenAt: Date.parse(clearanceOf(status)?.at ?? status.heldAt),
    appliedAt: isOver ? Date.parse(status.finishedAt ?? status.heldAt) : undefined,
  };
}

const AWAITS_BUNDLE = "it waits for a bundle that it depends on";

function whyUnapplied(deployment: BundleDeployment) {
  if (isApplied(deployment) && !hasNews(deployment)) return undefined;
  const awaitsBundle = WAITS_FOR_DEPENDENCY.test(conditionOf(deployment, "Deployed")?.message ?? "");
  return awaitsBundle ? AWAITS_BUNDLE : "its agent has not applied the change";
}

const awaitsHeldBundle = (fleet: Fleet, deployment: BundleDeployment) =>
  whyUnapplied(deployment) === AWAITS_BUNDLE && allDependenciesOf(fleet, deployment).some(heldUpgrade);

function withVersion(deployment: BundleDeployment, hold: Hold | undefined, place: Place): ClusterProgress {
  const version = givenVersion(deployment);
  const isAboutIt = hold?.status.upgrade?.target === version && !isOpen(hold);
  const hasFailed = isAboutIt && hold.status.phase === "Failed";
  const unapplied = hasFailed ? "its agent could not deploy the change" : whyUnapplied(deployment);
  const { status, lastUpdateTime = "" } = conditionOf(deployment, "Ready") ?? {};
  const ready = isReady(deployment);
  // A watch of the holds may be behind, so one that is about another version tells no times.
  const times = isAboutIt ? timesOf(hold) : hold ? { givenAt: place.now } : { givenAt: 0, appliedAt: 0 };
  const seen = {
    ...times,
    version,
    problem: unapplied ?? (ready ? undefined : "its agent reports objects that are not Ready"),
    isSuspended: awaitsHeldBundle(place.fleet, deployment) || whyFleetPauses(place.fleet, deployment) !== undefined,
    changedAt: (ready === (status === "True") && Date.parse(lastUpdateTime)) || undefined,
  };
  const progress = withReadiness(hold, seen, unapplied !== undefined, place);
  // The agent tries again, so this lasts only once the cluster's time is up.
  return hasFailed ? { ...progress, state: "failed", text: `has failed. ${hold.status.message}` } : progress;
}

export function whyFleetPauses(fleet: Fleet, deployment: BundleDeployment) {
  if (fleet.clusterOf(deployment)?.spec?.paused) return "is paused";
  if (fleet.bundleOf(deployment)?.spec?.paused) return "waits for the bundle to be unpaused";
  return deployment.spec?.offSchedule ? "waits for its Schedule" : undefined;
}

export function progressOfUpgrade(deployment: BundleDeployment, hold: Hold | undefined, place: Place): ClusterProgress {
  const paused = whyFleetPauses(place.fleet, deployment);
  const isStopped = place.fleet.clusterOf(deployment)?.spec?.paused;
  if (heldUpgrade(deployment)) return paused ? { state: "held", text: paused, isStopped } : whileHeld(hold, place);
  if (givenVersion(deployment) !== stagedVersion(deployment))
    return { state: "pending", text: paused ?? "waits for its turn in Fleet's rollout", isStopped };
  const progress = withVersion(deployment, hold, place);
  return progress.health?.isSuspended ? { ...progress, isStopped } : progress;
}

/** What a deletion can harm is the cluster's other releases. */
export function harmedBy({ status }: Hold, fleet: Fleet, cluster: string) {
  const before = clearanceOf(status)?.wereUnready;
  return before ? unreadyOn(fleet, cluster).filter(({ metadata }) => !before.includes(metadata.name)) : [];
}

/** For a deletion that has gone through. */
export function progressOfDeletion(hold: Hold, place: Place): ClusterProgress {
  const { status } = hold;
  if (status.phase === "Failed") return { state: "failed", text: `has failed. ${status.message}` };
  const harmed = harmedBy(hold, place.fleet, place.cluster).map(({ metadata }) => metadata.name);
  const isDeploying = status.phase === "Finishing";
  const unready = harmed.length ? `after the deletion, its agent reports ${someOf(harmed)} as not Ready` : undefined;
  const problem = isDeploying ? "the uninstall has not finished" : unready;
  return withReadiness(hold, { ...timesOf(hold), version: "", problem }, isDeploying, place);
}
