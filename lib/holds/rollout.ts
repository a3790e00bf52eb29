import { groupBy } from "@/lib/base/collections";
import { keptIn, lastValueOfEach, oncePer } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import { heldUpgrade } from "@/lib/fleet/progress";
import { isTargeted, isWanted, targeting } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, BUNDLES, type BundleDeployment, CLUSTERS, type Cluster, LABEL } from "@/lib/fleet/types";
import { addressText, idOf, isTerminating } from "@/lib/kube/object";
import { labelledIn, termsIn } from "@/lib/policy/policies";
import { LAST_WAVE, type Wave, waveNumberOf } from "@/lib/policy/waves";
import { openHoldsByUid, type Records } from "./lookups";
import { ageOf, clearanceOf, hasGoneThrough } from "./phases";
import { type Hold, isOpen } from "./records";
import {
  type ClusterProgress,
  isReady,
  type Place,
  progressOfDeletion,
  progressOfUpgrade,
  whileHeld,
  whyFleetPauses,
} from "./rollout-clusters";

/** One bundle's upgrade or deletion across the clusters of one workspace, in the order of its waves. All pure. */

/** Fleet writes a bundle's deployments one after the other, in an order of its own. */
const FLEET_WRITES_WITHIN_MS = 5_000;
/** Fleet repeats a write within moments of its clearance, unless its rollout has stopped at an earlier partition. */
const FLEET_REPEATS_WITHIN_MS = 15_000;
const SAME_DELETION_WITHIN_MS = 3600_000;

export interface RolloutId {
  about: "upgrade" | "deletion";
  /** `NAMESPACE/NAME` */
  bundle: string;
  workspace: string;
}

export interface RolloutCluster extends ClusterProgress {
  cluster: string;
  /** Its place in `waves`. */
  wave: number;
  deployment?: BundleDeployment;
  hold?: Hold;
  /** Fleet has not yet written this change to its deployment. */
  isBehind?: boolean;
}

export interface Rollout extends RolloutId {
  /** The policy's, and then that of all other clusters. */
  waves: Wave[];
  clusters: RolloutCluster[];
  /** Set while more of an earlier wave may yet turn out to get this change. */
  isArriving: boolean;
  /** When it was worked out. */
  at: number;
}

type Found = Omit<RolloutCluster, "cluster" | "wave"> | undefined;

export const wavesIn = ({ policies }: Records, workspace: string) => {
  const { waves, observeOnly } = termsIn(policies, workspace);
  return observeOnly ? [] : waves;
};

const holdsByDeployment = oncePer((holds: Hold[]) => groupBy(holds, ({ spec }) => addressText(spec.target)));

const addressOn = ({ status }: Cluster, { bundle }: RolloutId) => `${status?.namespace}/${bundle.split("/")[1]}`;

function ofUpgrade(id: RolloutId, cluster: Cluster, place: Place): Found {
  const { fleet, records } = place;
  const bundle = fleet.find(BUNDLES, id.bundle);
  const address = addressOn(cluster, id);
  const deployment = fleet.find(BUNDLE_DEPLOYMENTS, address);
  if (!deployment) {
    const isComing = bundle && targeting(fleet, bundle, cluster) === "targeted";
    return isComing ? { state: "pending", text: "has no deployment of it yet" } : undefined;
  }
  if (fleet.bundleOf(deployment) !== bundle || !isTargeted(fleet, deployment)) return undefined;
  const holds = holdsByDeployment(records.upgrades).get(address);
  const hold = holds?.find(({ spec }) => spec.target.uid === deployment.metadata.uid);
  return { deployment, hold, ...progressOfUpgrade(deployment, hold, place) };
}

function ofDeletion(id: RolloutId, cluster: Cluster, place: Place, since: number): Found {
  const { fleet, records } = place;
  const address = addressOn(cluster, id);
  const deployment = fleet.find(BUNDLE_DEPLOYMENTS, address);
  if (deployment && isWanted(fleet, deployment)) return undefined;
  const holds = holdsByDeployment(records.holds).get(address) ?? [];
  const hold = deployment
    ? holds.find(({ spec }) => spec.target.uid === deployment.metadata.uid)
    : holds.toSorted((a, b) => a.status.heldAt.localeCompare(b.status.heldAt)).at(-1);
  if (hold && hasGoneThrough(hold.status)) {
    const { finishedAt = clearanceOf(hold.status)?.at ?? hold.status.heldAt, phase } = hold.status;
    const isEarlier = phase !== "Finishing" && ageOf(finishedAt, since) > SAME_DELETION_WITHIN_MS;
    return isEarlier ? undefined : { hold, ...progressOfDeletion(hold, place) };
  }
  return deployment || isOpen(hold) ? { deployment, hold, ...whileHeld(hold, place) } : undefined;
}

const contentOf = ({ deployment }: RolloutCluster) => deployment?.spec?.stagedDeploymentID?.split(":")[0];
const commitOf = ({ deployment }: RolloutCluster) => deployment?.metadata.labels?.[LABEL.commit];

const BEHIND = {
  state: "pending",
  text: "has not been offered this change yet",
  health: undefined,
  isBehind: true,
} as const;
const SKIPPED = { state: "skipped", text: "comes later in Fleet's own rollout", health: undefined } as const;

/** Whether only Fleet's `maxUnavailable` keeps the staged version from it. */
export const awaitsItsTurn = (fleet: Fleet, { state, deployment, isBehind }: RolloutCluster) =>
  state === "pending" && !isBehind && deployment !== undefined && !whyFleetPauses(fleet, deployment);

/** Fleet counts a held deployment as unavailable. One that still runs well has a turn that another can use. */
export const hasTurnToLend = ({ deployment }: RolloutCluster) =>
  deployment !== undefined && heldUpgrade(deployment) !== undefined && isReady(deployment);

/** A cluster that Fleet has not come to looks Ready, with the version before. */
function markedBehind(clusters: RolloutCluster[], newest: RolloutCluster | undefined) {
  const isBehind = (one: RolloutCluster) =>
    newest && one.deployment && (commitOf(one) !== commitOf(newest) || contentOf(one) !== contentOf(newest));
  return clusters.map((one) => (isBehind(one) ? { ...one, ...BEHIND } : one));
}

/** Where Fleet waits for a later wave before it goes on with an earlier one, the waves give way. */
function yieldingToFleet({ clusters, bundle: id }: Rollout, fleet: Fleet, now: number): RolloutCluster[] {
  const { spec, status = {} } = fleet.find(BUNDLES, id) ?? {};
  if (!spec?.rolloutStrategy) return clusters;
  const hasStopped = (status.unavailablePartitions ?? 0) > (status.maxUnavailablePartitions ?? 0);
  const isIgnored = ({ hold }: RolloutCluster) =>
    hold?.status.phase === "Clearing" && ageOf(hold.status.clearance.at ?? "", now) > FLEET_REPEATS_WITHIN_MS;
  const lastHeld = Math.max(...clusters.filter(({ state }) => state === "held").map(({ wave }) => wave));
  const isMoving = (one: RolloutCluster) =>
    ["held", "deploying", "not-ready", "soaking"].includes(one.state) && !(hasStopped && isIgnored(one));
  // A held cluster of a middle wave is not moving while it waits for a wave that Fleet will not come to.
  const firstMoving = Math.min(lastHeld, ...clusters.filter(isMoving).map(({ wave }) => wave));
  const earlier = clusters.filter(({ wave }) => wave < firstMoving);
  const canLend = clusters.some((one) => one.wave === lastHeld && hasTurnToLend(one));
  const isStuck = (one: RolloutCluster) => {
    if (awaitsItsTurn(fleet, one)) return !canLend || (hasStopped && earlier.some(isIgnored));
    return hasStopped && (isIgnored(one) || (one.state === "pending" && (!one.deployment || one.isBehind === true)));
  };
  return clusters.map((one) => (one.wave < firstMoving && isStuck(one) ? { ...one, ...SKIPPED } : one));
}

function compute(id: RolloutId, fleet: Fleet, records: Records, now: number): Rollout {
  const own = wavesIn(records, id.workspace);
  const waves = [...own, LAST_WAVE];
  const open = openHoldsByUid(id.about === "upgrade" ? records.upgrades : records.holds);
  const heldAt = ({ metadata }: BundleDeployment) => Date.parse(open.get(metadata.uid ?? "")?.status.heldAt ?? "");
  const held = fleet
    .deploymentsOf(id.bundle)
    .filter(heldAt)
    .sort((a, b) => heldAt(a) - heldAt(b));
  const [first, last] = [held[0], held.at(-1)];
  const found = fleet
    .all(CLUSTERS)
    .filter((one) => one.metadata.namespace === id.workspace && one.status?.namespace && !isTerminating(one))
    .flatMap((one) => {
      const cluster = idOf(one);
      const wave = waveNumberOf(own, labelledIn(records.policies, cluster));
      const place = { fleet, records, now, cluster, wave: waves[wave] ?? LAST_WAVE };
      const member =
        id.about === "upgrade" ? ofUpgrade(id, one, place) : ofDeletion(id, one, place, first ? heldAt(first) : now);
      return member ? { ...member, cluster, wave } : [];
    });
  if (id.about === "deletion") return { ...id, waves, clusters: found, isArriving: false, at: now };
  const isArriving = last !== undefined && now - heldAt(last) < FLEET_WRITES_WITHIN_MS;
  const newest = last && found.find(({ deployment }) => deployment === last);
  const rollout = { ...id, waves, clusters: markedBehind(found, newest), isArriving, at: now };
  return isArriving ? rollout : { ...rollout, clusters: yieldingToFleet(rollout, fleet, now) };
}

const remembered = lastValueOfEach<Map<string, Rollout>>();

/** Each hold of a bundle asks at every turn, so the answer is kept for the second. */
export function rolloutOf(id: RolloutId, fleet: Fleet, records: Records, now: number): Rollout {
  const known = remembered(records, [fleet, Math.floor(now / 1000)], () => new Map());
  const key = `${id.about} ${id.bundle} ${id.workspace}`;
  return keptIn(known, key, () => compute(id, fleet, records, now));
}
