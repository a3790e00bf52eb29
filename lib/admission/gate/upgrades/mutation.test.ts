import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { heldUpgrade, isApplied, isOutOfTurn, stagedVersion } from "@/lib/fleet/progress";
import { awaitedUpgrade, reportOn, stateOfUpgrade } from "@/lib/holds/upgrades";
import { deploymentToStore, permitFor } from "./mutation";

const REVISIONS = "shop/shop:1";
const optionsOf = (id) => ({ helm: { releaseName: `of-${id}` } });
const specOf = (id) => ({
  deploymentID: id,
  stagedDeploymentID: id,
  options: optionsOf(id),
  stagedOptions: optionsOf(id),
});
const AT_A = {
  metadata: { name: "shop", uid: "u", generation: 1 },
  spec: specOf("a"),
  status: { appliedDeploymentID: "a" },
};

/** As the API server stores a write of this spec. */
function write(old, spec, permit, revisions = REVISIONS) {
  const stored = deploymentToStore({ old, sent: { ...old, spec }, permit, revisions });
  return { ...stored, metadata: { ...stored.metadata, generation: old.metadata.generation + 1 } };
}
const cleared = (held) => permitFor(held, stagedVersion(held), REVISIONS);
const HELD_B = write(AT_A, specOf("b"));

test("a held redeploy does not bring forward a version that the rollout has kept back", () => {
  const copied = (spec) => ({ ...spec, downstreamResourcesGeneration: 1 });
  const redeploy = write(AT_A, copied({ ...specOf("a"), stagedDeploymentID: "b" }));
  const promoted = write(redeploy, copied(specOf("b")));
  const reverted = write(promoted, copied(specOf("a")));
  const inTurn = write(AT_A, copied(specOf("b")));
  expect([redeploy, promoted, reverted, inTurn].map(isOutOfTurn)).toEqual([true, true, false, false]);
  expect(write(promoted, copied(specOf("b")), cleared(promoted)).metadata.annotations).toEqual({});
});

test("a new ID is held: the old options stay, and what is staged goes through", () => {
  expect(write(AT_A, { ...specOf("b"), valuesHash: "new" }).spec).toEqual({
    ...specOf("b"),
    valuesHash: "new",
    options: optionsOf("a"),
    deploymentID: "",
    paused: true,
  });
  expect(heldUpgrade(HELD_B)).toEqual({ from: "a", entry: "1" });
  expect(isApplied(HELD_B)).toBe(true);
});

test("a repeated write stores the same, so that Fleet does not loop", () => {
  const { spec, metadata } = write(HELD_B, specOf("b"));
  expect([spec, metadata.annotations]).toEqual([HELD_B.spec, HELD_B.metadata.annotations]);
});

test("a new deployment is held with the options that it came with, and keeps those", () => {
  const created = deploymentToStore({ sent: { metadata: { name: "shop" }, spec: specOf("a") }, revisions: "" });
  expect(created.spec).toEqual({ ...specOf("a"), deploymentID: "", paused: true });
  expect(write(created, specOf("b")).spec.options).toEqual(optionsOf("a"));
});

test("a deployment with no ID is always paused, and is no hold until Fleet gives it one", () => {
  const staged = deploymentToStore({
    sent: { metadata: { name: "shop" }, spec: { stagedDeploymentID: "a" } },
    revisions: "",
  });
  expect([staged.spec.paused, heldUpgrade(staged)]).toEqual([true, undefined]);
  expect(write(staged, specOf("a")).spec).toEqual({ ...specOf("a"), deploymentID: "", paused: true });
  expect(write(HELD_B, { ...specOf("b"), deploymentID: "", paused: false }).spec).toEqual(HELD_B.spec);
});

test.each([
  ["a pause", AT_A, { ...specOf("a"), paused: true }],
  ["staging", AT_A, { ...specOf("a"), stagedDeploymentID: "b" }],
  ["a keep", AT_A, specOf("a-keep3")],
  ["a keep's second deploy", { ...AT_A, spec: specOf("a-keep3") }, specOf("a-keep3-keep3")],
  ["a return to the applied ID", HELD_B, specOf("a")],
  ["a cleared upgrade", HELD_B, specOf("b"), cleared(HELD_B)],
])("%s passes untouched", (_, old, spec, permit) => {
  const stored = write(old, spec, permit);
  expect([stored.spec, stored.metadata.annotations ?? {}]).toEqual([spec, {}]);
});

const GIVEN_B = write(HELD_B, specOf("b"), cleared(HELD_B));
const NEW_RESOURCES = write(AT_A, { ...specOf("a"), downstreamResourcesGeneration: 1 });

test.each([
  ["another target than was cleared", HELD_B, specOf("c"), cleared(HELD_B)],
  ["other values than were planned", HELD_B, { ...specOf("b"), valuesHash: "other" }, cleared(HELD_B)],
  ["a clearance of another deployment", HELD_B, specOf("b"), { ...cleared(HELD_B), uid: "other" }],
  ["a clearance from an earlier revision", HELD_B, specOf("b"), cleared(HELD_B), "shop/shop:2"],
  ["a clearance that has served", write(GIVEN_B, specOf("c")), specOf("b"), cleared(HELD_B)],
  ["a return to the applied ID after another was let through", GIVEN_B, specOf("a")],
  ["the same return, asked again", write(GIVEN_B, specOf("a")), specOf("a")],
  ["a keep of another version", AT_A, specOf("b-keep3")],
  ["a keep of a held upgrade", HELD_B, specOf("a-keep3")],
  ["new downstreamResources", NEW_RESOURCES, { ...specOf("a"), downstreamResourcesGeneration: 1 }],
  ["a stale write from before those", NEW_RESOURCES, specOf("a")],
])("%s is held", (_, ...given) => {
  expect(write(...given).spec).toMatchObject({ deploymentID: "", paused: true, options: given[0].spec.options });
});

test("in any order of writes, the agent gets only what was cleared for it or what it has", () => {
  const step = fc.record({ id: fc.constantFrom("a", "b", "c", ""), clear: fc.boolean(), apply: fc.boolean() });
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    let [stored, given, permit, unused] = [AT_A, "a", undefined, undefined];
    for (const { id, clear, apply } of steps) {
      stored = write(stored, specOf(id), permit);
      const { deploymentID, paused, options } = stored.spec;
      if (deploymentID) {
        expect([given, unused]).toContain(deploymentID);
        [given, unused] = [deploymentID, undefined];
      } else expect(paused).toBe(true);
      expect(options).toEqual(optionsOf(given));
      if (apply) stored = { ...stored, status: { appliedDeploymentID: given } };
      if (clear && heldUpgrade(stored)) [permit, unused] = [cleared(stored), id];
    }
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});

describe("the hold that follows a deployment", () => {
  const hold = { status: { phase: "Held", heldAt: "2030-01-01T00:00:00.500Z", upgrade: awaitedUpgrade(HELD_B) } };

  test.each([
    ["waits while the same version does", HELD_B, "waiting"],
    ["has gone through once the agent is given it", GIVEN_B, "through"],
    ["is withdrawn by a revert", write(HELD_B, specOf("a")), "withdrawn"],
    ["is withdrawn by another target", write(HELD_B, specOf("c")), "withdrawn"],
    ["has gone through, although the next is held already", write(GIVEN_B, specOf("c")), "through"],
    ["has gone through when the gate was lifted", { ...HELD_B, spec: specOf("c") }, "through"],
  ])("%s", (_, deployment, expected) => {
    expect(stateOfUpgrade(hold, deployment).is).toBe(expected);
  });

  test("is withdrawn when it was a return to what the agent was given, and another follows", () => {
    const returned = write(write(GIVEN_B, specOf("c")), specOf("b"));
    const own = { status: { phase: "Held", upgrade: awaitedUpgrade(returned) } };
    expect(own.status.upgrade).toMatchObject({ from: "b", target: "b" });
    expect(stateOfUpgrade(own, write(returned, specOf("d"))).is).toBe("withdrawn");
  });

  const failing = (type, message, lastUpdateTime = "2030-01-01T00:00:00Z") => ({
    conditions: [{ type, status: "False", message, lastUpdateTime }],
  });

  test.each([
    ["nothing yet", {}, { is: "waiting" }],
    ["a release", { appliedDeploymentID: "b", release: "shop/shop:2" }, { is: "done" }],
    ["no release", { appliedDeploymentID: "b", ...failing("Installed", "bad") }, { is: "failed", error: "bad" }],
    ["an error", failing("Deployed", "bad"), { is: "failed", error: "bad" }],
    ["the error of the version before", failing("Deployed", "bad", "2029-12-31T23:59:00Z"), { is: "waiting" }],
    ["a dependency", failing("Deployed", "dependent bundle(s) are not ready: [db]"), { is: "waiting" }],
  ])("ends by the agent's report of %s", (_, status, expected) => {
    expect(reportOn(hold.status, { ...GIVEN_B, status: { ...GIVEN_B.status, ...status } })).toMatchObject(expected);
  });

  test("quotes no error once the values that it may hold are gone", () => {
    const next = write(GIVEN_B, specOf("c"));
    const report = reportOn(hold.status, { ...next, status: { ...next.status, ...failing("Deployed", "bad") } });
    expect([report.is, report.error]).toEqual(["failed", undefined]);
  });

  test("does not take an error from before its clearance for its own", () => {
    const status = { ...hold.status, clearance: { at: "2030-01-01T00:05:00Z" } };
    expect(reportOn(status, { ...GIVEN_B, status: failing("Deployed", "bad") }).is).toBe("waiting");
  });

  test("claims no outcome for a version that another has followed unreported", () => {
    expect(reportOn(hold.status, write(GIVEN_B, specOf("c"))).is).toBe("unseen");
  });

  test("is not needed for a revert that a paused cluster has only staged", () => {
    expect(awaitedUpgrade(write(HELD_B, { ...specOf("a"), deploymentID: "" }))).toBeUndefined();
  });
});
