import { expect, test } from "vitest";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { SECRETS } from "@/lib/kube/resources";
import { outcomesIn, whyNot } from "./support/admin";
import { FAILING_DELETE_HOOK } from "./support/charts";
import { runOnCluster } from "./support/shell";
import { useStage } from "./support/stage";
import { greeting, worldOf } from "./support/world";

const stage = useStage([{ name: "prod-1", labels: {}, route: "secret" }], { gated: false, upgrades: false });
const world = worldOf(stage);

test("with no gate, an orphan is seen, and the admin's own run of the rescue command saves it", async () => {
  const repo = world.repo("orphan");
  await repo.push({ saved: {}, lost: {}, rest: {} });
  const [{ claim }] = await Promise.all(["orphan-saved", "orphan-lost"].map((name) => world.deployed("prod-1", name)));
  await stage.sandbox.fleet.stopAgent("prod-1");
  await repo.push({ rest: {} });
  await expect.poll(() => world.deployment("prod-1", "orphan-saved")).toBeUndefined();

  const items = await stage.admin.seeing("orphan-saved", {
    state: "not-held",
    risk: "data-loss",
    plans: [{ cause: { code: "deployment-gone" } }],
  });
  expect(items[0].actions).toEqual([
    { verdict: "rescue", unavailable: expect.stringContaining("Holdfast only reads") },
  ]);
  await expect(async () => stage.admin.decide("rescue", items)).rejects.toThrow("Holdfast only reads");
  await runOnCluster(stage.sandbox, "prod-1", items[0].rescue.command);
  await stage.admin.seeingNo("orphan-saved");

  await stage.sandbox.fleet.startAgent("prod-1");
  await world.uninstalled("prod-1", "orphan-lost");
  await expect.poll(() => world.state("prod-1", "orphan-saved")).toEqual({ claim });
});

test("a renamed release gets past a gate for deletions alone, is shown as not held, and a rescue saves its claim", async () => {
  await stage.installGate();
  const repo = world.repo("rename");
  await repo.push({ a: {} });
  const { claim } = await world.deployed("prod-1", "rename-a");
  await stage.sandbox.fleet.stopAgent("prod-1");
  await repo.push({ a: { namespace: "elsewhere" } });

  const deletion = { cause: expect.stringContaining("now names the release elsewhere/rename-a") };
  const items = await stage.admin.seeing("rename-a", {
    state: "not-held",
    deletion,
    actions: [{ verdict: "rescue", unavailable: undefined }],
  });
  await stage.admin.decide("rescue", items);
  await stage.sandbox.fleet.startAgent("prod-1");
  await world.deployed("prod-1", "rename-a", "elsewhere");
  await world.afterCollection("prod-1");
  expect(await world.claim("prod-1", "rename-a")).toBe(claim);
  expect(stage.admin.history("rename-a")).toEqual(["rescued"]);
});

test("a release stuck in uninstalling is shown, and a rescue stops the next deploy from finishing the uninstall", async () => {
  const repo = world.repo("stuck");
  const hooked = { templates: { "hook.yaml": FAILING_DELETE_HOOK }, fleet: { keepResources: true } };
  await repo.push({ a: hooked });
  const { claim } = await world.deployed("prod-1", "stuck-a");
  await expect(
    stage.sandbox.cluster("prod-1").helm(["uninstall", "stuck-a", "--namespace", "stuck-a"]),
  ).rejects.toThrow();

  const items = await stage.admin.seeing("stuck-a", {
    state: "not-held",
    risk: "data-loss",
    plans: [{ cause: { code: "stuck-uninstalling" } }],
  });
  expect(outcomesIn(items[0])).toContain("unknown Job farewell");
  await stage.admin.decide("rescue", items);
  await stage.admin.seeing("stuck-a", { state: "harmless" });

  await repo.push({ a: { ...hooked, ...greeting("next") } });
  await expect
    .poll(async () => JSON.stringify((await world.deployment("prod-1", "stuck-a")).status.conditions))
    .toContain("holdfast-rescue");
  expect(await world.claim("prod-1", "stuck-a")).toBe(claim);
});

test("a corrupt release record is never taken for nothing to lose", async () => {
  const repo = world.repo("corrupt");
  await repo.push({ a: {}, rest: {} });
  const { claim, deployment } = await world.deployed("prod-1", "corrupt-a");
  const record = { namespace: "corrupt-a", name: (await world.release("prod-1", "corrupt-a")).secretName };
  await stage.sandbox.fleet.stopAgent("prod-1");
  await stage.sandbox.cluster("prod-1").client.patch(SECRETS, record, { stringData: { release: "not a release" } });
  await repo.push({ rest: {} });

  const unknowns = [expect.stringContaining(`${record.name} is corrupt`)];
  const [item] = await stage.admin.seeing("corrupt-a", { state: "held", risk: "data-loss", plans: [{ unknowns }] });
  expect(whyNot(item, "keep")).toContain("no readable record");
  expect((await stage.admin.dashboard.status()).unread).toEqual([
    { cluster: "fleet-default/prod-1", reason: unknowns[0] },
  ]);
  expect(await world.state("prod-1", "corrupt-a")).toEqual({ claim, deployment });
});

test("the store follows both clusters through restarts of their API servers", async () => {
  const { dashboard } = stage.admin;
  const states = new Set();
  const unsubscribe = dashboard.subscribe(() => dashboard.status().then(({ sync }) => states.add(sync.state)));
  await Promise.all([stage.sandbox.management.restartApiServer(), stage.sandbox.cluster("prod-1").restartApiServer()]);
  await expect.poll(async () => (await dashboard.status()).sync.state).toBe("live");
  unsubscribe();
  expect(states).toContain("stale");

  const { metadata } = await world.deployment("prod-1", "corrupt-rest");
  await expect(stage.client.delete(BUNDLE_DEPLOYMENTS, metadata)).rejects.toThrow("Holdfast is holding");
  await expect.poll(() => stage.admin.history("corrupt-rest")).toContain("held");
  await stage.sandbox
    .cluster("prod-1")
    .client.delete(SECRETS, { namespace: "corrupt-a", name: "sh.helm.release.v1.corrupt-a.v1" });
  await expect.poll(async () => (await dashboard.status()).unread).toEqual([]);
});
