import { describe, expect, test } from "vitest";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { ignoring, KubeError } from "@/lib/kube/errors";
import { clearAndDelete, lapse } from "./clear";
import { clearUnlessOverruled, reopenToDecisions } from "./clearance";
import { gateWith } from "./gate.fixture";
import { isLive } from "./holds";

const STANDING = { metadata: { uid: "1" } };
const TERMINATING = { metadata: { uid: "1", deletionTimestamp: "2030-01-01T00:00:00Z" } };

describe.each([409, 500])("when the gate's DELETE is answered with %i", (code) => {
  async function statusWith(live) {
    const client = { find: async () => live, delete: () => Promise.reject(new KubeError(code, "It failed")) };
    const gate = gateWith({ phase: "Keeping", keep: { decision: 1 } }, { client });
    const assessed = { scope: { objects: [], deployments: [] }, plans: [] };
    await clearAndDelete(gate.context, gate.hold, assessed, { kind: "keep", decision: 1 }).catch(ignoring(code));
    return gate.hold.status;
  }

  test("a clearance that another's DELETE has used stays, so that the hold ends as it was decided", async () => {
    expect(await statusWith(TERMINATING)).toMatchObject({ phase: "Clearing", clearance: { kind: "keep" } });
  });

  test("an unused one is taken back", async () => {
    expect(await statusWith(STANDING)).toMatchObject({ phase: "Keeping", clearance: undefined });
  });
});

const UPGRADE = { entry: "e", from: "v1", target: "v2" };
const heldAt = (stagedDeploymentID) => ({
  metadata: { uid: "1", annotations: { [HELD_UPGRADE.entry]: "e", [HELD_UPGRADE.from]: "v1" } },
  spec: { stagedDeploymentID },
});

describe.each([
  ["a lapse", (context, hold) => lapse(context, hold, 1, "It lapsed.")],
  ["reopening", (context, hold) => reopenToDecisions(context, hold, [{ cluster: "prod-1" }])],
])("%s", (_, takeBack) => {
  async function outcomeWith(live, upgrade) {
    let passes = [{ metadata: { name: "pass" } }];
    const guard = { list: async () => passes, delete: async () => (passes = []) };
    const gate = gateWith(
      { phase: "Clearing", clearance: { kind: "approval" }, plans: { clusters: ["prod-1"] }, upgrade },
      { client: { find: async () => live }, source: { clientOf: () => guard } },
    );
    await takeBack(gate.context, gate.hold);
    return { clearance: gate.hold.status.clearance?.kind, passes: passes.length };
  }

  test.each([
    ["an object that is going", TERMINATING],
    ["an object that is gone", undefined],
    ["an object that was made again", { metadata: { uid: "2" } }],
    ["an upgrade that went through", { ...STANDING, spec: { deploymentID: "v2", stagedDeploymentID: "v2" } }, UPGRADE],
  ])("leaves the clearance and the guard's pass of %s", async (_, live, upgrade) => {
    expect(await outcomeWith(live, upgrade)).toEqual({ clearance: "approval", passes: 1 });
  });

  test.each([
    ["an object that stands", STANDING],
    ["an upgrade that waits", heldAt("v2"), UPGRADE],
    ["an upgrade that was replaced", heldAt("v3"), UPGRADE],
  ])("takes back those of %s", async (_, live, upgrade) => {
    expect(await outcomeWith(live, upgrade)).toEqual({ clearance: undefined, passes: 0 });
  });
});

test("a lapse ends the clearance before it waits for a cluster", async () => {
  let wasLive;
  const guard = {
    async list() {
      wasLive = isLive(gate.hold.status.clearance, Date.now());
    },
  };
  const gate = gateWith(
    { phase: "Clearing", clearance: { kind: "approval", until: "2999-01-01" }, plans: { clusters: ["prod-1"] } },
    { client: { find: async () => STANDING }, source: { clientOf: () => guard } },
  );
  await lapse(gate.context, gate.hold, 1, "It lapsed.");
  expect(wasLive).toBe(false);
});

test("a clearance that is used just as it is ended stays", async () => {
  const states = [STANDING, TERMINATING];
  const client = { find: async () => states.shift() };
  const clearance = { kind: "approval", until: "2999-01-01" };
  const gate = gateWith({ phase: "Clearing", clearance }, { client });
  await lapse(gate.context, gate.hold, 1, "It lapsed.");
  expect(gate.hold.status).toMatchObject({ phase: "Clearing", clearance });
});

test("a clearance ends although its object cannot be read", async () => {
  const client = { find: () => Promise.reject(new KubeError(429, "Too many requests")) };
  const gate = gateWith({ phase: "Clearing", clearance: { kind: "approval", until: "2999-01-01" } }, { client });
  await lapse(gate.context, gate.hold, 1, "It lapsed.").catch(ignoring(429));
  expect(isLive(gate.hold.status.clearance, Date.now())).toBe(false);
});

test("a clearance that is used stays, although the answer to its write was lost", async () => {
  const gate = gateWith({ phase: "Held" }, { client: { find: async () => TERMINATING, list: async () => [] } });
  const { holds } = gate.context;
  gate.context.holds = {
    async change(seen, edit) {
      const changed = await holds.change(seen, edit);
      if (changed.status.clearance) throw new KubeError(0, "The connection was reset");
      return changed;
    },
  };
  await clearUnlessOverruled(gate.context, gate.hold, [], { kind: "approval" }).catch(ignoring(0));
  expect(gate.hold.status).toMatchObject({ phase: "Clearing", clearance: { kind: "approval" } });
});
