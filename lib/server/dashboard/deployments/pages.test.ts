import { createHash } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { bundle, cluster, deployment, gitRepo, object, ownedBy, release } from "@/lib/analysis/pending/world.fixture";
import { takeSnapshot } from "@/lib/analysis/snapshot/take";
import { base64, sourceOf, stagedOn } from "@/lib/analysis/upgrade/staged.fixture";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { trimmedDeployment } from "@/lib/cluster/trimmed-deployment";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { KubeError } from "@/lib/kube/errors";
import { Dashboard } from "../dashboard";
import { waitBriefly } from "../wait-briefly";
import { objectsOf } from "./objects";
import { DeploymentPages } from "./pages";

vi.mock("../wait-briefly", async (original) => {
  const real = await original();
  return { ...real, waitBriefly: vi.fn(real.waitBriefly) };
});

const [APP, PROD] = ["fleet-default/app", "fleet-default/prod-1"];
const [EARLIER, FAILED_AT, LATER] = ["01", "02", "03"].map((minute) => `2030-01-10T00:${minute}:00Z`);
const WEB = { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name: "web" };
const query = (params = {}) => new URLSearchParams(params);

const seen = (it) => ({ ...it, status: { ...it.status, agent: { lastSeen: FAILED_AT } } });
const app = (status, { name = "app", spec, ...more } = {}) =>
  deployment(name, {
    ...more,
    spec: { stagedDeploymentID: `s-${name}:1`, ...spec },
    status: { ready: true, nonModified: true, ...status },
  });
const failing = (message, type = "Deployed") => ({
  appliedDeploymentID: "s-old:1",
  conditions: [{ type, status: "False", message, lastUpdateTime: FAILED_AT }],
});
const UNREADY = {
  ready: false,
  resources: [WEB, { apiVersion: "v1", kind: "Service", namespace: "shop", name: "web" }],
  nonReadyStatus: [{ ...WEB, summary: { message: ["Available: 0/1"] } }],
};

function pod(name, owner, waiting, terminated = {}) {
  const container = { name: "app", restartCount: 4, state: { waiting }, lastState: { terminated } };
  return object("Pod", `shop/${name}`, {
    metadata: ownedBy(object("ReplicaSet", `shop/${owner}`)),
    status: { containerStatuses: [container] },
  });
}
const CRASHING = pod("web-5d-x", "web-5d", { reason: "CrashLoopBackOff" }, { exitCode: 1 });
const warning = (kind, name, reason, message) =>
  object("Event", `shop/${name}.${reason}`, {
    type: "Warning",
    reason,
    message,
    involvedObject: { kind, namespace: "shop", name },
  });

function dashboardOf(source) {
  const dashboard = new Dashboard({ source, name: "test" });
  onTestFinished(() => dashboard.close());
  return dashboard;
}
const fleetOf = (objects, downstream) => sourceOf([seen(cluster("prod-1")), bundle("app"), ...objects], downstream);
const detailOf = (objects, downstream) => dashboardOf(fleetOf(objects, downstream)).deployments.deployment(APP, PROD);

test("the overview's number leads to the deployment, and that to its pod's reason and events", async () => {
  const downstream = [
    release("shop/app", [], { revision: 1, status: "superseded" }),
    release("shop/app", [], { revision: 2 }),
    CRASHING,
    pod("web-admin-7f-y", "web-admin-7f", { reason: "ErrImagePull" }),
    warning("Pod", "web-5d-x", "BackOff", "Back-off restarting failed container app"),
    warning("ReplicaSet", "web-5d", "FailedCreate", "exceeded quota: team"),
    warning("Pod", "web-admin-7f-y", "Failed", "Another release's"),
  ];
  const dashboard = dashboardOf(fleetOf([app(UNREADY), app({}, { name: "fine" }), bundle("fine")], downstream));
  expect((await dashboard.status()).deploymentStates).toEqual({ "Not Ready": 1, Ready: 1 });
  const { rows } = dashboard.deployments.list(query({ ready: "false" }));
  expect(rows).toMatchObject([{ bundle: APP, cluster: PROD, reason: "Deployment web is not Ready.", chart: "app" }]);
  const from = { reason: rows[0].reason, reasonFrom: { bundle: APP, cluster: PROD } };
  expect(dashboard.bundles(query()).rows[0]).toMatchObject(from);
  expect(dashboard.clusters(query()).rows[0]).toMatchObject(from);

  const { diagnosis, objects, revisions, targeting } = await dashboard.deployments.deployment(APP, PROD);
  expect(diagnosis.pods).toMatchObject([
    { name: "web-5d-x", reason: "container app: CrashLoopBackOff, last exit code 1", restarts: 4 },
  ]);
  expect(diagnosis.events.map(({ message }) => message)).toEqual([
    "Back-off restarting failed container app",
    "exceeded quota: team",
  ]);
  expect(objects).toMatchObject([{ state: "not-ready", message: "Available: 0/1" }, { state: "ready" }]);
  expect(revisions.map(({ revision }) => revision)).toEqual([2, 1]);
  expect(targeting).toEqual(["Target 1 selects the clusters with env=prod."]);
});

test("with no route, it has all that Fleet reports, the chart from the bundle's files, and unknown pods", async () => {
  const [, , staged, content] = stagedOn({ spec: { paused: false }, status: UNREADY });
  const applied = { ...staged, status: { ...staged.status, appliedDeploymentID: "s-new:2" } };
  const detail = await detailOf([applied, content]);
  expect(detail).toMatchObject({ chart: "app 2.0.0", reason: "Deployment web is not Ready.", revision: 1 });
  expect(detail.objects[0]).toMatchObject({ name: "web", message: "Available: 0/1" });
  expect(detail.diagnosis).toMatchObject({ pods: [], podsUnknown: expect.stringContaining("holds nothing") });
});

test("the chart of an upgrade that failed is not the one that runs", async () => {
  const downstream = [
    release("shop/app", [], { chart: "old" }),
    release("shop/app", [], { revision: 2, status: "failed", chart: "new" }),
  ];
  const { deployments } = dashboardOf(fleetOf([app(failing("failed"))], downstream));
  expect(await deployments.deployment(APP, PROD)).toMatchObject({
    chart: "old",
    revisions: [{ chart: "new" }, { chart: "old" }],
  });
  expect((await deployments.bundle(APP)).charts).toEqual([{ chart: "old", clusters: 1 }]);
});

test("an object is not called Ready where the agent does not look, or does not tell", async () => {
  const stateOf = async (status, spec) => (await detailOf([app(status, { spec })])).objects.at(-1).state;
  expect(await stateOf({ resources: [WEB] }, { paused: true })).toBe("was-ready");
  const ten = Array.from({ length: 10 }, (_, at) => ({ ...WEB, name: `other-${at}` }));
  expect(await stateOf({ resources: [WEB], nonReadyStatus: ten })).toBe("unknown");
});

test("the store's copy of a deployment lists an object that is not Ready once", () => {
  expect(objectsOf(trimmedDeployment(app(UNREADY)), true).map(({ state }) => state)).toEqual(["not-ready", "ready"]);
});

test("while a new version is being read, its objects are not those of the old one", async () => {
  const at = (resourceVersion, status) => fleetOf([app(status, { metadata: { resourceVersion } })], [CRASHING]);
  const source = { ...at("1", { resources: [WEB] }) };
  const live = { clientOf: () => ({ list: () => new Promise(() => {}) }) };
  const pages = new DeploymentPages(source, live, dashboardOf(source).pending, () => true);
  await pages.deployment(APP, PROD);
  Object.assign(source, at("2", UNREADY));
  waitBriefly.mockImplementation(async () => {});
  onTestFinished(() => waitBriefly.mockReset());
  const { objects, isReading } = await pages.deployment(APP, PROD);
  expect([objects[0].state, isReading]).toEqual(["not-ready", true]);
});

test("pods are read while the agent is still deploying a new version", async () => {
  const deploying = app({ resources: [WEB], appliedDeploymentID: "s-old:1" });
  expect((await detailOf([deploying], [CRASHING])).diagnosis.podCount).toBe(1);
});

test("Helm's error stays while the version that mends it is held", async () => {
  const annotations = { [HELD_UPGRADE.entry]: "1", [HELD_UPGRADE.from]: "s-old:1" };
  const spec = { deploymentID: "", paused: true };
  const held = app(failing("not installed: timed out", "Installed"), { spec, metadata: { annotations } });
  expect((await detailOf([held])).error.message).toBe("timed out");
});

const secret = (id, data, time = EARLIER) =>
  object("Secret", id, {
    metadata: { managedFields: [{ time }] },
    data: Object.fromEntries(Object.entries(data).map(([key, text]) => [key, base64(text)])),
  });

const contentOf = (name, files) => ({ ...stagedOn({ files })[3], metadata: { name } });

/** An error that quotes an inline value, one from a Secret downstream, and another Secret's. */
function quoting({ valuesWrittenAt } = {}) {
  const values = JSON.stringify({ motto: "zqinline" });
  const message = 'Service "web" is invalid: Kyverno dislikes zqinline, "ZQFROM" and zqother';
  const spec = { valuesHash: createHash("sha256").update(values).digest("hex") };
  const options = { helm: { valuesFrom: [{ secretKeyRef: { name: "more" } }] } };
  return [
    [app(failing(message), { spec, options }), secret("cluster-prod-1/app", { values }), contentOf("s-app")],
    [secret("shop/more", { "values.yaml": "a: zqfrom" }, valuesWrittenAt), secret("shop/other", { a: "zqother" })],
  ];
}

test("Helm's error is masked with the release's secrets", async () => {
  expect((await detailOf(...quoting())).error).toMatchObject({
    message: 'Service "web" is invalid: Kyverno dislikes (hidden), "(hidden)" and (hidden)',
    isCut: false,
  });
});

test("where its secrets are not all known, an error keeps only its public words", async () => {
  const message = 'Service "web" is invalid: (hidden), "(hidden)" and (hidden)';
  const [management, downstream] = quoting();
  expect((await detailOf(management)).error).toMatchObject({ message, isCut: true });
  expect((await detailOf(...quoting({ valuesWrittenAt: LATER }))).error).toMatchObject({ message, isCut: true });
  const source = fleetOf(management, downstream);
  const { snapshot } = await takeSnapshot(source);
  expect(JSON.stringify(snapshot.management.objects.map(({ status }) => status))).not.toMatch(/zq/i);
  for (const one of [source, snapshotSource(snapshot)])
    expect(dashboardOf(one).bundles(query()).rows[0].reason).toBe(`The agent could not deploy it: ${message}.`);
});

test.each([
  ["s-chart", { "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0", "values.yaml": "password: zqfile" }, false],
  ["s-kustomized", { "kustomization.yaml": "secretGenerator: [{ name: a, literals: [zqfile] }]" }, true],
  ["s-broken", { "secret.yaml": "kind: Secret\nstringData: { a: zqfile" }, true],
])("an error does not show a secret from the bundle's files: %s", async (name, files, isCut) => {
  const spec = { deploymentID: `${name}:1`, stagedDeploymentID: `${name}:1` };
  const { error } = await detailOf(
    [app(failing("invalid source zqfile"), { spec }), contentOf(name, files)],
    [CRASHING],
  );
  expect(error).toMatchObject({ message: "invalid source (hidden)", isCut });
});

test("a pod's reason and a hook's output hide what is secret", async () => {
  const pulling = pod("web-5d-x", "web-5d", { reason: "ImagePullBackOff", message: "Back-off" });
  pulling.status.containerStatuses[0].image = "zqknown/web";
  const hooked = pod("web-5d-y", "web-5d", { reason: "PostStartHookError", message: "failed: zqvault" });
  const { diagnosis } = await detailOf([app(UNREADY)], [pulling, hooked, secret("shop/other", { a: "zqknown" })]);
  expect(diagnosis.pods).toMatchObject([
    { reason: expect.stringContaining("for (hidden)/web") },
    { message: undefined, lastWords: "failed: (hidden)" },
  ]);
});

test("a chart's own refusal is shown with no route", async () => {
  const files = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 2.0.0\n",
    "templates/a.yaml": '{{ fail (printf "Purchase a licence, %s" .Values.who) }}',
  };
  const message = "execution error at (app/templates/a.yaml:1:3): Purchase a licence, zqwho";
  const [, , staged, content] = stagedOn({ files, spec: { deploymentID: "s-refusing:2" }, status: failing(message) });
  expect((await detailOf([staged, { ...content, metadata: { name: "s-refusing" } }])).error.message).toBe(
    message.replace("zqwho", "(hidden)"),
  );
});

test("what a container wrote may have a secret that no Secret has", async () => {
  const downstream = [
    pod("web-5d-x", "web-5d", { reason: "RunContainerError", message: "exec zqknown" }, { message: "bad key zqvault" }),
    warning("Pod", "web-5d-x", "Unhealthy", "Readiness probe failed: zqvault"),
    secret("shop/other", { a: "zqknown" }),
  ];
  const { diagnosis } = await detailOf([app(UNREADY)], downstream);
  expect(diagnosis.pods).toMatchObject([{ message: "exec (hidden)", lastWords: "bad key (hidden)" }]);
  expect(diagnosis.events).toMatchObject([{ message: "Readiness probe failed: (hidden)" }]);
});

test("a wait for a dependency is no error, also in a snapshot", async () => {
  const waiting = app(failing("dependent bundle(s) are not ready: [db]"), { spec: { dependsOn: [{ name: "db" }] } });
  const source = fleetOf([waiting, app(UNREADY, { name: "db" })]);
  for (const one of [source, snapshotSource((await takeSnapshot(source)).snapshot)])
    expect(await dashboardOf(one).deployments.deployment(APP, PROD)).toMatchObject({
      error: undefined,
      waits: [{ kind: "dependency", bundles: ["fleet-default/db"] }],
      dependsOn: ["fleet-default/db"],
    });
});

function liveWith(status, list) {
  const source = fleetOf([app(status)], [CRASHING]);
  const client = { list: vi.fn(list) };
  const pages = new DeploymentPages(source, { clientOf: () => client }, dashboardOf(source).pending, () => true);
  return { client, ask: () => pages.deployment(APP, PROD) };
}

test("an open page lists pods and events once in a while, and never for what is Ready", async () => {
  const { client, ask } = liveWith(UNREADY, async () => []);
  await Promise.all([ask(), ask()]);
  await ask();
  expect(client.list.mock.calls.map(([type]) => type.plural)).toEqual(["pods", "events"]);
  const well = liveWith({ resources: [WEB] }, async () => []);
  expect((await well.ask()).diagnosis).toBeUndefined();
  expect(well.client.list).not.toHaveBeenCalled();
});

test("a missing right leaves the pods and the events unknown", async () => {
  const { ask } = liveWith(UNREADY, ({ plural }) => Promise.reject(new KubeError(403, `May not list ${plural}`)));
  expect((await ask()).diagnosis).toMatchObject({
    podsUnknown: "May not list pods",
    eventsUnknown: "May not list events",
  });
});

test("a bundle has its source without a credential, and the error that keeps it from its clusters", async () => {
  const repo = gitRepo("infra", { repo: "https://robot:zqtoken@github.com/acme/infra", branch: "main" });
  const conditions = [{ type: "Ready", status: "False", reason: "Error", message: "targeting error: zqvalue" }];
  const broken = { ...bundle("broken"), status: { conditions } };
  const detail = await dashboardOf(fleetOf([repo, broken])).deployments.bundle("fleet-default/broken");
  expect(detail.origin).toMatchObject({
    repo: "https://github.com/acme/infra",
    ref: "main",
    error: "Fleet cannot deploy the Bundle: targeting error: (hidden)",
  });
  expect(detail).toMatchObject({ state: "Error Applied", reason: detail.origin.error });
});

test("a deployment that does not exist says why not", async () => {
  const { deployments } = dashboardOf(fleetOf([cluster("lab", { env: "test" })]));
  await expect(deployments.deployment(APP, "fleet-default/lab")).rejects.toThrow("Its labels do not meet env=prod.");
});

test("a visitor of another workspace finds none of it", async () => {
  const far = { ...cluster("far"), metadata: { namespace: "lab", name: "far" } };
  const whole = dashboardOf(fleetOf([app(UNREADY), far], [CRASHING]));
  const { deployments } = whole.within({ user: "a", may: (_, workspace) => workspace === "lab" });
  expect(deployments.list(query({ cluster: PROD })).total + deployments.list(query({ bundle: APP })).total).toBe(0);
  for (const ask of [
    () => deployments.bundle(APP),
    () => deployments.cluster(PROD),
    () => deployments.deployment(APP, PROD),
  ])
    await expect(ask()).rejects.toThrow(/^There is no .* in the workspaces that you may see\.$/);
});
