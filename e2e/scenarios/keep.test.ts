import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CONTENTS, GIT_REPOS } from "@/lib/fleet/types";
import { HOLDS } from "@/lib/holds/records";
import { CONFIG_MAPS, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { eventually, outcomesIn, whyNot } from "./support/admin";
import { runOnCluster } from "./support/shell";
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
const BOTH = ["edge-1", "prod-1"];
const everywhere = { targets: [{ clusterSelector: {} }] };

async function pruned(name, options = {}, clusters = ["prod-1"]) {
  const repo = world.repo(name, clusters.length > 1 ? everywhere : undefined);
  await repo.push({ a: options, rest: {} });
  const before = await Promise.all(clusters.map((cluster) => world.deployed(cluster, `${name}-a`)));
  await repo.push({ rest: {} });
  const title = options.helm?.releaseName ?? `${name}-a`;
  return { before, items: await stage.admin.seeing(title, { state: "held" }, clusters.length) };
}

async function expectKept(cluster, name, { claim }) {
  await expect.poll(() => world.deployment(cluster, name), { message: "the deployment stays" }).toBeUndefined();
  await eventually(async () => {
    const state = await world.state(cluster, name);
    // A lost claim ends the wait, so that it is never taken for a record that lingers.
    if (state.claim === claim) expect(state.revision, "Helm's record lingers").toBeUndefined();
  });
  await world.afterCollection(cluster);
  expect(await world.claim(cluster, name), "the claim was lost").toBe(claim);
}

async function expectKeepRefused(title, reason) {
  const items = await eventually(async () => {
    const found = await stage.admin.seeing(title, { state: "held" });
    expect(whyNot(found[0], "keep")).toContain(reason);
    return found;
  });
  await expect(stage.admin.decide("keep", items)).rejects.toThrow(reason);
  return items;
}

test("one keep covers two clusters, one of them unreachable", async () => {
  const { before, items } = await pruned("pair", {}, BOTH);
  await stage.admin.decide("keep", items);
  await Promise.all(BOTH.map((cluster, at) => expectKept(cluster, "pair-a", before[at])));
});

test("a keep waits for its agent, and an approval of the same bundle elsewhere waits for the keep", async () => {
  const { before, items } = await pruned("order", greeting("order"), BOTH);
  await stage.sandbox.fleet.stopAgent("edge-1");
  await stage.admin.decide("keep", [items[0]]);
  await stage.admin.decide("approve", [items[1]]);

  await expect
    .poll(async () => (await stage.admin.items("order-a")).map(({ state, message }) => [state, message]))
    .toEqual([
      ["keeping", "Waiting for the agent to deploy keepResources"],
      ["approved", "Waiting for a keep to finish first"],
    ]);
  expect(await Promise.all(BOTH.map((cluster) => world.state(cluster, "order-a")))).toEqual(before);

  await stage.sandbox.fleet.startAgent("edge-1");
  await expectKept("edge-1", "order-a", before[0]);
  await world.uninstalled("prod-1", "order-a");
});

test("an agent that is cut off while it forgets a kept release does not uninstall it by an older record", async () => {
  // Fleet leaves the records of a release with its own name, so the test can delete them in the worst order.
  const { before, items } = await pruned("marks", { helm: { releaseName: "marks", maxHistory: 5 } });
  await stage.admin.decide("keep", items);
  await expect.poll(() => world.deployment("prod-1", "marks-a")).toBeUndefined();
  const { client } = stage.sandbox.cluster("prod-1");
  const deleteNewest = async () => {
    const { secretName: name } = (await world.release("prod-1", "marks-a")) ?? {};
    if (name) await client.delete(SECRETS, { namespace: "marks-a", name });
  };
  await deleteNewest();
  // The collector stops at such a record, so no orphan can show that it has passed.
  await setTimeout(2 * stage.sandbox.fleet.gcIntervalMs);
  await deleteNewest();
  await expectKept("prod-1", "marks-a", before[0]);
});

test("a keep is not stalled by a dependency that is gone", async () => {
  const repo = world.repo("chain");
  await repo.push({ base: {}, top: { fleet: { dependsOn: [{ name: "chain-base" }] } }, rest: {} });
  await world.deployed("prod-1", "chain-base");
  // Fleet takes up to 10 seconds to see that the claim is bound, but looks at once when the deployment changes.
  const { metadata } = await world.deployment("prod-1", "chain-base");
  await stage.client.patch(BUNDLE_DEPLOYMENTS, metadata, { metadata: { annotations: { refresh: "1" } } });
  const before = await world.deployed("prod-1", "chain-top");
  await repo.push({ rest: {} });

  await stage.admin.decide("approve", await stage.admin.seeing("chain-base", { state: "held" }));
  await world.uninstalled("prod-1", "chain-base");
  await stage.admin.decide("keep", await stage.admin.seeing("chain-top", { state: "held" }));
  await expectKept("prod-1", "chain-top", before);
});

test("a keep is refused when an upgrade could drop an object, and a rescue keeps the release instead", async () => {
  const once = "{{- if .Release.IsInstall }}\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: once }\n{{- end }}\n";
  const { before } = await pruned("once", { templates: { "once.yaml": once } });
  const items = await expectKeepRefused("once-a", "it would delete ConfigMap once-a/once");

  await stage.admin.decide("rescue", items);
  await expectKept("prod-1", "once-a", before[0]);
  expect(
    await stage.sandbox.cluster("prod-1").client.find(CONFIG_MAPS, { namespace: "once-a", name: "once" }),
  ).toBeDefined();
  expect(stage.admin.history("once-a")).toEqual(["held", "rescued", "passed"]);
});

test("a rescue by hand on a cluster with no route is recorded as that, and ends the hold", async () => {
  const repo = world.repo("byhand", { targets: [{ clusterName: "edge-1" }] });
  await repo.push({ a: {}, rest: {} });
  const before = await world.deployed("edge-1", "byhand-a");
  await repo.push({ rest: {} });
  const items = await stage.admin.seeing("byhand-a", { state: "held" });
  await runOnCluster(stage.sandbox, "edge-1", items[0].rescue.command);
  await stage.admin.decide("record-rescue", items);
  await expectKept("edge-1", "byhand-a", before);
  await expect.poll(() => stage.admin.history("byhand-a")).toEqual(["held", "rescue-recorded", "released"]);
});

test("a chart that looks its password up can be kept, and one that draws a new one cannot", async () => {
  const secret = (password) => ({
    templates: {
      "login.yaml": `apiVersion: v1\nkind: Secret\nmetadata: { name: login }\ndata: { key: {{ ${password} | quote }} }\n`,
    },
  });
  const drawn = "randAlphaNum 12 | b64enc";
  const looked = `dig "data" "key" (${drawn}) (lookup "v1" "Secret" .Release.Namespace "login")`;
  const [{ before, items }] = await Promise.all([pruned("looked", secret(looked)), pruned("drawn", secret(drawn))]);
  await expectKeepRefused("drawn-a", "it could change Secret drawn-a/login");
  await stage.admin.decide("keep", items);
  await expect.poll(() => world.state("prod-1", "looked-a")).toEqual({ claim: before[0].claim });
});

test("a keep is refused when it would roll out a change that the agent has not applied", async () => {
  const repo = world.repo("ahead");
  await repo.push({ a: {}, rest: {} });
  await world.deployed("prod-1", "ahead-a");
  const { spec } = await world.deployment("prod-1", "ahead-a");
  await stage.sandbox.fleet.stopAgent("prod-1");
  await repo.push({ a: { helm: { values: { claims: [] } } }, rest: {} });
  await expect
    .poll(async () => (await world.deployment("prod-1", "ahead-a")).spec.deploymentID)
    .not.toBe(spec.deploymentID);
  await repo.push({ rest: {} });

  await expectKeepRefused("ahead-a", "has not applied the bundle's last change");
  await stage.sandbox.fleet.startAgent("prod-1");
});

test("a keep lapses when the Content that it needs has gone since it was offered", async () => {
  const { before, items } = await pruned("lost", {
    templates: { "own.yaml": "# Gives this bundle a Content of its own.\n" },
  });
  await stage.stopGate();
  await stage.admin.decide("keep", items);
  const content = { name: (await world.deployment("prod-1", "lost-a")).spec.deploymentID.split(":")[0] };
  await stage.client.patch(CONTENTS, content, { metadata: { finalizers: null } });
  await stage.client.delete(CONTENTS, content);
  await stage.startGate();

  await stage.admin.seeing("lost-a", {
    state: "held",
    message: expect.stringContaining("already removed the Content"),
  });
  expect(await world.state("prod-1", "lost-a")).toEqual(before[0]);
});

test("a keep is refused when it would take a release back from its successor", async () => {
  const repo = world.repo("heir", { targets: [{ clusterName: "edge-1" }] });
  const pinned = { namespace: "heir", helm: { releaseName: "heir" } };
  await repo.push({ old: pinned });
  await world.deployed("edge-1", "heir-old", "heir");
  await repo.push({ new: pinned });
  await world.deployed("edge-1", "heir-new", "heir");
  await expectKeepRefused("heir", "bundle heir-new shares its release");
});

async function heldGitRepo(name) {
  const namespace = `${name}-a`;
  const address = { namespace: WORKSPACE, name };
  await stage.client.create(NAMESPACES, { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  await stage.client.create(CONFIG_MAPS, {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace, name: "upstream" },
  });
  await world.repo(name, { spec: { targetNamespace: namespace, deleteNamespace: true } }).push({ a: {} });
  const before = await world.deployed("prod-1", namespace);
  await eventually(async () =>
    expect((await stage.client.get(GIT_REPOS, address)).metadata.finalizers).toHaveLength(1),
  );
  await expect(stage.client.delete(GIT_REPOS, address)).rejects.toThrow("Holdfast is holding");
  return { before, address, items: await stage.admin.seeing(`GitRepo ${WORKSPACE}/${name}`, { state: "held" }) };
}

test("a GitRepo with deleteNamespace is held, and one approval covers its releases and that namespace", async () => {
  const { items, address } = await heldGitRepo("purge");
  const management = items[0].plans.find(({ cluster }) => cluster === "management");
  expect(outcomesIn({ plans: [management] })).toEqual(
    expect.arrayContaining(["deleted Namespace purge-a", "deleted ConfigMap upstream"]),
  );
  expect(management.notes).toEqual([expect.stringContaining("Downstream namespaces of that name remain")]);

  await stage.admin.decide("approve", items);
  await world.uninstalled("prod-1", "purge-a");
  await expect.poll(() => stage.client.find(GIT_REPOS, address)).toBeUndefined();
  await expect.poll(() => stage.client.find(CONFIG_MAPS, { namespace: "purge-a", name: "upstream" })).toBeUndefined();
  expect(await stage.sandbox.cluster("prod-1").client.find(NAMESPACES, { name: "purge-a" })).toBeDefined();
});

test("keeping such a GitRepo clears deleteNamespace first, and keeps each of its releases", async () => {
  const { before, items, address } = await heldGitRepo("spare");
  await stage.admin.decide("keep", items);
  await expectKept("prod-1", "spare-a", before);
  await expect.poll(() => stage.client.find(GIT_REPOS, address)).toBeUndefined();
  expect((await stage.client.get(NAMESPACES, { name: "spare-a" })).metadata.deletionTimestamp).toBeUndefined();
  await expect.poll(async () => (await stage.client.get(HOLDS, { name: items[0].id })).status.phase).toBe("Kept");
});

test("such a GitRepo stays held once deleteNamespace is cleared, as it is halfway through a keep", async () => {
  const { address } = await heldGitRepo("again");
  const cleared = { spec: { deleteNamespace: false } };
  await stage.client.patch(GIT_REPOS, address, cleared);
  await stage.client.patch(BUNDLES, { namespace: WORKSPACE, name: "again-a" }, cleared);
  await world.afterCollection("prod-1");
  await expect(stage.client.delete(GIT_REPOS, address)).rejects.toThrow("Holdfast is holding");
});
