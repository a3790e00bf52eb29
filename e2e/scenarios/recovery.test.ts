import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY_MS } from "@/lib/base/time";
import { HOLDS } from "@/lib/holds/records";
import { RECOVERY_PARTS, RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import { CLAIMS, CRDS, NAMESPACES, SECRETS, VOLUMES } from "@/lib/kube/resources";
import { owner } from "@/lib/policy/visitor";
import { AUDIT_ENTRIES } from "@/lib/reporting/audit/records";
import { installCrds } from "@/sandbox/kubernetes/crds";
import { eventually } from "./support/admin";
import { claimOf, crdOf, useGuard } from "./support/guard";
import { startReceiver } from "./support/receiver";
import { commandOn, dataOn, MOUNTING, PASSWORD, statefulSet } from "./support/recovery";
import { useStage } from "./support/stage";
import { NO_CLAIMS, upgradesOf, withValues } from "./support/upgrades";
import { worldOf } from "./support/world";

/** How many objects the CRD has. The campaigns take the 10,000 that a large cluster can have. */
const MANY = process.env.CAMPAIGNS ? 10_000 : 60;
const DASHBOARD = "https://holdfast.example.com";

const stage = useStage(
  [
    { name: "prod-1", labels: {}, route: "secret" },
    { name: "edge-1", labels: {}, route: "none" },
  ],
  { gated: false },
);
const world = worldOf(stage);
const upgrades = upgradesOf(stage, world);
const guard = useGuard(stage, "edge-1");
const [prodClient, edgeClient] = ["prod-1", "edge-1"].map((name) => () => stage.sandbox.cluster(name).client);
const [prod, edge] = [dataOn(prodClient), dataOn(edgeClient)];
const pages = () => stage.admin.dashboard.recovery;
const ANN = owner("ann");
const command = (...args) => commandOn(stage.sandbox, ...args);
const onEdge = (...args) => command(...args, "--context", "edge-1");
const undoIn = ({ plans }, kind) => plans[0].objects.find((object) => object.kind === kind).undo;
let receiver;

beforeAll(async () => {
  receiver = await startReceiver();
  await stage.startGate({ reporting: { dashboardUrl: DASHBOARD, webhookUrl: receiver.url } });
  await stage.installGate();
});
afterAll(() => receiver?.close());

const decide = (verdict, title, more) =>
  eventually(async () => {
    const items = await stage.admin.seeing(title, {});
    await stage.admin.decide(verdict, items, more);
    return items[0];
  });

const detailOf = (id, expected = {}) =>
  eventually(async () => {
    const detail = await pages().detail(id, ANN);
    expect(detail).toMatchObject(expected);
    return detail;
  });

const stepsIn = ({ plan }) => plan.steps.map(({ action, kind, name }) => `${action} ${kind} ${name}`);

async function restore(id, steps, more = {}) {
  const { events } = await detailOf(id, { phase: "Ready" });
  await eventually(async () => {
    const detail = await pages().detail(id, ANN);
    expect(stepsIn(detail)).toEqual(steps);
    await pages().restore(id, { reason: "It was a mistake", revision: detail.plan.revision, ...more }, ANN);
  });
  return eventually(async () => {
    const detail = await pages().detail(id, ANN);
    expect(detail.events).toHaveLength(events.length + 2);
    return detail;
  });
}

/** Deploys `<name>-a`, and prunes it. */
async function pruned(name, options, claim = "data") {
  const repo = world.repo(name);
  await repo.push({ a: options, b: NO_CLAIMS });
  await world.deployed("prod-1", `${name}-a`);
  const before = await prod.of(`${name}-a`, claim);
  await repo.push({ b: NO_CLAIMS });
  return { before, revert: () => repo.push({ a: options, b: NO_CLAIMS }) };
}

test("a block wins in the count-down, and an approval is undone on the same volume with the same password", async () => {
  await stage.setPolicy({ countdownSeconds: 600 });
  const { before, revert } = await pruned("oops", { templates: { "secret.yaml": PASSWORD, "db.yaml": MOUNTING } });
  const [shown] = await stage.admin.seeing("oops-a", { state: "held", countdownSeconds: 600 });
  expect(undoIn(shown, "PersistentVolumeClaim")).toEqual({ isPossible: true, text: "Recoverable for 7 days" });
  await decide("approve", "oops-a");
  await stage.admin.seeing("oops-a", { state: "approved", startsAt: expect.any(String) });
  await decide("block", "oops-a");
  await stage.setPolicy({ countdownSeconds: 2, recoveryDays: 3 });
  await stage.admin.seeing("oops-a", { state: "blocked", countdownSeconds: 2 });
  await world.afterCollection("prod-1");
  expect([await prod.of("oops-a"), await prod.points("oops-a")]).toEqual([before, []]);

  await decide("approve", "oops-a");
  await world.uninstalled("prod-1", "oops-a");
  await stage.setPolicy({});
  await prod.isKept(before);
  await expect
    .poll(async () => (await stage.client.list(HOLDS))[0].status.events.at(-1).text)
    .toContain(`point keeps PersistentVolume ${before.volume}`);
  expect((await stage.client.list(HOLDS))[0].status.points.savedAt).toBeDefined();
  const id = await prod.point("oops-a");
  const detail = await detailOf(id, {
    cluster: "fleet-default/prod-1",
    volumeBytes: 2 ** 31,
    release: "oops-a/oops-a",
  });
  expect(Math.round((Date.parse(detail.expires) - Date.now()) / DAY_MS)).toBe(3);
  expect(detail.afterwards).toMatch(/^Restore the paths of GitRepo oops. Fleet then deploys/);
  const viewer = { user: "bob", may: (permission) => permission !== "restore" };
  await expect(pages().restore(id, { revision: detail.plan.revision }, viewer)).rejects.toMatchObject({ status: 403 });
  await expect(pages().restore(id, { revision: "older" }, ANN)).rejects.toMatchObject({ status: 409 });

  const restored = await restore(id, ["bind PersistentVolumeClaim data", "create Secret password"]);
  expect(restored.phase).toBe("Restored");
  await revert();
  await world.deployed("prod-1", "oops-a");
  await expect.poll(async () => (await world.deployment("prod-1", "oops-a")).status.ready).toBe(true);
  expect(await prod.of("oops-a")).toEqual(before);

  const audited = async () => (await stage.client.list(AUDIT_ENTRIES)).filter(({ spec }) => spec.about === "recovery");
  await expect
    .poll(async () => (await audited()).map(({ spec }) => [spec.kind, spec.by]))
    .toEqual([
      ["point-made", "admin"],
      ["restore-started", "ann"],
      ["restored", undefined],
    ]);
  const stored = await Promise.all([RECOVERY_POINTS, RECOVERY_PARTS].map((type) => prodClient().list(type)));
  for (const text of [before.password, atob(before.password)])
    expect(JSON.stringify([stored, restored, await audited()])).not.toContain(text);
});

describe.concurrent("with a route", () => {
  test("git came back first: nothing is overwritten until a swap, which keeps what it replaces", async () => {
    const templates = { "secret.yaml": PASSWORD, "db.yaml": statefulSet("Delete") };
    const { before, revert } = await pruned("first", { templates }, "store-db-0");
    await decide("approve", "first-a");
    await world.uninstalled("prod-1", "first-a");
    await prod.isKept(before);
    const id = await prod.point("first-a");
    await revert();
    await world.deployed("prod-1", "first-a");
    const empty = await prod.of("first-a", "store-db-0");
    expect([empty.volume === before.volume, empty.password === before.password]).toEqual([false, false]);

    const swaps = ["swap Secret password", "swap PersistentVolumeClaim data", "swap PersistentVolumeClaim store-db-0"];
    expect((await restore(id, swaps)).events.at(-1).text).toMatch(/^Only a swap can restore/);
    expect(await prod.of("first-a", "store-db-0")).toEqual(empty);
    await expect(pages().restore(id, { swap: true }, ANN)).rejects.toThrow("type the name first-a");
    const { events } = await restore(id, swaps, { swap: true, confirm: "first-a" });
    expect(events.at(-1).text).toBe("All that it saved is on the cluster again");
    expect(await prod.of("first-a", "store-db-0")).toEqual(before);

    await prod.isKept(empty);
    const replaced = await prod.point("first-a");
    await eventually(() => pages().end(replaced, { reason: "They were empty", confirm: "first-a" }, ANN));
    await prod.isDeleted(empty);
    expect(await prod.of("first-a", "store-db-0")).toEqual(before);
  });

  test("a claim that an upgrade drops is kept, warned of a day before, extended, and freed when its time is up", async ({
    expect,
  }) => {
    const { push } = await upgrades.installed("drops", withValues({ claims: ["data", "other"] }));
    const [before, other] = [await prod.of("drops-a"), await prod.of("drops-a", "other")];
    await push(NO_CLAIMS);
    await upgrades.decide("approve", "drops-a");
    await Promise.all([before, other].map(prod.isKept));
    const id = await prod.point("drops-a");
    await prod.endsIn(id, DAY_MS - 1000);
    await expect
      .poll(receiver.accepted)
      .toContainEqual(expect.objectContaining({ event: "recovery-points-ending", url: `${DASHBOARD}/recovery/${id}` }));
    const { expires } = JSON.parse((await command("restore", id, "--extend", "2", "--json")).text);
    expect(Math.round((Date.parse(expires) - Date.now()) / DAY_MS)).toBe(3);

    // As if the agent had been offline for two hours, and the point's time had counted meanwhile.
    const madeAgo = (ms) => ({ events: [{ kind: "point-made", text: "", at: new Date(Date.now() - ms) }] });
    await prodClient().patch(RECOVERY_POINTS, { name: id }, { status: { ...madeAgo(7200_000), expires: new Date() } });
    await expect.poll(async () => Math.round((Date.parse((await detailOf(id)).expires) - Date.now()) / DAY_MS)).toBe(7);
    await prodClient().patch(RECOVERY_POINTS, { name: id }, { status: madeAgo(0) });

    // An admin takes one of the two volumes for another claim.
    await prodClient().patch(
      VOLUMES,
      { name: other.volume },
      { spec: { claimRef: { name: "mine", uid: null, resourceVersion: null } } },
    );
    await prodClient().create(CLAIMS, claimOf("drops-a", "mine"));
    await prod.of("drops-a", "mine");
    await prod.endsIn(id, 0);
    await prod.isDeleted(before);
    await detailOf(id, { phase: "Ended" });
    expect(await prod.of("drops-a", "mine")).toEqual({ ...other, policy: "Retain" });
    expect((await prodClient().list(RECOVERY_PARTS)).filter(({ metadata }) => metadata.name.startsWith(id))).toEqual(
      [],
    );
  });

  test("the password is saved when the claim outlives its release, and the command line restores it", async ({
    expect,
  }) => {
    const templates = { "secret.yaml": PASSWORD, "db.yaml": statefulSet("Retain") };
    const repo = world.repo("outlives");
    await repo.push({ a: { templates, ...NO_CLAIMS }, b: NO_CLAIMS });
    const before = await prod.of("outlives-a", "store-db-0");
    await expect.poll(async () => (await world.deployment("prod-1", "outlives-a")).status.release).toBeDefined();
    await repo.push({ b: NO_CLAIMS });
    const { risk, plans } = await decide("approve", "outlives-a");
    expect([risk, plans[0].notes.join()]).toEqual([
      "outage",
      expect.stringContaining("keeps the Secret outlives-a/password for 7 days"),
    ]);
    await world.uninstalled("prod-1", "outlives-a");
    const id = await prod.point("outlives-a");
    const { points } = JSON.parse((await command("restore", "--json")).text);
    expect(points).toContainEqual(
      expect.objectContaining({ id, cluster: "fleet-default/prod-1", release: "outlives-a/outlives-a" }),
    );
    await expect(command("restore", id)).rejects.toThrow("pass --yes");
    expect(await command("restore", id, "--yes")).toEqual({
      status: 0,
      text: expect.stringContaining("Fleet then deploys"),
    });
    expect(await prod.of("outlives-a", "store-db-0")).toEqual(before);
  });
});

test("a point that cannot be made stops even what the policy lets through, until it is approved for good", async () => {
  const refusing = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: full }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [holdfast.internal], apiVersions: ["*"], operations: [CREATE], resources: [recoveryparts] }]
  validations: [{ expression: "false", message: There is no room }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: full }
spec: { policyName: full, validationActions: [Deny] }`;
  const { kubectl } = stage.sandbox.cluster("prod-1");
  await kubectl(["apply", "-f", "-"], refusing);
  await stage.setPolicy({ hold: [] });
  const { before } = await pruned("full", {});
  const message = expect.stringMatching(
    /^Nothing was deleted, because no recovery point could be made.*There is no room/,
  );
  await stage.admin.seeing("full-a", { state: "held", message });
  await decide("approve", "full-a");
  await expect.poll(() => stage.admin.history("full-a")).toEqual(["held", "lapsed", "approved", "lapsed"]);
  await world.afterCollection("prod-1");
  expect(await prod.of("full-a")).toEqual(before);

  await decide("approve", "full-a", { recovery: "none" });
  await prod.isDeleted(before);
  await Promise.all([kubectl(["delete", "-f", "-"], refusing), stage.setPolicy({})]);
});

test("where the driver goes too, the plan says that there is no undo, and a snapshot is waited for", async () => {
  const group = "snapshot.storage.k8s.io";
  const annotations = { "api-approved.kubernetes.io": "unapproved, a stand-in for tests" };
  const definition = (kind, plural, scope) => {
    const { spec, ...crd } = crdOf(kind, group, { name: `${plural}.${group}`, annotations });
    spec.versions[0].schema.openAPIV3Schema["x-kubernetes-preserve-unknown-fields"] = true;
    return { ...crd, spec: { ...spec, scope, names: { kind, plural } } };
  };
  const [classes, snapshots] = [
    { apiVersion: `${group}/v1`, kind: "VolumeSnapshotClass", plural: "volumesnapshotclasses" },
    { apiVersion: `${group}/v1`, kind: "VolumeSnapshot", plural: "volumesnapshots" },
  ];
  await installCrds(prodClient(), [
    definition(classes.kind, classes.plural, "Cluster"),
    definition(snapshots.kind, snapshots.plural, "Namespaced"),
  ]);
  const driver = "disk.sandbox.internal";
  await prodClient().create(classes, { ...classes, metadata: { name: "disks" }, driver, deletionPolicy: "Retain" });
  const { before } = await pruned("driver", {
    templates: {
      "driver.yaml": `{ apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: { name: ${driver} }, spec: {} }`,
    },
  });
  expect(undoIn(await decide("approve", "driver-a", { recovery: "backup" }), "PersistentVolumeClaim")).toEqual({
    isPossible: false,
    text: `Cannot be undone: its storage driver, ${driver}, is removed`,
    backup: { by: "snapshot", name: "disks" },
  });
  await stage.admin.seeing("driver-a", { message: expect.stringContaining("Waiting for VolumeSnapshot driver-a/") });
  await world.afterCollection("prod-1");
  expect(await prod.of("driver-a")).toEqual(before);

  const [snapshot] = await prodClient().list(snapshots);
  expect(snapshot.spec).toEqual({ source: { persistentVolumeClaimName: "data" }, volumeSnapshotClassName: "disks" });
  await prodClient().patch(snapshots, snapshot.metadata, { status: { readyToUse: true } });
  await prod.isDeleted(before);
  await detailOf(await prod.point("driver-a"), { backups: [expect.stringContaining(snapshot.metadata.name)] });
});

describe("with no route", () => {
  const approveOnEdge = async (name, ...more) => {
    const [attempt] = (await guard.attemptsOn(name)).filter(({ status }) => status.phase === "Held");
    return onEdge("guard", "approve", attempt.metadata.name, "--yes", "--countdown=0", ...more);
  };

  test("the plan promises nothing, and the guard keeps the claim and the password that an upgrade drops until their time is up", async () => {
    const repo = world.repo("far", { targets: [{ clusterName: "edge-1" }] });
    await repo.push({ a: { templates: { "secret.yaml": PASSWORD } } });
    await world.deployed("edge-1", "far-a");
    const before = await edge.of("far-a");
    await repo.push({ a: NO_CLAIMS });
    const [shown] = await upgrades.held("far-a", "data-loss", "edge-1");
    expect(undoIn(shown, "PersistentVolumeClaim").text).toMatch(/^Cannot be undone: the gate cannot read the cluster/);
    await upgrades.decide("approve", "far-a", "data-loss", "edge-1");
    await edge.isKept(before);
    const [point, ...others] = await edgeClient().list(RECOVERY_POINTS);
    const { plan } = JSON.parse((await onEdge("restore", point.metadata.name, "--dry-run", "--json")).text);
    expect([stepsIn({ plan }), others]).toEqual([["bind PersistentVolumeClaim data", "create Secret password"], []]);
    await edge.endsIn(point.metadata.name, 0);
    await edge.isDeleted(before);
  });

  test("a namespace comes back with its claim and its Secret", async () => {
    await guard.kubectl("create namespace team");
    await guard.kubectl("-n team create secret generic password --from-literal=password=correct-horse");
    await guard.addClaim("team", "data");
    const before = await edge.of("team");
    await expect(guard.kubectl("delete namespace team")).rejects.toThrow("refuses");
    expect((await approveOnEdge("team")).text).toContain("Recoverable for 7 days");
    const id = await edge.point("Namespace team");
    // It is still terminating, so the restore has to wait.
    expect((await onEdge("restore", id, "--yes")).status).toBe(0);
    expect(await edge.of("team")).toEqual(before);
    expect((await edgeClient().get(NAMESPACES, { name: "team" })).status.phase).toBe("Active");
    expect(await edge.points("PersistentVolumeClaim team/data")).toEqual([]);
  });

  test("a CRD comes back with all its objects, and none is collected for an owner of the past", {
    timeout: 900_000,
  }, async () => {
    const crd = crdOf("Note", "recovery.example.com");
    crd.spec.versions[0].schema.openAPIV3Schema["x-kubernetes-preserve-unknown-fields"] = true;
    await installCrds(edgeClient(), [crd]);
    const type = { apiVersion: "recovery.example.com/v1", kind: "Note", plural: "notes" };
    const add = (name, owner, bytes = 100) => {
      const ownerReferences =
        owner &&
        [{ ...owner, ...owner.metadata }].map(({ apiVersion, kind, name, uid }) => ({ apiVersion, kind, name, uid }));
      const metadata = { namespace: "default", name, ownerReferences };
      return edgeClient().create(type, {
        apiVersion: type.apiVersion,
        kind: type.kind,
        metadata,
        text: randomBytes(bytes).toString("base64"),
      });
    };
    const secret = await edgeClient().create(SECRETS, {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace: "default", name: "owner" },
    });
    const parent = await add("parent", secret, 900_000);
    const limit = pLimit(16);
    await Promise.all(
      Array.from({ length: MANY - 1 }, (_, at) => limit(() => add(`note-${at}`, at % 2 ? parent : undefined))),
    );
    const textsOf = async () => (await edgeClient().list(type)).map(({ metadata, text }) => [metadata.name, text]);
    const before = await textsOf();
    const { name } = crd.metadata;
    await expect(guard.kubectl(`delete crd ${name} --wait=false`)).rejects.toThrow("refuses");

    const large = await Promise.all(
      Array.from({ length: 28 }, (_, at) => limit(() => add(`large-${at}`, undefined, 900_000))),
    );
    await expect(approveOnEdge(name)).rejects.toThrow(/Nothing was deleted.*at most 20,000 objects and 32 MiB/);
    for (const { metadata } of large) await edgeClient().delete(type, metadata);
    expect(await textsOf()).toEqual(before);

    await approveOnEdge(name);
    await expect.poll(() => edgeClient().find(CRDS, { name }), { timeout: 600_000 }).toBeUndefined();
    await edgeClient().delete(SECRETS, secret.metadata);
    const id = await edge.point(`CustomResourceDefinition ${name}`);
    expect((await edgeClient().get(RECOVERY_POINTS, { name: id })).status.parts.length).toBeGreaterThan(1);
    expect((await onEdge("restore", id, "--yes")).status).toBe(0);
    expect(await textsOf()).toEqual(before);
    const restored = await edgeClient().list(type, { metadataOnly: true });
    const { uid } = restored.find(({ metadata }) => metadata.name === "parent").metadata;
    const owners = restored.flatMap(({ metadata }) => metadata.ownerReferences ?? []).map((one) => one.uid);
    expect(owners).toEqual(Array(MANY / 2 - 1).fill(uid));
  });
});
