import { describe, expect, test } from "vitest";
import { removeGate } from "@/lib/admission/gate/install";
import { LIFT_COMMAND } from "@/lib/admission/gate/manifests";
import { contentCopyName } from "@/lib/analysis/upgrade/applied-copies";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CLUSTERS, CONTENTS, GIT_REPOS } from "@/lib/fleet/types";
import { PLAN_SETS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { resource } from "@/lib/kube/object";
import { CLAIMS, CONFIG_MAPS, MUTATING_WEBHOOKS, SECRETS } from "@/lib/kube/resources";
import { ensureNamespace } from "@/sandbox/kubernetes/objects";
import { eventually, outcomesIn, whyNot } from "./support/admin";
import { IS_V013, useStage } from "./support/stage";
import { NO_CLAIMS, upgradesOf, withValues } from "./support/upgrades";
import { greeting, WORKSPACE, worldOf } from "./support/world";

const stage = useStage([
  { name: "edge-1", labels: {}, route: "none" },
  { name: "prod-1", labels: {}, route: "secret" },
  { name: "prod-2", labels: {}, route: "secret" },
]);
const world = worldOf(stage);
const upgrades = upgradesOf(stage, world);
const { installed, held, decide, greets } = upgrades;

/** Schedules and `downstreamResources` came in v0.14. */
const FROM_CONFIG_MAP = { valuesFrom: [{ configMapKeyRef: { name: "more-values" } }] };

const specOf = async (name, cluster = "prod-1") => (await world.deployment(cluster, name)).spec;
/** Fleet v0.13.7 also asks to delete a deployment that it has failed to update. */
const historyOf = (name) => stage.admin.history(name, IS_V013 ? { about: "upgrade" } : {});
const claimGoes = (name, claim) =>
  eventually(async () => expect(await world.claim("prod-1", name, claim)).toBeUndefined());

async function expectUntouched(name, before, namespace) {
  await world.afterCollection("prod-1");
  expect(await world.state("prod-1", name, namespace)).toEqual(before);
}

describe.concurrent("with the gate up", () => {
  test("a chart bump that drops a claim is held before the agent acts, while a harmless one rolls out", async ({
    expect,
  }) => {
    const repo = world.repo("bump");
    const cache = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: cache }\n";
    const spec = "spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }\n";
    await repo.push({ a: { templates: { "cache.yaml": cache + spec } }, b: {} });
    const [before] = await Promise.all(["bump-a", "bump-b"].map((name) => world.deployed("prod-1", name)));
    expect(historyOf("bump-b")).toEqual([]);

    const note = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: note }\n";
    await repo.push({ a: {}, b: { ...greeting("next"), templates: { "note.yaml": note } } });
    await greets("bump-b", "next");
    // Fleet may stage a commit's values and its files one after the other.
    await expect.poll(() => historyOf("bump-b").slice(-2)).toEqual(["held", "passed"]);
    expect(outcomesIn((await held("bump-a"))[0])).toContain("destroyed PersistentVolumeClaim cache");
    const { metadata, spec: waiting } = await world.deployment("prod-1", "bump-a");
    expect(waiting).toMatchObject({ deploymentID: "", paused: true, stagedDeploymentID: expect.stringMatching(/^s-/) });
    await expectUntouched("bump-a", before);
    expect((await world.deployment("prod-1", "bump-a")).metadata.generation, "Fleet loops").toBe(metadata.generation);

    await decide("approve", "bump-a");
    await claimGoes("bump-a", "cache");
    await expect.poll(() => historyOf("bump-a")).toEqual(["held", "approved", "released", "applied"]);
  });

  test("an upgrade that passes and then fails on its cluster says so, with the error masked", async ({ expect }) => {
    const { push } = await installed("fails");
    const labels = "labels: { word: {{ .Values.password | quote }} }";
    const note = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: note, ${labels} }\n`;
    await push({ ...withValues({ password: "no label!hunter2" }), templates: { "note.yaml": note } });
    await upgrades.holdReaches("fails-a", { phase: "Failed" });
    const [{ message }] = await stage.admin.upgrades.seeing("fails-a", { state: "failed" });
    expect(message).toMatch(/could not deploy it.*metadata\.labels/s);
    expect(JSON.stringify([message, await upgrades.hold("fails-a")])).not.toContain("hunter2");
    await expect.poll(() => historyOf("fails-a").slice(-2)).toEqual(["passed", "failed"]);
  });

  test("with no route, an install and a harmless bump pass, and a harmful one is held against the gate's copy", async ({
    expect,
  }) => {
    const repo = world.repo("far", { targets: [{ clusterName: "edge-1" }] });
    const version = (number, options) => ({ a: { ...options, templates: { "version.yaml": `# ${number}\n` } } });
    await repo.push(version(1));
    const { claim } = await world.deployed("edge-1", "far-a");
    await repo.push(version(2, greeting("next")));
    await greets("far-a", "next", "edge-1");
    await world.deployed("edge-1", "far-a");
    const name = (await specOf("far-a", "edge-1")).deploymentID.split(":")[0];

    await repo.push(version(3, NO_CLAIMS));
    await expect.poll(() => stage.client.find(CONTENTS, { name })).toBeUndefined();
    const [{ plans }] = await held("far-a", "data-loss", "edge-1");
    expect(plans[0].upgrade.parts.map((part) => `${part.change} ${part.name}`)).toEqual([
      "deleted data",
      "changed settings",
      "changed values",
    ]);
    expect(await world.claim("edge-1", "far-a")).toBe(claim);

    await decide("approve", "far-a", "data-loss", "edge-1");
    await expect.poll(() => world.claim("edge-1", "far-a")).toBeUndefined();
    await expect.poll(() => stage.client.find(CONTENTS, { name: contentCopyName(name) })).toBeUndefined();
  });

  test("a bundle is planned after the CRD that it depends on, and is held when its Service loses its pods", async ({
    expect,
  }) => {
    const service = (app) =>
      JSON.stringify({
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "app" },
        spec: { selector: { app }, ports: [{ port: 80 }] },
      });
    const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]`;
    const user = (templates) => ({ fleet: { dependsOn: [{ name: "needs-z" }] }, templates });
    const repo = world.repo("needs");
    await repo.push({ a: user({ "service.yaml": service("app") }), z: {} });
    await world.deployed("prod-1", "needs-a");

    const widget = { "widget.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: { name: one }" };
    const z = { templates: { "crd.yaml": crd } };
    await repo.push({ a: user({ "service.yaml": service("app"), ...widget }), z });
    await upgrades.holdReaches("needs-a", { phase: "Passed", plans: { risk: "routine" } });
    await eventually(() => stage.sandbox.cluster("prod-1").kubectl(["get", "widget", "one", "--namespace=needs-a"]));

    await repo.push({ a: user({ "service.yaml": service("other"), ...widget }), z });
    const [{ plans }] = await upgrades.held("needs-a", "outage");
    expect(plans[0].upgrade.warnings).toMatchObject([{ code: "broken-reference", field: "spec.selector" }]);
  });

  test("a revert of a blocked upgrade restores the values and deploys nothing, and the block does not carry over", async ({
    expect,
  }) => {
    const { push, before } = await installed("revert");
    await push(NO_CLAIMS);
    await decide("block", "revert-a");
    await stage.admin.upgrades.seeing("revert-a", { state: "blocked" });

    await push({});
    await upgrades.holdReaches("revert-a", { phase: "Withdrawn" });
    await world.deployed("prod-1", "revert-a");
    await expect.poll(() => upgrades.storedValues("revert-a")).toEqual({ greeting: "hello" });
    expect((await specOf("revert-a")).paused).toBeFalsy();
    await expectUntouched("revert-a", before);
    if (stage.sandbox.fleetKind === "real")
      await expect.poll(async () => (await world.bundle("revert-a")).status.summary.waitApplied).toBeFalsy();

    await push(greeting("next"));
    await greets("revert-a", "next");
  });

  test("a revert of the commit that added the first values deletes their Secret, and later changes arrive", async ({
    expect,
  }) => {
    const plain = { helm: { values: undefined } };
    const { push, before } = await installed("first", plain);
    await push(NO_CLAIMS);
    await held("first-a");
    await push(plain);
    await expect.poll(() => upgrades.storedValues("first-a")).toBeUndefined();
    await push(greeting("next"));
    await greets("first-a", "next");
    expect(await world.claim("prod-1", "first-a")).toBe(before.claim);
  });

  test("removing all values is routine, since Helm reuses the last ones, but going back to an earlier version is held", async ({
    expect,
  }) => {
    const { push } = await installed("back");
    await push(withValues({ claims: ["data", "logs"] }));
    const logs = await eventually(async () => (await world.claim("prod-1", "back-a", "logs")) ?? expect.unreachable());
    await push({ helm: { values: undefined } });
    await expect.poll(async () => (await world.release("prod-1", "back-a")).revision).toBe(3);
    expect(await upgrades.storedValues("back-a")).toBeUndefined();

    await push({});
    expect(outcomesIn((await held("back-a"))[0])).toContain("destroyed PersistentVolumeClaim logs");
    expect(await world.claim("prod-1", "back-a", "logs")).toBe(logs);
  });

  test("a new deployment that takes over a release and drops its claim is held at its creation", async () => {
    const pinned = (values) => ({ namespace: "heir", helm: { releaseName: "heir", values } });
    const { repo, before } = await installed("heir", pinned({ greeting: "old" }));
    await repo.push({ b: pinned({ greeting: "new", claims: [] }) });
    await held("heir-b");
    await expectUntouched("heir-a", before, "heir");
    await decide("approve", "heir-b");
    await claimGoes("heir");
  });

  test("a valuesFrom ConfigMap that changed downstream shows in the plan of the next bump, however harmless", async () => {
    const { client } = stage.sandbox.cluster("prod-1");
    await ensureNamespace(client, "from-a");
    await upgrades.setValues(client, "from-a", { claims: ["data"] });
    const { push, before } = await installed("from", { helm: FROM_CONFIG_MAP });
    await upgrades.setValues(client, "from-a", { claims: [] });
    await push({ helm: { ...FROM_CONFIG_MAP, values: { greeting: "next" } } });
    await held("from-a");
    expect(await world.state("prod-1", "from-a")).toEqual(before);
  });

  test("a deployment held for an upgrade and for deletion cannot be kept, and can be approved", async ({ expect }) => {
    const repo = world.repo("both");
    await repo.push({ a: {}, rest: {} });
    await world.deployed("prod-1", "both-a");
    await repo.push({ a: NO_CLAIMS, rest: {} });
    const [{ id }] = await held("both-a");
    await repo.push({ rest: {} });

    await eventually(async () => {
      const items = await stage.admin.seeing("both-a", { state: "held", plans: [{ unknowns: [] }] });
      expect(whyNot(items[0], "keep")).toContain("an upgrade of it is held too");
      await stage.admin.decide("approve", items);
    });
    await world.uninstalled("prod-1", "both-a");
    for (const type of [UPGRADE_HOLDS, PLAN_SETS])
      await expect.poll(() => stage.client.find(type, { name: id })).toBeUndefined();
  });

  test("a keep passes the gate, and so does the redeploy that clears a GitRepo's deleteNamespace first", async ({
    expect,
  }) => {
    const address = { namespace: WORKSPACE, name: "kept" };
    await world.repo("kept", { spec: { targetNamespace: "kept-a", deleteNamespace: true } }).push({ a: {} });
    const { claim } = await world.deployed("prod-1", "kept-a");
    await expect.poll(async () => (await stage.client.get(GIT_REPOS, address)).metadata.finalizers).toHaveLength(1);
    await expect(stage.client.delete(GIT_REPOS, address)).rejects.toThrow("Holdfast is holding");
    await eventually(async () =>
      stage.admin.decide("keep", await stage.admin.seeing(`GitRepo ${WORKSPACE}/kept`, { state: "held" })),
    );
    await expect.poll(() => world.state("prod-1", "kept-a")).toEqual({ claim });
  });

  test("a bundle from git is held whatever it calls itself, and cannot be unpaused while it has no ID", async () => {
    const pinned = (values) => ({ namespace: "named", helm: { releaseName: "named", values } });
    const { repo, before } = await installed("named", pinned({ greeting: "old" }));
    await repo.push({
      a: pinned({ greeting: "old" }),
      b: { ...pinned({ claims: [] }), fleet: { name: "fleet-agent-x" } },
    });
    await held("fleet-agent-x");
    const { metadata } = await world.deployment("prod-1", "fleet-agent-x");
    const { spec } = await stage.client.patch(BUNDLE_DEPLOYMENTS, metadata, { spec: { paused: false } });
    expect(spec).toMatchObject({ deploymentID: "", paused: true });
    expect(await world.claim("prod-1", "named")).toBe(before.claim);
  });
});

test("with maxUnavailable 1, one of three clusters is held while all are staged, and they roll out one by one", async () => {
  const clusters = ["edge-1", "prod-1", "prod-2"];
  const write = (text) =>
    upgrades.writeBundle("turns", {
      helm: { ...FROM_CONFIG_MAP, values: { greeting: text } },
      targets: [{ clusterSelector: {} }],
      rolloutStrategy: { maxUnavailable: 1 },
    });
  const stateOf = async (cluster) => {
    const { spec, status } = await world.deployment(cluster, "turns");
    if (!spec.deploymentID) return "held";
    if (spec.deploymentID !== spec.stagedDeploymentID) return "staged";
    return status?.appliedDeploymentID === spec.deploymentID && status.ready ? "ready" : "given";
  };
  const reach = (...states) => eventually(async () => expect(await Promise.all(clusters.map(stateOf))).toEqual(states));

  for (const { client } of clusters.map((name) => stage.sandbox.cluster(name))) {
    await ensureNamespace(client, "turns");
    await upgrades.setValues(client, "turns", { claims: [] });
  }
  // Those values cannot be read on the cluster with no route, so each version waits there.
  await write("one");
  await decide("approve", "turns", "unknown", "edge-1");
  await reach("ready", "ready", "ready");

  await stage.sandbox.fleet.stopAgent("prod-1");
  await write("two");
  await held("turns", "unknown", "edge-1");
  await reach("held", "staged", "staged");
  await decide("approve", "turns", "unknown", "edge-1");
  await reach("ready", "given", "staged");
  await stage.sandbox.fleet.startAgent("prod-1");
  await reach("ready", "ready", "ready");
  await greets("turns", "two", "prod-2");
});

describe("a new release name or namespace", () => {
  const renames = { name: { helm: { releaseName: "other" } }, space: { namespace: "elsewhere" } };

  test("is held as an uninstall, through restarts of everything and the agent's garbage collection", async () => {
    const repo = world.repo("re");
    const names = ["re-name", "re-space"];
    await repo.push({ name: {}, space: {} });
    const before = await Promise.all(names.map((name) => world.deployed("prod-1", name)));
    await repo.push(renames);
    for (const name of names) {
      const [{ plans }] = await held(name);
      expect(plans).toContainEqual(expect.objectContaining({ action: "uninstall", release: `${name}/${name}` }));
    }
    const { fleet } = stage.sandbox;
    await Promise.all([stage.stopGate(), fleet.stopAgent("prod-1")]);
    await Promise.all([stage.startGate(), fleet.startAgent("prod-1"), fleet.restartController()]);
    await world.afterCollection("prod-1");
    expect(await Promise.all(names.map((name) => world.state("prod-1", name)))).toEqual(before);
  });

  test("loses the old release once it is approved", async () => {
    await decide("approve", "re-space");
    await world.deployed("prod-1", "re-space", "elsewhere");
    await claimGoes("re-space");
  });

  test.skipIf(IS_V013)(
    "waits for the cluster's Schedule even when approved, or the old release would go first",
    async () => {
      const cluster = { namespace: WORKSPACE, name: "prod-1" };
      const schedules = resource(CLUSTERS.apiVersion, "Schedule", "schedules");
      const spec = { schedule: "0 0 0 29 2 *", duration: "1s", targets: { clusters: [{ clusterName: "prod-1" }] } };
      const schedule = { apiVersion: schedules.apiVersion, kind: schedules.kind, metadata: cluster, spec };
      const isReal = stage.sandbox.fleetKind === "real";
      const setStatus = (scheduled) =>
        stage.client.patch(CLUSTERS, cluster, { status: { scheduled } }, { subresource: "status" });

      await (isReal ? stage.client.create(schedules, schedule) : setStatus(true));
      await upgrades.holdReaches("re-name", { message: "Waiting for the cluster's Schedule" });
      await decide("approve", "re-name");
      await world.afterCollection("prod-1");
      expect(await specOf("re-name")).toMatchObject({ deploymentID: "", offSchedule: true });
      expect(await world.claim("prod-1", "re-name")).toBeDefined();
      await (isReal ? stage.client.delete(schedules, cluster) : setStatus(null));
      await claimGoes("re-name");
    },
  );
});

test("a paused cluster gets its plan with no hold, and the upgrade is held once it is unpaused", async () => {
  const { push, before } = await installed("pause");
  await upgrades.pause("prod-1", true);
  await expect.poll(async () => (await specOf("pause-a")).paused).toBe(true);
  await push(NO_CLAIMS);
  await stage.admin.upgrades.seeing("pause-a", { state: "not-held", risk: "data-loss" });
  expect((await specOf("pause-a")).deploymentID).not.toBe("");
  await upgrades.pause("prod-1", false);
  await held("pause-a");
  expect(await world.state("prod-1", "pause-a")).toEqual(before);
});

test("an approval lapses when the plan grows, and does not cover the next version", async () => {
  const { client } = stage.sandbox.cluster("prod-1");
  const { push, before } = await installed("grow");
  await push(NO_CLAIMS);
  await held("grow-a");
  await stage.stopGate();
  await decide("approve", "grow-a");
  const ownerReferences = [{ apiVersion: "v1", kind: CLAIMS.kind, name: "data", uid: before.claim }];
  const metadata = { namespace: "grow-a", name: "dependant", ownerReferences };
  await client.create(CONFIG_MAPS, { apiVersion: "v1", kind: "ConfigMap", metadata });
  await stage.startGate();
  const message = "The approval lapsed: it now also affects ConfigMap grow-a/dependant.";
  await upgrades.holdReaches("grow-a", { phase: "Held", message });

  await upgrades.pause("prod-1", true);
  await decide("approve", "grow-a");
  await upgrades.holdReaches("grow-a", { message: "Waiting for the cluster to be unpaused" });
  const { episode } = (await upgrades.hold("grow-a")).status;
  await push(withValues({ greeting: "other", claims: [] }));
  await upgrades.holdReaches("grow-a", { episode: episode + 1 });
  await upgrades.pause("prod-1", false);
  await held("grow-a");
  await expectUntouched("grow-a", before);
});

test("values that cannot be read are unknown, never the chart's defaults, and Fleet is made to write them again", async () => {
  const { push } = await installed("lost", withValues({ claims: ["data", "logs"] }));
  await push(withValues({ claims: ["logs"] }));
  await held("lost-a");
  await stage.client.patch(SECRETS, (await world.deployment("prod-1", "lost-a")).metadata, {
    stringData: { stagedValues: '{"claims":["data","logs"]}' },
  });
  await stage.stopGate();
  await stage.startGate();
  await upgrades.holdReaches("lost-a", { phase: "Held", plans: { risk: "unknown" } });
  await held("lost-a");
  expect(await upgrades.storedValues("lost-a")).toEqual({ greeting: "hello", claims: ["logs"] });
  expect(await world.claim("prod-1", "lost-a")).toBeDefined();
});

test.skipIf(IS_V013)(
  "a change to downstreamResources is held under the same ID, and is not copied while the gate is down",
  async () => {
    const setClaims = (claims) => upgrades.setValues(stage.client, WORKSPACE, { claims });
    await setClaims(["data"]);
    const downstreamResources = [{ kind: "ConfigMap", name: "more-values" }];
    await upgrades.writeBundle("copied", { helm: FROM_CONFIG_MAP, downstreamResources });
    const before = await world.deployed("prod-1", "copied");

    await stage.stopGate();
    await setClaims([]);
    const copy = { namespace: stage.sandbox.cluster("prod-1").namespace, name: "more-values" };
    await expect(stage.client.patch(CONFIG_MAPS, copy, { data: { a: "b" } })).rejects.toThrow("failed calling webhook");
    await stage.startGate();
    await held("copied");
    expect(await world.claim("prod-1", "copied")).toBe(before.claim);
    await decide("approve", "copied");
    await claimGoes("copied");
  },
);

test("while the gate is down nothing moves but Holdfast's own bundle and the agents', and the rest follows on its return", async () => {
  const repo = world.repo("down");
  await stage.installGate({ ownBundle: { namespace: WORKSPACE, name: "down-own" } });
  await repo.push({ a: {}, own: {} });
  const [before] = await Promise.all(["down-a", "down-own"].map((name) => world.deployed("prod-1", name)));
  await stage.stopGate();

  await repo.push({ a: greeting("next"), own: greeting("next") });
  await stage.client.patch(
    BUNDLES,
    { namespace: WORKSPACE, name: "fleet-agent-prod-1" },
    { spec: { forceSyncGeneration: 1, ...greeting("a") } },
  );
  await greets("down-own", "next");
  await expect
    .poll(async () => (await world.deployment("prod-1", "fleet-agent-prod-1")).status.release)
    .toMatch(/:[2-9]$/);
  const { metadata } = await world.deployment("prod-1", "down-a");
  await stage.client.patch(BUNDLE_DEPLOYMENTS, metadata, { metadata: { annotations: { other: "writes pass" } } });
  expect(await world.state("prod-1", "down-a")).toEqual(before);
  expect(await upgrades.storedValues("down-a")).toEqual({ greeting: "hello" });
  expect(await specOf("pause-a")).toMatchObject({ deploymentID: "", paused: true });

  await stage.startGate();
  await greets("down-a", "next");
});

test("with --hold-agents an agent's upgrade waits for a decision where its plan is not clean", async () => {
  await stage.installGate({ holdAgents: true });
  const name = "fleet-agent-edge-1";
  await eventually(async () => {
    const { metadata, spec } = await world.deployment("edge-1", name);
    const probe = { ...(await stage.client.get(BUNDLE_DEPLOYMENTS, metadata)), spec: { ...spec, deploymentID: "new" } };
    const path = `/apis/${probe.apiVersion}/namespaces/${metadata.namespace}/bundledeployments/${name}`;
    const stored = await stage.client.call({
      method: "PUT",
      path,
      action: "try",
      query: { dryRun: "All" },
      body: probe,
    });
    expect(stored.spec.deploymentID).toBe("");
  });
  const before = (await world.deployment("edge-1", name)).status.appliedDeploymentID;
  await stage.client.patch(BUNDLES, { namespace: WORKSPACE, name }, { spec: greeting("next") });
  await decide("approve", name, "unknown", "edge-1");
  // Not by the revision: Fleet v0.13.7 deletes a deployment whose update meets a conflict, and an agent's is not held.
  await eventually(async () => {
    const { spec, status } = await world.deployment("edge-1", name);
    expect(status.appliedDeploymentID).toBe(spec.stagedDeploymentID);
    expect(status.appliedDeploymentID).not.toBe(before);
  });
  await stage.installGate();
});

test("two replicas record each step once, and one carries on without the other", async ({ onTestFinished }) => {
  const replica = await stage.startReplica();
  onTestFinished(async () => {
    await stage.installGate();
    await replica.stop();
  });
  const { push } = await installed("pair");
  await push(greeting("next"));
  await greets("pair-a", "next");
  await push(NO_CLAIMS);
  await held("pair-a");

  await stage.installGate({}, replica);
  await stage.stopGate();
  await decide("approve", "pair-a");
  await claimGoes("pair-a");
  await expect.poll(() => upgrades.events("pair-a")).toEqual(["held", "passed", "held", "released", "applied"]);
});

describe("what was held rolls out", () => {
  const kubectl = (command) => stage.sandbox.management.kubectl(command.split(" ").slice(1));

  async function heldUpgrade(name) {
    await stage.installGate();
    await (await installed(name)).push(NO_CLAIMS);
    await held(`${name}-a`);
  }

  test("once the webhook for deletions is deleted, and the history says so", async () => {
    await kubectl(`kubectl delete validatingwebhookconfiguration ${GATE_NAME}`);
    await claimGoes("pause-a");
    await upgrades.holdReaches("pause-a", { phase: "Lost" });
    await expect.poll(() => stage.client.find(MUTATING_WEBHOOKS, { name: GATE_NAME })).toBeUndefined();
  });

  test("when a gate that is down is removed", async () => {
    await heldUpgrade("removed");
    await stage.stopGate();
    await removeGate(stage.client);
    await claimGoes("removed-a");
  });

  test("when a gate that is down is lifted, and Fleet next comes to the bundle", async () => {
    await heldUpgrade("lifted");
    await stage.stopGate();
    await kubectl(LIFT_COMMAND);
    await stage.sandbox.fleet.restartController();
    await claimGoes("lifted-a");
  });
});
