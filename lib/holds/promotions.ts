import { keptIn, oncePer } from "@/lib/base/memo";
import { stagedVersion } from "@/lib/fleet/progress";
import { type Records, timingsOn } from "./lookups";
import { isInEpisode } from "./phases";
import type { Rollout, RolloutCluster } from "./rollout";

/** Which waves of a rollout an admin has promoted. All pure. */

const promotionsAhead = oncePer(
  (timings: Records["timings"]) =>
    new Map(
      timings
        .filter(({ spec }) => spec.verdict === "promote")
        .flatMap(({ spec }) => spec.items.map(({ ahead }) => [`${ahead?.uid} ${ahead?.version}`, spec] as const)),
    ),
);

/** When the change that the cluster has or awaits was promoted there. */
function promotionOn({ deployment, hold, isBehind }: RolloutCluster, { about }: Rollout, records: Records) {
  if (isBehind) return undefined;
  const version = about === "upgrade" && deployment ? stagedVersion(deployment) : undefined;
  const isAboutIt = hold && hold.status.phase !== "Withdrawn" && hold.status.upgrade?.target === version;
  const own = isAboutIt ? timingsOn(hold, records).findLast(({ verdict }) => verdict === "promote") : undefined;
  return (own ?? (version ? promotionsAhead(records.timings).get(`${deployment?.metadata.uid} ${version}`) : undefined))
    ?.at;
}

/** When the gate found that the cluster had not become or stayed Ready, if that still counts. */
export const failedAtOn = ({ hold, state }: RolloutCluster) =>
  state === "failed" && hold?.status.health?.failure
    ? hold.status.events.findLast((event) => event.kind === "halted" && isInEpisode(hold.status, event))?.at
    : undefined;

const knownByWave = oncePer((_: Rollout) => new Map<number, string>());

/**
 * When a wave was promoted, or else empty. That is for all of it, some of which Fleet may offer only later. It ends when an
 * earlier wave gets another change, or fails, since its admin knew of neither.
 */
export function promotedAt(rollout: Rollout, wave: number, records: Records): string {
  function compute() {
    const own = rollout.clusters.filter((one) => one.wave === wave);
    const times = own.map((one) => promotionOn(one, rollout, records) ?? "");
    const latest = times.toSorted().at(-1) ?? "";
    const isHeldSince = ({ hold }: RolloutCluster) => (hold?.status.heldAt ?? "") > latest;
    const isNews = (one: RolloutCluster) => one.wave < wave && (isHeldSince(one) || (failedAtOn(one) ?? "") > latest);
    return rollout.clusters.some(isNews) || own.some((one, at) => !times[at] && isHeldSince(one)) ? "" : latest;
  }
  return keptIn(knownByWave(rollout), wave, compute);
}
