import fc from "fast-check";
import { expect, test } from "vitest";
import { rolloutOf } from "./rollout";
import { at, bundle, deployment, momentOf, ms, upgradeHold } from "./rollout.fixture";
import { deferralByWave, nextOutOfFleetsOrder } from "./wave-order";

/** Waves beside a model of Fleet's own rollout, which counts a held deployment as unavailable. One step is ten seconds. */

const STEP_MINUTES = 1 / 6;
const MOST_STEPS = 150;
const WAVES = [0, 1].map((wave) => ({ name: `${wave}`, clusters: [`w${wave}-*`], soakMinutes: 0.5 }));

const isUnavailable = (one) => one.isHeld || one.applied !== one.given;
const isDone = (one) => one.applied === "v2";
const isDeploying = (one) => one.given === "v2" && !isDone(one);
const partitionsOf = (clusters) =>
  [0, 1, 2].map((at) => clusters.filter(({ partition }) => partition === at)).filter(({ length }) => length);

/** The webhook holds each offer that has no clearance. */
function offer(one, minutes) {
  if (one.hold?.phase === "Clearing")
    Object.assign(one, { isHeld: false, given: "v2", hold: { ...one.hold, phase: "Finishing" } });
  else Object.assign(one, { isHeld: true, hold: one.hold ?? { phase: "Held", heldAt: at(minutes) } });
}

/** Fleet goes through the partitions in order, and stops after too many that are not yet up to date. */
function reconcile(clusters, { maxUnavailable, maxUnavailablePartitions }, minutes) {
  let [unavailable, unavailablePartitions] = [clusters.filter(isUnavailable).length, 0];
  for (const partition of partitionsOf(clusters)) {
    // What it has just offered counts, whatever the webhook makes of that.
    for (const one of partition) {
      one.staged = "v2";
      if (one.given === "v2" || (!isUnavailable(one) && unavailable >= maxUnavailable)) continue;
      if (!isUnavailable(one)) unavailable++;
      offer(one, minutes);
    }
    if (partition.filter((one) => !isDone(one)).length > maxUnavailable) unavailablePartitions++;
    if (unavailablePartitions > maxUnavailablePartitions) break;
  }
  return { unavailablePartitions, maxUnavailablePartitions };
}

function runGate(clusters, rolloutStrategy, status, minutes) {
  const objects = clusters.flatMap(({ name, hold, ...state }) => [
    deployment(name, state),
    ...(hold ? [upgradeHold(name, hold)] : []),
  ]);
  const { fleet, records, now } = momentOf(
    [bundle({ rolloutStrategy }, { status }), objects],
    { waves: WAVES },
    { now: ms(minutes) },
  );
  const rollout = rolloutOf({ about: "upgrade", bundle: "team/shop", workspace: "team" }, fleet, records, now);
  for (const one of clusters.filter(({ isHeld }) => isHeld)) {
    const { heldAt, clearance } = one.hold;
    const hasRunOut = clearance && now - Date.parse(clearance.at) >= 60_000;
    const waits = deferralByWave(rollout, `team/${one.name}`, records);
    one.hold = waits
      ? { phase: "Held", heldAt }
      : {
          phase: "Clearing",
          heldAt,
          clearance: clearance && !hasRunOut ? clearance : { kind: "routine", at: at(minutes) },
        };
  }
  const early = nextOutOfFleetsOrder(rollout, fleet, records);
  if (early)
    offer(
      clusters.find(({ name }) => name === early.metadata.namespace),
      minutes,
    );
}

function runAgents(clusters, minutes) {
  for (const one of clusters.filter(isDeploying))
    if (one.steps-- === 0)
      Object.assign(one, { applied: "v2", hold: { ...one.hold, phase: "Passed", finishedAt: at(minutes) } });
}

function rollOut(given, strategy) {
  const clusters = given.map((one, at) => ({ ...one, name: `w${one.wave}-${at}`, given: "v1", applied: "v1" }));
  let [mostAtOnce, wasOutOfOrder] = [0, false];
  for (let step = 0; step < MOST_STEPS && !clusters.every(isDone); step++) {
    const minutes = step * STEP_MINUTES;
    const status = reconcile(clusters, strategy, minutes);
    const deploying = clusters.filter(isDeploying);
    mostAtOnce = Math.max(mostAtOnce, deploying.length);
    wasOutOfOrder ||= deploying.some(({ wave }) => clusters.some((one) => one.wave < wave && !isDone(one)));
    runAgents(clusters, minutes);
    runGate(clusters, strategy, status, minutes);
  }
  return { left: clusters.filter((one) => !isDone(one)).map(({ name }) => name), mostAtOnce, wasOutOfOrder };
}

const upTo = (max, min = 0) => fc.integer({ min, max });
const STRATEGY = fc.record({ maxUnavailable: upTo(3, 1), maxUnavailablePartitions: upTo(1) });
const clustersIn = (partition) =>
  fc.array(fc.record({ wave: upTo(2), partition, steps: upTo(3) }), { minLength: 2, maxLength: 7, size: "max" });

const check = (clusters, holds) =>
  fc.assert(
    fc.property(clusters, STRATEGY, (given, strategy) => {
      const result = rollOut(given, strategy);
      expect(result.left).toEqual([]);
      expect(result.mostAtOnce).toBeLessThanOrEqual(strategy.maxUnavailable);
      holds?.(result);
    }),
    { seed: 18, numRuns: Number(process.env.ROLLOUT_RUNS ?? 30) },
  );

const isInOrder = ({ wasOutOfOrder }) => expect(wasOutOfOrder).toBe(false);

test("with maxUnavailable alone, the waves go in order, whatever the order of the clusters", () => {
  check(clustersIn(fc.constant(0)), isInOrder);
});

test("with partitions that agree with the waves, they go in order too", () => {
  const agreeing = (clusters) => {
    const waves = clusters.map(({ wave }) => wave).sort();
    const inOrder = clusters.toSorted((a, b) => a.partition - b.partition);
    return clusters.map((one) => ({ ...one, wave: waves[inOrder.indexOf(one)] }));
  };
  check(clustersIn(upTo(2)).map(agreeing), isInOrder);
});

test("with any partitions, a healthy rollout finishes, and no more are deployed at once than Fleet allows", () => {
  check(clustersIn(upTo(2)));
});

test("a middle wave does not wait for a canary in a partition that Fleet will not come to", () => {
  const clusters = [2, 1, 0].map((wave) => ({ wave, partition: wave ? 0 : 1, steps: 0 }));
  expect(rollOut(clusters, { maxUnavailable: 1, maxUnavailablePartitions: 0 }).left).toEqual([]);
});
