import { present, unique } from "@/lib/base/collections";
import { keptIn, lastValueOfEach, oncePer } from "@/lib/base/memo";
import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import type { BundleDeployment } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import type { Moment } from "./deferral";
import { heldDeployment, openHoldsByUid, type Records } from "./lookups";
import { ageOf, isAlike } from "./phases";
import { failedAtOn, promotedAt } from "./promotions";
import { type Hold, isOpen, kindOf, type NewHold } from "./records";
import {
  awaitsItsTurn,
  hasTurnToLend,
  type Rollout,
  type RolloutCluster,
  type RolloutId,
  rolloutOf,
  wavesIn,
} from "./rollout";
import type { Deferral } from "./state";

/** Which wave of a rollout may go. All pure. */

export const rolloutIdOf = (fleet: Fleet, deployment: BundleDeployment, about: RolloutId["about"]): RolloutId => ({
  about,
  bundle: bundleIdOf(deployment),
  workspace: workspaceOf(fleet.clusterIdOf(deployment)),
});

/** Of a deployment's hold, where its workspace has waves. */
export function rolloutOfHold(hold: Hold, { fleet, records, now }: Moment) {
  const deployment = heldDeployment(fleet, hold);
  const id = deployment && rolloutIdOf(fleet, deployment, kindOf(hold) === "upgrade" ? "upgrade" : "deletion");
  // A halt outlasts the waves of the policy.
  return id && (wavesIn(records, id.workspace).length || hold.status.halt)
    ? rolloutOf(id, fleet, records, now)
    : undefined;
}

const withFailure = oncePer((holds: Hold[]) => holds.filter(({ status }) => status.health?.failure));

/** Those with a hold that is open, or with a failure that is still noted. */
export function rolloutsUnderWay(moment: Moment): Rollout[] {
  const { holds, upgrades, policies } = moment.records;
  if (![...policies.own.values()].some(({ waves }) => waves.length)) return [];
  const some = [...openHoldsByUid(holds).values(), ...openHoldsByUid(upgrades).values(), ...withFailure(upgrades)];
  return present(unique(some.map((hold) => rolloutOfHold(hold, moment))));
}

/** The health that has changed, of each cluster that a later wave waits for. Once none does, a failure ends with recovery. */
export const healthToStore = (moment: Moment) =>
  rolloutsUnderWay(moment).flatMap(({ clusters }) => {
    const lacking = clusters.filter(({ state }) => state === "held" || state === "pending");
    const last = Math.max(...lacking.map(({ wave }) => wave));
    return clusters.flatMap(({ hold, health: seen, wave, ...rest }) => {
      if (!hold || isOpen(hold as NewHold) || !seen) return [];
      const hasRecovered = hold.status.health?.failure && seen.readySince;
      const health = wave < last ? seen : hasRecovered && { ...seen, failure: undefined };
      return health && !isAlike(health, hold.status.health) ? { ...rest, hold, health } : [];
    });
  });

const isDone = ({ state }: RolloutCluster) => state === "ready" || state === "skipped";

const awaitedByWave = oncePer((_: Rollout) => new Map<number, RolloutCluster[]>());

/** The clusters that this wave waits for, those of the earliest wave first. */
export function awaitedBy(rollout: Rollout, wave: number, records: Records): RolloutCluster[] {
  const compute = () =>
    wave === 0 || promotedAt(rollout, wave, records)
      ? []
      : [
          ...awaitedBy(rollout, wave - 1, records),
          ...rollout.clusters.filter((it) => it.wave === wave - 1 && !isDone(it)),
        ];
  return keptIn(awaitedByWave(rollout), wave, compute);
}

export const clustersById = oncePer(({ clusters }: Rollout) => new Map(clusters.map((one) => [one.cluster, one])));
const firstWaveOf = oncePer(({ clusters }: Rollout) => Math.min(...clusters.map(({ wave }) => wave)));

/** The halts that the open holds of this change have met, each with their wave. */
const lastingHalts = oncePer(({ clusters }: Rollout) => {
  const met = clusters.flatMap(({ hold, wave, isBehind }) =>
    isOpen(hold) && hold.status.halt && !isBehind ? { wave, halt: hold.status.halt } : [],
  );
  return [...new Map(met.map((one) => [`${one.wave} ${one.halt.failedAt}`, one])).values()];
});

/** Only a promotion ends it, and not that the failed cluster recovers or leaves the rollout. */
function lastingHaltOf(rollout: Rollout, wave: number, records: Records): Deferral | undefined {
  const promotions = Array.from({ length: wave + 1 }, (_, at) => promotedAt(rollout, at, records));
  const stands = ({ halt }: { halt: Deferral }) => !promotions.some((at) => at > (halt.failedAt ?? ""));
  const { halt } = lastingHalts(rollout).find((one) => one.wave <= wave && stands(one)) ?? {};
  // With no time, it is not stored again. The hold that has it may be about the change that this one fixes.
  return halt && { reason: "halt", text: halt.text };
}

function haltOf({ waves }: Rollout, awaited: RolloutCluster[]): Deferral | undefined {
  const failed = awaited.findLast(failedAtOn) ?? awaited.find(({ state }) => state === "failed");
  const cause = failed ?? awaited.find(({ isStopped }) => isStopped);
  if (!cause) return undefined;
  const what = failed ? "did not become or stay Ready" : "has a cluster that is blocked or paused";
  const text = `The wave "${waves[cause.wave]?.name}" ${what}. Promote the change, or stop it`;
  return { reason: "halt", text, ...(failed?.hold ? { failedAt: failedAtOn(failed) } : { isStopped: true }) };
}

/** Fleet writes all of a bundle's deployments within this time, so a hold that is older waits for no more of them. */
const ALL_WRITTEN_WITHIN_MS = 60_000;

const awaitsArrivals = (rollout: Rollout, { hold, wave }: RolloutCluster) =>
  rollout.isArriving &&
  wave > firstWaveOf(rollout) &&
  !(isOpen(hold) && ageOf(hold.status.heldAt, rollout.at) > ALL_WRITTEN_WITHIN_MS);

/** Its text names only the wave, so that it changes seldom. */
export function deferralByWave(rollout: Rollout, cluster: string, records: Records): Deferral | undefined {
  const own = clustersById(rollout).get(cluster);
  if (!own) return undefined;
  const awaited = awaitedBy(rollout, own.wave, records);
  // The cluster that failed may be about to get the fix too.
  const now = awaitsArrivals(rollout, own) ? undefined : haltOf(rollout, awaited);
  const halt = now?.failedAt ? now : (lastingHaltOf(rollout, own.wave, records) ?? now);
  if (halt) return halt;
  const mayArrive = awaitsArrivals(rollout, own) && !promotedAt(rollout, own.wave, records);
  const wave = awaited[0]?.wave ?? (mayArrive ? firstWaveOf(rollout) : undefined);
  return wave === undefined
    ? undefined
    : { reason: "wave", text: `Waiting for the wave "${rollout.waves[wave]?.name}"` };
}

const nextWaves = lastValueOfEach<number | undefined>();

/** The first wave that waits for another. */
export const nextWaveOf = (rollout: Rollout, records: Records) =>
  nextWaves(
    rollout,
    [],
    () =>
      rollout.clusters
        .filter(({ state }) => state === "held" || state === "pending")
        .sort((a, b) => a.wave - b.wave)
        .find(({ cluster }) => deferralByWave(rollout, cluster, records))?.wave,
  );

/**
 * Fleet's `maxUnavailable` can be used up by clusters that wait for an earlier wave, which would then never get its turn.
 * This is the deployment to hold next, so that Fleet offers it the version. It is one at a time, and in the place of one
 * that Fleet counts and that is not being deployed, so no more are unavailable than Fleet allows.
 */
export function nextOutOfFleetsOrder(rollout: Rollout, fleet: Fleet, records: Records) {
  const lenders = rollout.clusters.filter(hasTurnToLend);
  const wave = Math.max(...lenders.map((one) => one.wave));
  if (rollout.about === "deletion" || rollout.isArriving || wave < 1) return undefined;
  const awaited = awaitedBy(rollout, wave, records);
  const earliest = awaited.filter((one) => one.wave === awaited[0]?.wave);
  const isBusy = earliest.some(({ state }) => ["held", "deploying", "not-ready", "failed"].includes(state));
  return isBusy ? undefined : earliest.find((one) => awaitsItsTurn(fleet, one))?.deployment;
}
