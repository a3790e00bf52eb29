import { expect, test } from "vitest";
import { newUpgradeHold } from "@/lib/admission/gate/refusals";
import { Fleet } from "@/lib/fleet/fleet";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { recordsOf } from "@/lib/holds/lookups";
import { awaitedUpgrade } from "@/lib/holds/upgrades";
import { stagedIn } from "./staged";
import { bundle, cluster, deployment, holdOn } from "./world.fixture";

const NEW = { stagedDeploymentID: "s-new:2" };

function staged(options, { name = "app", on = cluster("prod-1"), isHeld, isGated = true } = {}) {
  const one = deployment(name, options);
  const records = recordsOf([], [], isHeld ? [holdOn(one)] : []);
  return stagedIn(new Fleet([on, bundle(name), one]), records, isGated).map(({ waiting }) => waiting ?? "held");
}

test.each([
  ["a paused bundle", { spec: { ...NEW, paused: true } }, {}, /bundle is paused/],
  ["a paused cluster", { spec: NEW }, { on: cluster("prod-1", undefined, { paused: true }) }, /cluster is paused/],
  ["a rollout", { spec: NEW }, {}, /its turn/],
  [
    "a slow agent",
    { spec: { ...NEW, deploymentID: "s-new:2" }, status: { appliedDeploymentID: "old" } },
    {},
    /any moment/,
  ],
  [
    "new downstream resources",
    { spec: { stagedDeploymentID: "s-app:1", downstreamResourcesGeneration: 1 } },
    {},
    /any moment/,
  ],
  ["the gate", { spec: NEW }, { isHeld: true }, /^held$/],
  ["a hold that outlived the gate", { spec: NEW }, { isHeld: true, isGated: false }, /its turn/],
  ["a bundle from git that is named like an agent", { spec: NEW }, { name: "fleet-agent-tools" }, /its turn/],
])("an upgrade waits behind %s", (_, options, world, waiting) => {
  expect(staged(options, world)).toEqual([expect.stringMatching(waiting)]);
});

test.each([
  ["it is applied", { spec: { stagedDeploymentID: "s-app:1" } }, {}],
  ["it is being kept", { spec: { stagedDeploymentID: "s-app:1", deploymentID: "s-app:1-keep3" } }, {}],
  ["it is about to be deleted", { spec: NEW }, { on: cluster("prod-1", {}) }],
])("nothing is staged when %s", (_, options, world) => expect(staged(options, world)).toEqual([]));

test.each([
  ["the same version", "1", "s-new:2", undefined],
  ["another version", "1", "s-new:3", expect.stringContaining("has not stored its hold yet")],
  [
    "the same version, held anew after a revert",
    "3",
    "s-new:2",
    expect.stringContaining("has not stored its hold yet"),
  ],
])("a hold can be decided only while it is about what waits: %s", (_, entry, staged, waiting) => {
  const heldAt = (entry, stagedDeploymentID) =>
    deployment("app", {
      spec: { deploymentID: "", stagedDeploymentID },
      metadata: { annotations: { [HELD_UPGRADE.entry]: entry, [HELD_UPGRADE.from]: "s-app:1" } },
    });
  const first = heldAt("1", "s-new:2");
  const records = recordsOf(
    [],
    [],
    [{ ...newUpgradeHold(first), status: { phase: "Held", upgrade: awaitedUpgrade(first) } }],
  );
  const [found] = stagedIn(new Fleet([cluster("prod-1"), bundle("app"), heldAt(entry, staged)]), records, true);
  expect([found.waiting, Boolean(found.hold)]).toEqual([waiting, !waiting]);
});
