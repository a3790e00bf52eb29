import { expect, test } from "vitest";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { CONFIG_MAPS, DEPLOYMENTS, SECRETS } from "@/lib/kube/resources";
import { owner } from "@/lib/policy/visitor";
import { previewRevert, revert } from "@/lib/server/dashboard/drift-actions/revert";
import { eventually } from "./support/admin";
import { useGuard } from "./support/guard";
import { dataOn, MOUNTING, PASSWORD } from "./support/recovery";
import { useStage } from "./support/stage";
import { upgradesOf } from "./support/upgrades";
import { WORKSPACE, worldOf } from "./support/world";

const stage = useStage([{ name: "prod-1", labels: {}, route: "secret" }], { watchesDrift: true });
const world = worldOf(stage);
const upgrades = upgradesOf(stage, world);
useGuard(stage);
const CLUSTER = `${WORKSPACE}/prod-1`;
const [ANN, BOB] = [owner("ann"), owner("bob")];
const lacking = (permission) => ({ user: "cat", may: (asked) => asked !== permission });
const prod = () => stage.sandbox.cluster("prod-1");
const data = dataOn(() => prod().client);
const kubectl = (namespace, line) => prod().kubectl(["-n", namespace, ...line.split(" ")]);
const containerOf = async (namespace, name) =>
  (await prod().client.get(DEPLOYMENTS, { namespace, name })).spec.template.spec.containers[0];

const rowsOf = async (bundle) =>
  (await stage.admin.dashboard.drift.list(new URLSearchParams({ bundle: `${WORKSPACE}/${bundle}` }))).rows;
const isClean = (bundle) => eventually(async () => expect(await rowsOf(bundle)).toEqual([]));

/** Waits for the drift, and gives its preview with a function that sends it. */
const previewed = (bundle, row, { places, visitor = ANN } = {}) =>
  eventually(async () => {
    const { dashboard } = stage.admin;
    const found = (await rowsOf(bundle)).find(({ kind, name }) => kind === row.kind && name === row.name);
    expect(found).toMatchObject(row);
    const preview = await previewRevert(dashboard, visitor, found.id, { clusters: [CLUSTER], places });
    const [item] = preview.items;
    const request = { reason: "It was a slip", items: [{ cluster: CLUSTER, revision: item.revision }], places };
    const send = async (more, by = visitor) =>
      (await revert(dashboard, by, found.id, { ...request, ...more })).outcomes[0];
    return { ...item, places: preview.places, send };
  });

const webAt = (tag) => ({
  templates: {
    "web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers:
        - { name: web, image: "web:${tag}", env: [{ name: HOST, value: db }, { name: URL, value: "http://$(HOST)" }] }`,
  },
});
const WEB = { kind: "Deployment", name: "web" };
const REVERTED = { result: "reverted" };

test("one field goes back, then the rest, and Fleet's next deploy can change them", async () => {
  const { push } = await upgrades.installed("edited", webAt("1.4"));
  await kubectl("edited-a", "set image deployment/web web=web:1.5");
  await kubectl("edited-a", "set env deployment/web HOST- DEBUG=on");
  const row = { ...WEB, summary: expect.stringContaining("DEBUG") };
  const places = ["image of container web"];
  await expect(previewRevertAs(lacking("revert-drift"), "edited-a")).rejects.toMatchObject({ status: 403 });
  const image = await previewed("edited-a", row, { places, visitor: lacking("decide") });
  expect(image).toMatchObject({ how: "patch", changes: [`${places[0]}: 1.5 → 1.4`], plan: { risk: "routine" } });
  expect(image.places).toHaveLength(3);
  expect((await containerOf("edited-a", "web")).image).toBe("web:1.5");

  expect(await image.send({ requestId: "image" })).toMatchObject(REVERTED);
  expect(await containerOf("edited-a", "web")).toMatchObject({ image: "web:1.4", env: [{}, { name: "DEBUG" }] });
  expect(await image.send({ requestId: "image" })).toMatchObject(REVERTED);
  expect(await stage.client.list(DRIFT_ACTIONS)).toMatchObject([
    { spec: { by: "cat", changes: image.changes }, status: { outcomes: { [CLUSTER]: REVERTED } } },
  ]);

  const rest = await previewed("edited-a", { ...WEB, summary: expect.not.stringContaining("image") });
  expect(await rest.send()).toMatchObject(REVERTED);
  expect((await containerOf("edited-a", "web")).env.map(({ name }) => name)).toEqual(["HOST", "URL"]);
  await isClean("edited-a");
  await push(webAt("1.6"));
  await eventually(async () => expect((await containerOf("edited-a", "web")).image).toBe("web:1.6"));
});

const previewRevertAs = async (visitor, bundle) => {
  const id = await eventually(async () => (await rowsOf(bundle))[0].id);
  return previewRevert(stage.admin.dashboard, visitor, id, { clusters: [CLUSTER] });
};

test("a secret that changed again since it was shown is not reverted, and a deleted object is made again", async () => {
  await upgrades.installed("rotated", { templates: { "secret.yaml": PASSWORD } });
  const stored = async () => (await prod().client.get(SECRETS, { namespace: "rotated-a", name: "password" })).data;
  const original = await stored();
  const rotate = (password) =>
    kubectl("rotated-a", `patch secret password -p {"stringData":{"password":"${password}"}}`);
  const row = { kind: "Secret", name: "password" };
  await rotate("first-by-hand");
  const first = await previewed("rotated-a", row);
  await rotate("second-by-hand");
  await expect(first.send()).rejects.toThrow("has changed since it was shown");
  const second = await previewed("rotated-a", row);
  expect(await second.send()).toMatchObject(REVERTED);
  expect(await stored()).toEqual(original);
  const told = JSON.stringify([first, second, await stage.client.list(DRIFT_ACTIONS)]);
  for (const secret of ["by-hand", btoa("second-by-hand"), original.password, atob(original.password)])
    expect(told).not.toContain(secret);

  await kubectl("rotated-a", "delete configmap settings");
  const missing = await previewed("rotated-a", { kind: "ConfigMap", name: "settings", state: "missing" });
  expect(await missing.send()).toMatchObject(REVERTED);
  expect((await prod().client.get(CONFIG_MAPS, { namespace: "rotated-a", name: "settings" })).metadata).toMatchObject({
    annotations: { "meta.helm.sh/release-name": "rotated-a" },
  });
  await isClean("rotated-a");
});

test("a revert that replaces a claim takes its name, two approvers and a broken freeze, and leaves a recovery point", async () => {
  const { before } = await upgrades.installed("remade", {
    templates: { "secret.yaml": PASSWORD, "db.yaml": MOUNTING.replace("spec:\n", "spec:\n  replicas: 0\n") },
  });
  const claim = JSON.parse(await kubectl("remade-a", "get pvc data -o json"));
  await prod().kubectl(["patch", "storageclass", "disk", "-p", '{"allowVolumeExpansion":true}']);
  await kubectl("remade-a", 'patch pvc data -p {"spec":{"resources":{"requests":{"storage":"3Gi"}}}}');
  await prod().kubectl(
    `-n remade-a patch pvc data --subresource status -p {"status":{"capacity":{"storage":"3Gi"}}}`.split(" "),
  );
  const freezes = [{ name: "sale", from: "2020-01-01 00:00", until: "2120-01-01 00:00", timeZone: "UTC" }];
  await stage.setPolicy({ twoApprovers: ["data-loss"], freezes });
  const row = { kind: "PersistentVolumeClaim", name: "data" };
  const shown = await eventually(async () => {
    const preview = await previewed("remade-a", row);
    expect(preview.approvals).toEqual({ needed: 2, given: [] });
    return preview;
  });
  expect(shown).toMatchObject({
    how: "replace",
    confirmName: "data",
    plan: { risk: "data-loss", recovery: { days: 7 } },
  });
  for (const permission of ["decide", "break-freeze"])
    expect((await previewed("remade-a", row, { visitor: lacking(permission) })).revision).toBeUndefined();
  await expect(shown.send({ breakFreeze: true })).rejects.toThrow("Confirm it with the name data");
  await expect(shown.send({ confirm: ["data"] })).rejects.toThrow('The freeze "sale"');
  const agreed = { confirm: ["data"], breakFreeze: true };
  expect(await shown.send(agreed)).toMatchObject({ result: "awaits-approval" });
  await eventually(async () => expect((await previewed("remade-a", row)).approvals.given).toEqual(["ann"]));
  const inbox = async () => (await stage.admin.dashboard.inbox.list(new URLSearchParams({ kind: "revert" }))).rows;
  expect(await inbox()).toMatchObject([{ state: "half-approved", risk: "data-loss", clusters: [CLUSTER] }]);
  await expect(shown.send(agreed)).rejects.toThrow("It needs a second person");
  expect(await world.claim("prod-1", "remade-a")).toBe(before.claim);

  expect(await shown.send(agreed, BOB)).toMatchObject(REVERTED);
  await stage.setPolicy({});
  expect((await data.of("remade-a")).volume).not.toBe(claim.spec.volumeName);
  await data.isKept({ volume: claim.spec.volumeName });
  await data.point("remade-a");
  await isClean("remade-a");
  expect(await inbox()).toEqual([]);
});

test("a revert can do no more than Fleet's default account, where there is one", async ({ onTestFinished }) => {
  await kubectl("cattle-fleet-system", "create serviceaccount fleet-default");
  onTestFinished(() => kubectl("cattle-fleet-system", "delete serviceaccount fleet-default"));
  await kubectl("edited-a", "label configmap settings by=hand");
  const { refusal } = await previewed("edited-a", { kind: "ConfigMap", name: "settings" });
  expect(refusal).toMatch(/^Missing permission to patch configmaps/);
});

// Fleet's own agent can act as an account only from inside a pod.
test.skipIf(process.env.FLEET_BIN)("nor more than the account that the bundle names", async () => {
  await kubectl("cattle-fleet-system", "create serviceaccount tenant");
  await prod().kubectl(
    "create clusterrolebinding tenant --clusterrole cluster-admin --serviceaccount cattle-fleet-system:tenant".split(
      " ",
    ),
  );
  await world.repo("tenant").push({ a: { fleet: { serviceAccount: "tenant" } } });
  await world.deployed("prod-1", "tenant-a");
  await prod().kubectl(["delete", "clusterrolebinding", "tenant"]);
  await kubectl("tenant-a", 'patch configmap settings -p {"data":{"greeting":"bye"}}');
  await eventually(async () =>
    expect((await previewed("tenant-a", { kind: "ConfigMap", name: "settings" })).refusal).toMatch(
      /^Missing permission to patch configmaps.*cattle-fleet-system:tenant/,
    ),
  );
});

// The stand-in does not correct drift.
test.runIf(process.env.FLEET_BIN)("what correctDrift leaves can be reverted, and stays so", async () => {
  await world.repo("corrected").push({ a: { ...webAt("1.4"), fleet: { correctDrift: { enabled: true } } } });
  await world.deployed("prod-1", "corrected-a");
  await kubectl("corrected-a", "set image deployment/web web=web:1.5");
  await eventually(async () => expect((await containerOf("corrected-a", "web")).image).toBe("web:1.4"));
  await isClean("corrected-a");
  await kubectl("corrected-a", "label deployment web debug=on");
  await eventually(async () =>
    expect(await (await previewed("corrected-a", { ...WEB, state: "added" })).send()).toMatchObject(REVERTED),
  );
  await isClean("corrected-a");
  await eventually(async () =>
    expect((await world.deployment("prod-1", "corrected-a")).status).toMatchObject({ nonModified: true }),
  );
});
