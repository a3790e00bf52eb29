import { describe, expect, test } from "vitest";
import { BUNDLE_DELETIONS } from "@/lib/fleet/bundle-deletions";
import { BUNDLE_DEPLOYMENTS, BUNDLES, GIT_REPOS } from "@/lib/fleet/types";
import { SECRETS } from "@/lib/kube/resources";
import { eventually, outcomesIn } from "./support/admin";
import { useStage } from "./support/stage";
import { greeting, WORKSPACE, worldOf } from "./support/world";

const stage = useStage([{ name: "prod-1", labels: { env: "prod" }, route: "secret" }], { gated: false });
const world = worldOf(stage);

test("with no gate, removing a path uninstalls its release and its claim", async () => {
  const repo = world.repo("open");
  await repo.push({ a: {}, rest: {} });
  await world.deployed("prod-1", "open-a");
  expect((await stage.admin.dashboard.status()).gate.state).toBe("absent");

  await repo.push({ rest: {} });
  await world.uninstalled("prod-1", "open-a");
  await stage.installGate();
  await expect.poll(async () => (await stage.admin.dashboard.status()).gate.state).toBe("up");
});

describe("three bundles are pruned and a fourth is changed", () => {
  const repo = world.repo("infra");
  const names = ["infra-a", "infra-b", "infra-c"];
  const states = () => Promise.all(names.map((name) => world.state("prod-1", name)));
  let before;

  test("the three are held as one cause, and the change arrives", async () => {
    await repo.push({ a: {}, b: {}, c: {}, d: {} });
    before = await Promise.all(names.map((name) => world.deployed("prod-1", name)));
    await repo.push({ d: greeting("changed") });

    const [item] = await stage.admin.seeing("infra-a", { state: "held", risk: "data-loss", confirmNames: ["infra-a"] });
    expect(outcomesIn(item)).toEqual([
      "destroyed PersistentVolume",
      "destroyed PersistentVolumeClaim data",
      "deleted ConfigMap settings",
      "deleted Deployment app",
    ]);
    expect(item.requestedBy).toBe("system:serviceaccount:cattle-fleet-system:fleet-controller");
    await stage.admin.seeing("infra-a", {
      deletion: {
        headline: "This change will delete infra-a, infra-b and infra-c",
        releases: names,
        cause: expect.stringContaining("pruned by the git job"),
      },
    });
    await expect.poll(() => world.greeting("prod-1", "infra-d")).toBe("changed");
  });

  test("their deployments are paused and keep their values, and their Bundles are let go", async () => {
    for (const name of names) {
      await expect.poll(() => world.bundle(name)).toBeUndefined();
      const { metadata, spec } = await world.deployment("prod-1", name);
      expect(spec.paused).toBe(true);
      expect(await stage.client.find(SECRETS, metadata)).toBeDefined();
    }
  });

  test("they outlast restarts of the controller, the agent and the gate", async () => {
    await stage.stopGate();
    await stage.sandbox.fleet.stopAgent("prod-1");
    await Promise.all([
      stage.sandbox.fleet.restartController(),
      stage.sandbox.fleet.startAgent("prod-1"),
      stage.startGate(),
    ]);
    await world.afterCollection("prod-1");
    expect(await states()).toEqual(before);
  });

  test("a blocked one stays, and a revert has Fleet adopt the same deployment with no new revision", async () => {
    await stage.admin.decide("block", await stage.admin.seeing("infra-a", { state: "held" }));
    await stage.admin.seeing("infra-a", {
      state: "blocked",
      decision: { by: "admin", reason: "A test chose to block" },
    });

    await repo.push({ a: {}, d: greeting("changed") });
    await stage.admin.seeingNo("infra-a");
    await expect.poll(async () => Boolean((await world.deployment("prod-1", "infra-a")).spec.paused)).toBe(false);
    await world.afterCollection("prod-1");
    expect(await world.state("prod-1", "infra-a")).toEqual(before[0]);
    expect(stage.admin.history("infra-a")).toEqual(["held", "blocked", "withdrawn"]);

    await repo.push({ a: greeting("later"), d: greeting("changed") });
    await expect.poll(() => world.greeting("prod-1", "infra-a")).toBe("later");
  });

  test("an approved one is uninstalled, but only with its name typed and a reason given", async () => {
    const items = await stage.admin.seeing("infra-b", { state: "held" });
    await expect(stage.admin.decide("approve", items, { confirm: ["infra-c"] })).rejects.toThrow(
      "type the name infra-b",
    );
    await expect(stage.admin.decide("approve", items, { reason: "  " })).rejects.toThrow("needs a reason");

    await stage.admin.decide("approve", items);
    await world.uninstalled("prod-1", "infra-b");
    await expect.poll(() => stage.admin.history("infra-b")).toEqual(["held", "approved", "deleted"]);
    expect(await world.state("prod-1", "infra-c")).toEqual(before[2]);
  });

  test("a kept one loses its deployment and its record, and keeps its objects", async () => {
    await stage.admin.decide("keep", await stage.admin.seeing("infra-c", { state: "held" }));
    await expect.poll(() => world.state("prod-1", "infra-c")).toEqual({ claim: before[2].claim });
    await world.afterCollection("prod-1");
    expect(await world.claim("prod-1", "infra-c")).toBe(before[2].claim);
    expect(await world.greeting("prod-1", "infra-c")).toBe("hello");
    expect(stage.admin.history("infra-c")).toEqual(["held", "keep", "kept"]);
  });
});

test("an uninstall that deletes nothing passes by itself, and is recorded", async () => {
  const repo = world.repo("calm");
  await repo.push({ a: { fleet: { keepResources: true } }, rest: {} });
  const { claim } = await world.deployed("prod-1", "calm-a");
  await repo.push({ rest: {} });

  await expect.poll(() => stage.admin.history("calm-a")).toEqual(["held", "passed"]);
  await expect.poll(() => world.state("prod-1", "calm-a")).toEqual({ claim });
});

test("a path moves with the same release name: the new bundle takes over, and the old deployment passes", async () => {
  const repo = world.repo("move");
  const pinned = { namespace: "moved", helm: { releaseName: "moved" } };
  await repo.push({ old: pinned });
  const { claim } = await world.deployed("prod-1", "move-old", "moved");
  await repo.push({ new: pinned });

  await expect.poll(() => world.deployment("prod-1", "move-old")).toBeUndefined();
  await world.afterCollection("prod-1");
  expect((await world.release("prod-1", "moved")).annotations["fleet.cattle.io/bundle-id"]).toBe("move-new");
  expect(await world.claim("prod-1", "moved")).toBe(claim);
});

test("a deployment whose last change is not reported as applied never passes by itself", async () => {
  const repo = world.repo("flight");
  await repo.push({ a: { fleet: { keepResources: true } }, rest: {} });
  const before = await world.deployed("prod-1", "flight-a");
  await stage.sandbox.fleet.stopAgent("prod-1");
  await repo.push({ a: {}, rest: {} });
  await expect
    .poll(async () => Boolean((await world.deployment("prod-1", "flight-a")).spec.options.keepResources))
    .toBe(false);
  await repo.push({ rest: {} });

  await stage.admin.seeing("flight-a", { state: "held", risk: "unknown" });
  await stage.sandbox.fleet.startAgent("prod-1");
  await world.afterCollection("prod-1");
  expect(await world.state("prod-1", "flight-a")).toEqual(before);
});

test("an approval whose DELETE is refused says why, and can still be blocked", async () => {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const resourceRules = [
    {
      apiGroups: ["fleet.cattle.io"],
      apiVersions: ["*"],
      operations: ["DELETE"],
      resources: ["bundledeployments"],
      resourceNames: ["denied-a"],
    },
  ];
  const policy = [
    {
      kind: "ValidatingAdmissionPolicy",
      spec: {
        matchConstraints: { resourceRules },
        validations: [{ expression: "false", message: "frozen for the holidays" }],
      },
    },
    { kind: "ValidatingAdmissionPolicyBinding", spec: { policyName: "freeze", validationActions: ["Deny"] } },
  ].map((object) => ({ apiVersion, metadata: { name: "freeze" }, ...object }));
  const repo = world.repo("denied");
  await repo.push({ a: {}, rest: {} });
  await world.deployed("prod-1", "denied-a");
  await repo.push({ rest: {} });
  const items = await stage.admin.seeing("denied-a", { state: "held" });
  await stage.sandbox.management.kubectl(
    ["apply", "--filename=-"],
    JSON.stringify({ apiVersion: "v1", kind: "List", items: policy }),
  );
  const { metadata } = await world.deployment("prod-1", "denied-a");
  await eventually(() =>
    expect(stage.client.delete(BUNDLE_DEPLOYMENTS, metadata, { dryRun: ["All"] })).rejects.toThrow("frozen"),
  );

  await stage.admin.decide("approve", items);
  await stage.admin.seeing("denied-a", {
    state: "approved",
    message: expect.stringMatching(/delete bundledeployments.*frozen for the holidays/),
  });
  await eventually(async () => stage.admin.decide("block", await stage.admin.items("denied-a")));
  await stage.admin.seeing("denied-a", { state: "blocked" });
});

test("while the gate is down a prune loses nothing, and it is held once the gate returns", async () => {
  const repo = world.repo("down");
  await repo.push({ a: {}, rest: {} });
  const before = await world.deployed("prod-1", "down-a");
  await stage.stopGate();
  await repo.push({ rest: {} });

  await stage.admin.seeing("down-a", { state: "not-held" });
  await expect.poll(async () => (await stage.admin.dashboard.status()).gate.state).toBe("down");
  await world.afterCollection("prod-1");
  expect(await world.state("prod-1", "down-a")).toEqual(before);

  await stage.startGate();
  await stage.admin.seeing("down-a", { state: "held" });
  expect(await stage.client.find(SECRETS, (await world.deployment("prod-1", "down-a")).metadata)).toBeDefined();
});

test("a GitRepo is deleted: it goes, its releases stay, and new Bundles adopt them", async () => {
  const repo = world.repo("gone");
  const address = { namespace: WORKSPACE, name: "gone" };
  await repo.push({ a: {} });
  const before = await world.deployed("prod-1", "gone-a");
  await eventually(async () =>
    expect((await stage.client.get(GIT_REPOS, address)).metadata.finalizers).toHaveLength(1),
  );
  await stage.client.delete(GIT_REPOS, address);

  await stage.admin.seeing("gone-a", { state: "held", deletion: { cause: "GitRepo fleet-default/gone was deleted" } });
  await expect.poll(() => stage.client.find(GIT_REPOS, address)).toBeUndefined();
  await repo.push({ a: {} });
  await stage.admin.seeingNo("gone-a");
  await world.afterCollection("prod-1");
  expect(await world.state("prod-1", "gone-a")).toEqual(before);
});

test("a Bundle that is deleted by hand names who asked, until it is back", async () => {
  const repo = world.repo("hand");
  await repo.push({ a: {} });
  await world.deployed("prod-1", "hand-a");
  const recorded = async () => (await stage.client.list(BUNDLE_DELETIONS)).map(({ spec }) => spec.bundle);
  await stage.client.delete(BUNDLES, { namespace: WORKSPACE, name: "hand-a" });
  await stage.admin.seeing("hand-a", { state: "held", deletion: { cause: "Bundle hand-a was deleted by admin" } });
  expect(await recorded()).toContain("fleet-default/hand-a");

  await expect.poll(() => world.bundle("hand-a")).toBeUndefined();
  await repo.push({ a: {} });
  await stage.admin.seeingNo("hand-a");
});

test("the incident: after an upgrade, each path prunes the others at the same commit", async () => {
  const repo = world.repo("rancher");
  const bundles = { storage: {}, metrics: {}, queue: {}, search: {}, last: {} };
  const names = Object.keys(bundles).map((path) => `rancher-${path}`);
  await repo.push(bundles);
  const before = await Promise.all(names.map((name) => world.deployed("prod-1", name)));
  await stage.sandbox.fleet.setVersion("v0.16.2");
  await stage.sandbox.fleet.pushPruningPerPath(repo.at(bundles));

  const deletion = {
    headline: "This upgrade will delete rancher-metrics, rancher-queue and 2 more releases",
    cause: expect.stringContaining("pruned by the git job, with no new commit"),
  };
  for (const name of names.slice(0, -1)) await stage.admin.seeing(name, { state: "held", deletion });
  await stage.admin.seeingNo("rancher-last");

  for (const name of names.slice(0, -1)) await expect.poll(() => world.bundle(name)).toBeUndefined();
  await repo.push(bundles);
  for (const name of names) await stage.admin.seeingNo(name);
  await world.afterCollection("prod-1");
  expect(await Promise.all(names.map((name) => world.state("prod-1", name)))).toEqual(before);
});
