import { present, unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import { stagedVersion } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import type { Moment } from "./deferral";
import { heldObject, isForDeployment, openHoldsByUid, type Records, timingsOn } from "./lookups";
import { isAlike } from "./phases";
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
  const deployment = isForDeployment(hold) ? heldObject(fleet, hold) : undefined;
  const id = deployment && rolloutIdOf(fleet, deployment, kindOf(hold) === "upgrade" ? "upgrade" : "deletion");
  return id && wavesIn(records, id.workspace).length ? rolloutOf(id, fleet, records, now) : undefined;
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

const promotionsAhead = oncePer(
  (timings: Records["timings"]) =>
    new Map(
      timings
        .filter(({ spec }) => spec.verdict === "promote")
        .flatMap(({ spec }) => spec.items.map(({ ahead }) => [`${ahead?.uid} ${ahead?.version}`, spec] as const)),
    ),
);

const promotionOf = (hold: Hold | undefined, records: Records) =>
  hold?.status.phase === "Withdrawn"
    ? undefined
    : hold && timingsOn(hold, records).findLast(({ verdict }) => verdict === "promote");

/** A promotion is for a whole wave, some of which Fleet may offer only later. It ends when another change is held. */
function isPromoted({ clusters, about }: Rollout, wave: number, records: Records) {
  const promotionFor = ({ deployment, hold }: RolloutCluster) => {
    if (about === "deletion" || !deployment) return promotionOf(hold, records);
    const version = stagedVersion(deployment);
    const own = hold?.status.upgrade?.target === version ? promotionOf(hold, records) : undefined;
    return own ?? promotionsAhead(records.timings).get(`${deployment.metadata.uid} ${version}`);
  };
  const own = clusters.filter((one) => one.wave === wave);
  const promoted = own.flatMap((one) => (one.isBehind ? [] : (promotionFor(one)?.at ?? [])));
  const latest = promoted.sort().at(-1);
  const isOtherChange = (one: RolloutCluster, at: string) =>
    (one.hold?.status.heldAt ?? "") > at && (one.wave < wave || (one.wave === wave && !promotionFor(one)));
  return latest !== undefined && !clusters.some((one) => isOtherChange(one, latest));
}

const isDone = ({ state }: RolloutCluster) => state === "ready" || state === "skipped";

const awaitedByWave = oncePer((_: Rollout) => new Map<number, RolloutCluster[]>());

/** The clusters that this wave waits for, those of the earliest wave first. */
export function awaitedBy(rollout: Rollout, wave: number, records: Records): RolloutCluster[] {
  const known = awaitedByWave(rollout);
  const compute = () =>
    wave === 0 || isPromoted(rollout, wave, records)
      ? []
      : [
          ...awaitedBy(rollout, wave - 1, records),
          ...rollout.clusters.filter((it) => it.wave === wave - 1 && !isDone(it)),
        ];
  const awaited = known.get(wave) ?? compute();
  known.set(wave, awaited);
  return awaited;
}

const clustersById = oncePer(({ clusters }: Rollout) => new Map(clusters.map((one) => [one.cluster, one])));
const firstWaveOf = oncePer(({ clusters }: Rollout) => Math.min(...clusters.map(({ wave }) => wave)));

/** Its text names only the wave, so that it changes seldom. */
export function deferralByWave(rollout: Rollout, cluster: string, records: Records): Deferral | undefined {
  const own = clustersById(rollout).get(cluster);
  if (!own || own.wave === firstWaveOf(rollout) || (isOpen(own.hold) && promotionOf(own.hold, records)))
    return undefined;
  const awaited = awaitedBy(rollout, own.wave, records);
  const failed = awaited.find(({ state }) => state === "failed");
  const wave = (failed ?? awaited[0])?.wave ?? (rollout.isArriving ? firstWaveOf(rollout) : undefined);
  if (wave === undefined) return undefined;
  const name = rollout.waves[wave]?.name;
  return failed
    ? { reason: "halt", text: `The wave "${name}" did not become or stay Ready. Promote the change, or stop it` }
    : { reason: "wave", text: `Waiting for the wave "${name}"` };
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
