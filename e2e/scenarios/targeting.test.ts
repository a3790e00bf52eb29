import { describe, expect, test } from "vitest";
import { BUNDLE_DEPLOYMENTS, CLUSTER_GROUPS, CLUSTERS } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { CONFIG_MAPS, DEPLOYMENTS, SECRETS } from "@/lib/kube/resources";
import { outcomesIn } from "./support/admin";
import { useStage } from "./support/stage";
import { greeting, WORKSPACE, worldOf } from "./support/world";

const stage = useStage(
  [
    { name: "prod-1", labels: { env: "prod" }, route: "secret" },
    { name: "edge-1", labels: { env: "prod" }, route: "none" },
  ],
  { upgrades: false },
);
const world = worldOf(stage);
const BOTH = ["prod-1", "edge-1"];
const selecting = (matchLabels) => ({ targets: [{ clusterSelector: { matchLabels } }] });
const on = (cluster, items) => items.filter((item) => item.cluster === `${WORKSPACE}/${cluster}`);

/** Deploys `<name>-a` by a label of its own, and takes that label away. */
async function held(name, clusters, options = {}) {
  await Promise.all(clusters.map((cluster) => world.label(cluster, { [name]: "on" })));
  await world.repo(name, selecting({ [name]: "on" })).push({ a: options });
  const before = await Promise.all(clusters.map((cluster) => world.deployed(cluster, `${name}-a`)));
  await Promise.all(clusters.map((cluster) => world.label(cluster, { [name]: null })));
  return { before, items: await stage.admin.seeing(`${name}-a`, { state: "held" }, clusters.length) };
}

test("a cluster loses its label, regains it, and loses it again", async () => {
  const { before, items } = await held("flap", ["prod-1"]);
  expect(items[0].deletion).toMatchObject({
    cause: "Cluster prod-1 lost the label flap=on",
    remedy: expect.stringContaining("set flap=on"),
  });

  await world.label("prod-1", { flap: "on" });
  await stage.admin.seeingNo("flap-a");
  await expect.poll(async () => Boolean((await world.deployment("prod-1", "flap-a")).spec.paused)).toBe(false);
  await world.afterCollection("prod-1");
  expect(await world.state("prod-1", "flap-a")).toEqual(before[0]);

  await world.label("prod-1", { flap: null });
  await stage.admin.seeing("flap-a", { state: "held", earlierHolds: 1 });
  await expect(stage.admin.decide("approve", items)).rejects.toThrow("has changed since it was shown");
});

describe("one cause on a readable and an unreachable cluster", () => {
  let before;
  let items;

  test("is one deletion, and says what is unknown where there is no route", async () => {
    ({ before, items } = await held("both", BOTH));
    expect(new Set(items.map(({ deletion }) => deletion.id)).size).toBe(1);
    const [edge] = on("edge-1", items);
    expect(outcomesIn(edge)).toEqual([
      "destroyed PersistentVolumeClaim data",
      "deleted ConfigMap settings",
      "deleted Deployment app",
    ]);
    expect(edge.plans[0].unknowns).toEqual([expect.stringContaining("no route to fleet-default/edge-1")]);
    expect(edge.deletion.incomplete).toBe(true);
  });

  test("can be approved for one cluster only", async () => {
    await stage.admin.decide("approve", on("prod-1", items));
    await world.uninstalled("prod-1", "both-a");
    await world.afterCollection("edge-1");
    expect(await world.state("edge-1", "both-a")).toEqual(before[1]);
  });

  test("can be approved from a dashboard that has a route which the gate lacks", async () => {
    const mapped = await stage.openDashboard("admin", { clusterContexts: ["fleet-default/edge-1=edge-1"] });
    const [item] = await mapped.seeing("both-a", { state: "held", plans: [{ basis: "cluster", unknowns: [] }] });
    expect(outcomesIn(item)).toContain("destroyed PersistentVolume");
    await mapped.decide("approve", [item]);
    await world.uninstalled("edge-1", "both-a");
  });
});

test("a gate whose route is broken follows a dashboard whose route works", async () => {
  const route = (kubeConfigSecret) =>
    stage.client.patch(CLUSTERS, { namespace: WORKSPACE, name: "edge-1" }, { spec: { kubeConfigSecret } });
  await route("missing");
  const { items } = await held("broken", ["edge-1"]);
  expect(items[0].plans[0].unknowns).toEqual([
    expect.stringContaining("The Secret fleet-default/missing gives no route"),
  ]);

  const mapped = await stage.openDashboard("admin", { clusterContexts: ["fleet-default/edge-1=edge-1"] });
  await mapped.decide("approve", await mapped.seeing("broken-a", { state: "held", plans: [{ basis: "cluster" }] }));
  await world.uninstalled("edge-1", "broken-a");
  await route(null);
});

test("a dashboard with no route shows the plan of a gate that has one", async () => {
  await stage.stopGate();
  await stage.startGate({ clusterContexts: ["fleet-default/edge-1=edge-1"] });
  await held("lent", ["edge-1"]);
  await stage.admin.decide("approve", await stage.admin.seeing("lent-a", { plans: [{ basis: "cluster" }] }));
  await world.uninstalled("edge-1", "lent-a");
  await stage.stopGate();
  await stage.startGate();
});

describe("an approval covers only what was shown", () => {
  async function addDependant(name) {
    const { client } = stage.sandbox.cluster("prod-1");
    const { metadata } = await client.get(DEPLOYMENTS, { namespace: "grow-a", name: "app" });
    const ownerReferences = [{ apiVersion: "apps/v1", kind: "Deployment", name: "app", uid: metadata.uid }];
    await client.create(CONFIG_MAPS, {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { namespace: "grow-a", name, ownerReferences },
    });
  }
  let before;

  test("so one made on a plan that has grown is refused", async () => {
    const grown = await held("grow", ["prod-1"]);
    before = grown.before[0];
    await addDependant("first");
    await expect(stage.admin.decide("approve", grown.items)).rejects.toMatchObject({
      status: 409,
      message: expect.stringContaining("has changed"),
    });
  });

  test("and one lapses if the plan grows before the gate carries it out", async () => {
    await stage.stopGate();
    await stage.admin.decide("approve", await stage.admin.seeing("grow-a", { state: "held" }));
    await addDependant("second");
    await stage.startGate();

    await stage.admin.seeing("grow-a", {
      state: "held",
      message: "The approval lapsed: it now also affects ConfigMap grow-a/second.",
    });
    await world.afterCollection("prod-1");
    expect(await world.state("prod-1", "grow-a")).toEqual(before);
  });
});

test("of two admins deciding at once, one is stored and the other is told who was first", async () => {
  const { items } = await held("race", ["prod-1"]);
  const other = await stage.openDashboard("second-admin");
  await other.seeing("race-a", { state: "held" });
  const results = await Promise.allSettled([stage.admin.decide("block", items), other.decide("block", items)]);

  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const winner = results[0].status === "fulfilled" ? "admin" : "second-admin";
  expect(results.find(({ reason }) => reason).reason).toMatchObject({
    status: 409,
    message: expect.stringMatching(`^${winner} decided first, to block`),
  });
  await expect(other.decide("approve", items)).rejects.toThrow("decided first");
  await expect.poll(() => stage.admin.history("race-a")).toEqual(["held", "blocked"]);
});

test("a ClusterGroup's selector changes, and the cause names it", async () => {
  const group = (env) => ({
    apiVersion: CLUSTER_GROUPS.apiVersion,
    kind: "ClusterGroup",
    metadata: { namespace: WORKSPACE, name: "live" },
    spec: { selector: { matchLabels: { env } } },
  });
  await stage.client.apply(CLUSTER_GROUPS, group("prod"));
  await world.repo("group", { targets: [{ clusterGroup: "live" }] }).push({ a: {} });
  await Promise.all(BOTH.map((cluster) => world.deployed(cluster, "group-a")));
  await stage.client.apply(CLUSTER_GROUPS, group("production"));

  const deletion = { cause: "ClusterGroup live changed its selector from env=prod to env=production" };
  await stage.admin.seeing("group-a", { state: "held", deletion }, 2);
});

test("a label is lost while the gate is down: the values survive, and the hold is made on its return", async () => {
  await world.label("prod-1", { late: "on" });
  await world.repo("late", selecting({ late: "on" })).push({ a: {} });
  await world.deployed("prod-1", "late-a");
  await stage.stopGate();
  await world.label("prod-1", { late: null });
  await world.afterCollection("prod-1");
  await stage.startGate();

  const { metadata } = await world.deployment("prod-1", "late-a");
  await expect(stage.client.delete(SECRETS, metadata)).rejects.toThrow("keeps the Helm values");
  await stage.admin.seeing("late-a", { state: "held", deletion: { cause: "Cluster prod-1 lost the label late=on" } });
});

test("a deployment that is still targeted is held until Fleet writes it again", async () => {
  await world.repo("still").push({ a: {} });
  const before = await world.deployed("prod-1", "still-a");
  const { metadata } = await world.deployment("prod-1", "still-a");

  await expect(stage.client.delete(BUNDLE_DEPLOYMENTS, metadata, { dryRun: ["All"] })).rejects.toThrow("would hold");
  expect(stage.admin.history("still-a")).toEqual([]);
  await expect(stage.client.delete(BUNDLE_DEPLOYMENTS, metadata)).rejects.toThrow("Holdfast is holding");
  await expect.poll(() => stage.admin.history("still-a")).toEqual(["held", "withdrawn"]);
  await expect.poll(async () => Boolean((await world.deployment("prod-1", "still-a")).spec.paused)).toBe(false);
  expect(await world.state("prod-1", "still-a")).toEqual(before);
});

test("a gate for deletions alone lets upgrades pass untouched, also one that removes all values and so deletes their Secret", async () => {
  const repo = world.repo("bare");
  await repo.push({ a: greeting("one") });
  await world.deployed("prod-1", "bare-a");
  await repo.push({ a: greeting("two") });
  await expect.poll(() => world.greeting("prod-1", "bare-a")).toBe("two");

  await repo.push({ a: { helm: { values: undefined } } });
  const { metadata } = await world.deployment("prod-1", "bare-a");
  await expect.poll(() => stage.client.find(SECRETS, metadata)).toBeUndefined();
  // Such a Fleet asks to delete a deployment whenever its update meets a conflict, and that is rightly held.
  if (!isWithin(process.env.FLEET_VERSION, VERSIONS.deletingOnFailedUpdate))
    expect(stage.admin.history("bare-a")).toEqual([]);
  expect((await world.deployment("prod-1", "bare-a")).metadata.uid).toBe(metadata.uid);
});

test("a held deployment is paused, so it cannot redeploy its old chart over a successor", async () => {
  const repo = world.repo("heir", { targets: [{ clusterName: "edge-1" }] });
  const version = (text, claims) => ({
    namespace: "heir",
    helm: { releaseName: "heir", values: { greeting: text, claims } },
  });
  await repo.push({ old: version("old", ["data"]) });
  await world.deployed("edge-1", "heir-old", "heir");
  for (const text of ["first", "second", "third", "fourth"]) {
    await repo.push({ new: version(text, ["data", "more"]) });
    await expect.poll(() => world.greeting("edge-1", "heir")).toBe(text);
    await world.deployed("edge-1", "heir-new", "heir");
  }
  const claim = await world.claim("edge-1", "heir", "more");

  await stage.sandbox.fleet.stopAgent("edge-1");
  await stage.sandbox.fleet.startAgent("edge-1");
  // The first pass comes as the agent starts, before it could have deployed anything.
  for (const _ of [1, 2, 3]) await world.afterCollection("edge-1");
  expect(claim).toBeDefined();
  expect(await world.claim("edge-1", "heir", "more")).toBe(claim);
  expect(await world.greeting("edge-1", "heir")).toBe("fourth");

  const [item] = await stage.admin.seeing("heir", { state: "held" });
  expect(item.plans[0].notes).toContainEqual(expect.stringContaining("Bundle heir-new names the same release"));
});
