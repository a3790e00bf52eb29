import { describe, expect, test } from "vitest";
import { timingOf } from "./deferral";
import { rolloutOf } from "./rollout";
import {
  at,
  bundle,
  CANARY,
  decision,
  deletionHold,
  deployment,
  fleetObject,
  itemOf,
  momentOf,
  ms,
  upgraded,
  upgradeHold,
  waiting,
} from "./rollout.fixture";
import { transition } from "./transition";
import { deferralByWave, healthToStore, nextWaveOf } from "./wave-order";

const THREE_WAVES = { waves: [CANARY, { ...CANARY, name: "staging", clusters: ["staging*"] }] };

function rollout(objects, { about = "upgrade", policy = undefined, ...options } = {}) {
  const { fleet, records, now } = momentOf(objects, policy, options);
  const found = rolloutOf({ about, bundle: "team/shop", workspace: "team" }, fleet, records, now);
  return {
    stateOf: (name) => found.clusters.find(({ cluster }) => cluster === `team/${name}`)?.state,
    deferralOf: (name) => deferralByWave(found, `team/${name}`, records),
    nextWave: nextWaveOf(found, records),
  };
}

const promoted = (...holds) => decision(1, "promote", holds.map(itemOf), { at: at(-60) });
const FAILURE = { version: "v2", awaitedSince: at(-60), failure: "did not stay Ready" };

function withCondition([old, hold], condition) {
  return [{ ...old, status: { ...old.status, conditions: [condition] } }, hold];
}

test.each([
  ["is held too", waiting("canary"), "held", "wave"],
  ["is blocked", [...waiting("canary"), decision(1, "block", [itemOf(upgradeHold("canary"))])], "held", "halt"],
  ["has not been offered it", deployment("canary", { staged: "v2" }), "pending", "wave"],
  ["is Ready with the version before", upgraded("canary", -99, { given: "v1" }), "pending", "wave"],
  ["is Ready with the commit before", upgraded("canary", -99, { commit: "c0" }), "pending", "wave"],
  ["has no deployment yet", fleetObject("Cluster", "canary", { status: { namespace: "canary" } }), "pending", "wave"],
  ["has not applied it", upgraded("canary", -1, { applied: "v1" }), "deploying", "wave"],
  ["never applies it", upgraded("canary", -10, { applied: "v1" }), "failed", "halt"],
  ["could not deploy it", upgraded("canary", -1, { status: { phase: "Failed" } }), "failed", "halt"],
  ["is not Ready yet", upgraded("canary", -9, { ready: false }), "not-ready", "wave"],
  ["is not Ready in time", upgraded("canary", -10, { ready: false }), "failed", "halt"],
  ["soaks", upgraded("canary", -29), "soaking", "wave"],
  ["has soaked", upgraded("canary", -30), "ready", undefined],
  ["has only just turned Ready", upgraded("canary", -60, { changedAt: -5 }), "soaking", "wave"],
  ["has recovered from a failure", upgraded("canary", -60, { status: { health: FAILURE } }), "failed", "halt"],
  ["has gone offline", withCondition(upgraded("canary", -60), { type: "Ready", status: "Unknown" }), "failed", "halt"],
  ["has only drifted", withCondition(upgraded("canary", -60), { type: "Ready", status: "False" }), "ready", undefined],
  [
    "has it, by a hold that the watch lacks",
    [deployment("canary", { given: "v2" }), upgradeHold("canary")],
    "soaking",
    "wave",
  ],
  ["does not get this bundle", [], undefined, undefined],
])("an upgrade, when the canary %s", (_, canary, state, reason) => {
  const { stateOf, deferralOf } = rollout([canary, waiting("prod", { heldAt: at(-100) })]);
  expect([stateOf("canary"), deferralOf("prod")?.reason, deferralOf("canary")]).toEqual([state, reason, undefined]);
});

test.each([
  [
    "every cluster of the wave before",
    [upgraded("canary-1", -60), upgraded("canary-2", -5)],
    'Waiting for the wave "canary"',
  ],
  ["the earliest wave that is not done", [upgraded("canary", -5), waiting("staging")], 'Waiting for the wave "canary"'],
  ["the wave after that", [upgraded("canary", -60), upgraded("staging", -5)], 'Waiting for the wave "staging"'],
  [
    "a canary that fails after the next wave has gone",
    [upgraded("canary", -99, { ready: false }), upgraded("staging", -60)],
    'The wave "canary" did not',
  ],
])("the last wave waits for %s", (_, earlier, text) => {
  expect(rollout([...earlier, waiting("prod")], { policy: THREE_WAVES }).deferralOf("prod").text).toContain(text);
});

test("a later wave waits a moment, since Fleet may be about to write the canary too", () => {
  const objects = [upgraded("canary", -60), waiting("prod", { heldAt: at(0) })];
  const reasonAfter = (seconds) => rollout(objects, { now: ms(seconds / 60) }).deferralOf("prod")?.reason;
  expect([reasonAfter(1), reasonAfter(6)]).toEqual(["wave", undefined]);
});

test("no wave waits in a workspace that only observes", () => {
  const policy = { waves: [CANARY], observeOnly: true };
  expect(rollout([waiting("canary"), waiting("prod")], { policy }).deferralOf("prod")).toBeUndefined();
});

describe("a promotion", () => {
  const failed = upgraded("canary", -90, { ready: false });

  test("lets its whole wave go, and the next waits only for that wave", () => {
    const objects = [failed, waiting("staging-1"), waiting("staging-2"), waiting("prod")];
    expect(rollout(objects, { policy: THREE_WAVES }).nextWave).toBe(1);
    const { deferralOf, nextWave } = rollout([...objects, promoted(upgradeHold("staging-1"))], { policy: THREE_WAVES });
    expect([deferralOf("staging-1"), deferralOf("staging-2"), nextWave]).toEqual([undefined, undefined, 2]);
    expect(deferralOf("prod").text).toBe('Waiting for the wave "staging"');
  });

  test("serves the clusters of its wave that Fleet offers the change later", () => {
    const staged = { id: "staged-1", episode: 0, ahead: { uid: "b", version: "v2" } };
    const promotion = decision(1, "promote", [itemOf(upgradeHold("a")), staged], { at: at(-60) });
    const objects = [failed, upgraded("a", -50), waiting("b", { heldAt: at(-40) }), promotion];
    expect(rollout(objects).deferralOf("b")).toBeUndefined();
  });

  test.each([
    ["before it, which its admin knew of", -70, undefined],
    ["after it", -50, "halt"],
  ])("and a canary that failed %s", (_, minutes, reason) => {
    const status = { health: FAILURE, events: [{ kind: "halted", at: at(minutes) }] };
    const objects = [upgraded("canary", -90, { status }), waiting("prod"), promoted(upgradeHold("prod"))];
    expect(rollout(objects).deferralOf("prod")?.reason).toBe(reason);
  });

  test("is all that ends a halt, also once the failed cluster has left the rollout", () => {
    const halted = waiting("prod", { halt: { reason: "halt", failedAt: at(-70) } });
    expect(rollout([halted]).deferralOf("prod")?.reason).toBe("halt");
    expect(rollout([halted, promoted(upgradeHold("prod"))]).deferralOf("prod")).toBeUndefined();
  });

  const V3 = { from: "v2", target: "v3", episode: 2, heldAt: at(-10) };
  const keptBack = (name) => upgraded(name, -50, { staged: "v3" });

  test.each([
    ["all clusters are held", [waiting("canary", V3), waiting("a", V3)]],
    ["the canary is held", [waiting("canary", V3), keptBack("a")]],
    ["Fleet offers it to a later wave first", [keptBack("canary"), keptBack("a")]],
    ["Fleet has staged it only in the first partition", [upgraded("canary", -50), upgraded("a", -50)]],
  ])("does not serve the next change, when %s", (_, others) => {
    const strategy = bundle({ rolloutStrategy: { maxUnavailable: 1 } });
    const objects = [strategy, ...others, waiting("b", V3), promoted(upgradeHold("a"), upgradeHold("b"))];
    expect(rollout(objects).deferralOf("b")?.reason).toBe("wave");
  });
});

describe("a deletion", () => {
  /** The canary's hold was made two hours ago, and its deletion went through at this minute. */
  function deleted(kind, minutes, ...outcomes) {
    const hold = deletionHold("canary", {
      phase: "Begun",
      clearance: { kind, at: at(minutes), wereUnready: ["old"] },
    });
    for (const seen of [{ target: { is: "through" } }, ...outcomes.map((outcome) => ({ outcome }))])
      hold.status = transition(hold, { of: "observed", decisions: [], newest: 0, ...seen }, ms(minutes)).status;
    return hold;
  }
  const DONE = { is: "done" };
  const unready = (name) => [deployment("canary", { name, ready: false }), bundle({}, {}, name)];

  test.each([
    ["is held", [deployment("canary"), deletionHold("canary")], "wave"],
    ["has no hold yet", [deployment("canary")], "wave"],
    ["is still uninstalling", [deleted("approval", -5)], "wave"],
    ["failed to uninstall", [deleted("approval", -5, { is: "failed", text: "No" })], "halt"],
    ["soaks", [deleted("approval", -5, DONE)], "wave"],
    ["soaks, after the policy let it through at the end of a freeze", [deleted("waived", -5)], "wave"],
    ["has soaked", [deleted("approval", -30, DONE)], undefined],
    ["has soaked, after the policy let it through", [deleted("waived", -30)], undefined],
    ["has another release that stopped being Ready", [deleted("approval", -30, DONE), ...unready("web")], "halt"],
    ["has one that was not Ready before", [deleted("approval", -30, DONE), ...unready("old")], undefined],
    ["lost it long ago", [deleted("approval", -999, DONE), ...unready("web")], undefined],
  ])("when the canary %s", (_, canary, reason) => {
    const objects = [...canary, deployment("prod"), deletionHold("prod")];
    expect(rollout(objects, { about: "deletion", isPruned: true }).deferralOf("prod")?.reason).toBe(reason);
  });
});

describe("the health that is stored", () => {
  const stored = (...objects) =>
    healthToStore(momentOf(objects)).map(({ cluster, health }) => [cluster, health.failure]);
  const recovered = upgraded("canary", -60, { status: { health: FAILURE } });

  test("is that of the clusters which a later wave waits for, and only when it changes", () => {
    const others = [upgraded("prod-1", -5), waiting("prod-2")];
    const [{ cluster, health }, ...rest] = healthToStore(momentOf([upgraded("canary", -5), ...others]));
    expect([cluster, health.readySince, rest]).toEqual(["team/canary", at(-5), []]);
    expect(stored(upgraded("canary", -5, { status: { health } }), ...others)).toEqual([]);
  });

  test("keeps a failure until no later wave lacks the change", () => {
    expect(stored(recovered, waiting("prod"))).toEqual([["team/canary", FAILURE.failure]]);
    expect(stored(recovered, upgraded("prod", -5))).toEqual([["team/canary", undefined]]);
  });
});

describe("a halt that a hold has stored", () => {
  const halt = { reason: "halt", text: "Halted", failedAt: at(-70) };

  test("does not reach the commit that fixes it", () => {
    const fixed = (cluster) => deployment(cluster, { given: "v1", staged: "v3", isHeld: true, commit: "c2" });
    const objects = [
      waiting("prod-2", { halt }),
      fixed("prod-1"),
      upgradeHold("prod-1", { target: "v3", heldAt: at(-5) }),
    ];
    expect(rollout(objects).deferralOf("prod-1")).toBeUndefined();
  });

  test("keeps the others waiting, and is not stored by them", () => {
    const { deferralOf } = rollout([waiting("prod-2", { halt }), waiting("prod-1")]);
    expect(deferralOf("prod-1")).toEqual({ reason: "halt", text: "Halted" });
  });

  test("outlasts the waves of the policy", () => {
    const [held, hold] = waiting("prod", { halt });
    expect(timingOf(hold, { plans: [] }, momentOf([held, hold], {})).deferral?.reason).toBe("halt");
  });
});
