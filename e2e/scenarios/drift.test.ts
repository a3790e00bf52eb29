import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse as words } from "shell-quote";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { PACE } from "@/lib/analysis/drift-scan/cluster-scan";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { openLive } from "@/lib/cluster/open";
import { decodeRecord, isReleaseSecret } from "@/lib/helm/release";
import { SECRETS } from "@/lib/kube/resources";
import { Drift } from "@/lib/server/dashboard/drift";
import { eventually } from "./support/admin";
import { IS_V013, useStage } from "./support/stage";
import { worldOf } from "./support/world";

const stage = useStage([{ name: "prod-1", labels: {}, route: "secret" }], { gated: false, watchesDrift: true });
const world = worldOf(stage);
const FLAGS = Array.from({ length: 12 }, (_, index) => `flag-${index}`);

const TEMPLATES = {
  "flags.yaml": FLAGS.map(
    (name) => `---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}, data: {mode: a}}\n`,
  ).join(""),
  "noisy.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: { name: noisy }
spec:
  selector: { matchLabels: { app: noisy } }
  template:
    metadata: { labels: { app: noisy } }
    spec:
      hostNetwork: false
      automountServiceAccountToken: false
      tolerations: []
      volumes: [{ name: settings, configMap: { name: settings, defaultMode: 0644 } }]
      containers:
        - name: app
          image: registry.example.com/app:1
          args: ["--login={{ .Values.password }}"]
          env: [{ name: API_TOKEN, value: "" }]
          resources: { limits: { cpu: 2000m, memory: 1024Mi } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: login }, stringData: { user: app, password: "{{ .Values.password }}" } }
---
{ apiVersion: v1, kind: Service, metadata: { name: web }, spec: { ports: [{ port: 80 }] } }
---
{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: reader, namespace: ignored }, rules: [] }
`,
  "hook.yaml": `apiVersion: v1
kind: ServiceAccount
metadata:
  name: some-operator
  annotations: { helm.sh/hook: "pre-install, pre-upgrade" }
  labels: { foo: bar }
`,
};

const kubectl = (line, stdin?) =>
  stage.sandbox.cluster("prod-1").kubectl(["-n", "shop-app", ...line.split(" ")], stdin);
const holdfast = (...args) =>
  new Promise((resolve) =>
    execFile("node", ["bin/holdfast.js", ...args], (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

async function drift(...source) {
  const { status, stdout } = await holdfast(
    "drift",
    "--json",
    ...(source.length ? source : ["--kubeconfig", stage.sandbox.kubeconfig]),
  );
  expect(stdout).not.toMatch(/LEAK|TEVBS/);
  const report = JSON.parse(stdout);
  const lines = [...report.resources, ...report.additions]
    .filter(({ bundle }) => bundle === "shop-app")
    .map(({ state, name, owner, differences }) => {
      const changes = differences.filter(({ verdict }) => ["drift", "added", "unknown"].includes(verdict));
      return [
        owner ? "not-owned" : state,
        name,
        ...changes.map(({ path, by }) => `${path} ${by?.manager ?? "nobody"}`).sort(),
      ].join(" ");
    });
  return { status, lines: lines.sort(), unread: report.unread };
}

async function live(choice = { kubeconfig: stage.sandbox.kubeconfig }) {
  const { source } = await openLive(choice, []);
  await source.connected();
  onTestFinished(() => source.close());
  return source;
}

beforeAll(async () => {
  await world
    .repo("shop")
    .push({ app: { templates: TEMPLATES, helm: { values: { greeting: "hello", password: "LEAK-first" } } } });
  await world.deployed("prod-1", "shop-app");
});

test("a release that nobody has touched shows nothing", async () => {
  expect(await drift()).toEqual({ status: 0, lines: [], unread: [] });
});

/** The drift pages over watches, which nobody asks to check. */
async function watching(source) {
  const driftScan = new DriftScan(source);
  driftScan.watch(() => {});
  onTestFinished(() => driftScan.stop());
  const list = () => new Drift(source, driftScan).list(new URLSearchParams({ bundle: "fleet-default/shop-app" }));
  const rows = async () => (await list()).rows.map(({ state, name }) => `${state} ${name}`).sort();
  await driftScan.settled();
  return { list, shows: (expected) => expect.poll(rows, { interval: 50 }).toEqual(expected) };
}

test("an addition that Fleet does not see shows by itself, and only that object is read", async () => {
  const source = await live();
  const { list, shows } = await watching(source);
  expect(await list()).toMatchObject({ rows: [], coverage: { checked: 1, watched: 1, behind: [] } });
  await kubectl("annotate configmap flag-0 note=first");
  await shows(["added flag-0"]);
  const calls = vi.spyOn(source.routes.clientOf("fleet-default/prod-1"), "call");
  await kubectl('patch deployment noisy --subresource=status -p {"status":{"collisionCount":7}}');
  await kubectl("annotate configmap flag-0 note-");
  await shows([]);
  expect(calls.mock.calls.map(([{ path }]) => path).filter((path) => path.includes("/shop-app/"))).toEqual([
    "/api/v1/namespaces/shop-app/secrets",
    "/api/v1/namespaces/shop-app/configmaps/flag-0",
  ]);
  await kubectl("set env deployment/app DEBUG=1");
  await shows(["added app"]);
  expect((await list()).rows).toMatchObject([{ managers: ["kubectl-set"], fleetReports: false }]);
});

const POD = "/spec/template/spec";
const EDITS = [
  `added app ${POD}/containers/0/env/0 kubectl-set`,
  "extra copy",
  "missing web",
  ...FLAGS.map((name) => `modified ${name} /data/mode kubectl-patch`),
  "modified login /stringData/password kubectl-patch",
  `modified noisy ${POD}/automountServiceAccountToken nobody ${POD}/hostNetwork kubectl-patch`,
  "modified some-operator /metadata/labels/foo kubectl-label",
  "not-owned settings /metadata/labels/objectset.rio.cattle.io~1hash nobody",
].sort();

const ROWS = EDITS.map((line) => line.split(" ", 2).join(" "));

test("every edit is found, with the program that made it", async () => {
  const { shows } = await watching(await live());
  const { metadata } = JSON.parse(await kubectl("get configmap flag-0 -o json"));
  await kubectl(
    "create -f -",
    stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "copy", labels: metadata.labels } }),
  );
  await kubectl(`patch configmap ${FLAGS.join(" ")} -p {"data":{"mode":"b"}}`);
  await kubectl('patch secret login -p {"stringData":{"password":"LEAK-second"}}');
  await kubectl(
    'patch deployment noisy -p {"spec":{"template":{"spec":{"hostNetwork":true,"automountServiceAccountToken":null}}}}',
  );
  await kubectl("delete service web");
  await kubectl("label serviceaccount some-operator foo=baz --overwrite");
  await kubectl("label configmap settings objectset.rio.cattle.io/hash-");
  await shows(ROWS);
  await eventually(async () =>
    expect((await world.deployment("prod-1", "shop-app")).status.modifiedStatus).toHaveLength(10),
  );
  expect(await drift()).toEqual({ status: 1, lines: EDITS, unread: [] });
});

test("a saved snapshot gives the same answer, and holds no secret value", async () => {
  const folder = join(stage.sandbox.dir, "saved");
  expect(await holdfast("snapshot", folder, "--kubeconfig", stage.sandbox.kubeconfig)).toMatchObject({ status: 0 });
  expect(await drift("--snapshot", folder)).toEqual({ status: 1, lines: EDITS, unread: [] });
  const objects = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).items);
  expect(JSON.stringify([objects, objects.filter(isReleaseSecret).map(decodeRecord)])).not.toMatch(/LEAK|TEVBS/);
});

test("a check only reads, lists each kind once, starts no watch, and keeps within its budget", async () => {
  const source = await live();
  const calls = vi.spyOn(source.routes.clientOf("fleet-default/prod-1"), "call");
  const watches = vi.spyOn(source.routes.clientOf("fleet-default/prod-1"), "watch");
  await new DriftScan(source).settled();
  expect(watches.mock.calls.filter(([, { sharesConnection }]) => sharesConnection)).toEqual([]);
  const paths = calls.mock.calls.map(([{ method, path }]) => `${method} ${path}`);
  expect(paths.filter((path) => !path.startsWith("GET "))).toEqual([]);
  expect(paths.filter((path) => path.includes("configmaps"))).toEqual([
    "GET /api/v1/configmaps",
    "GET /api/v1/namespaces/shop-app/configmaps/settings",
  ]);

  calls.mockClear();
  const limited = new DriftScan(source, { ...PACE, requests: 4, windowMs: 3_600_000 });
  void limited.settled();
  await eventually(() => expect(calls).toHaveBeenCalledTimes(4));
  // A whole check without a limit is time enough for a fifth request to have gone out.
  await new DriftScan(await live()).settled();
  expect(calls).toHaveBeenCalledTimes(4);
  expect(limited.clusters()[0].isAwaited()).toBe(true);
});

test("read access is enough, and a kind that may not be read is unknown", async () => {
  const cluster = stage.sandbox.cluster("prod-1");
  const readable =
    "secrets,deployments.apps,configmaps,persistentvolumeclaims,serviceaccounts,clusterroles,horizontalpodautoscalers";
  await cluster.kubectl(["create", "clusterrole", "observer", "--verb=get,list,watch", `--resource=${readable}`]);
  await cluster.kubectl(["create", "clusterrolebinding", "observer", "--clusterrole=observer", "--user=observer"]);
  const config = parse(readFileSync(stage.sandbox.kubeconfig, "utf8"));
  const { context } = config.contexts.find(({ name }) => name === "prod-1");
  config.users.push({
    name: "observer",
    user: { ...config.users.find(({ name }) => name === context.user).user, as: "observer" },
  });
  context.user = "observer";
  const file = join(stage.sandbox.dir, "observer.yaml");
  writeFileSync(file, stringify(config));
  const { lines } = await drift("--kubeconfig", file, "--cluster-context", "fleet-default/prod-1=prod-1");
  expect(lines).toEqual(EDITS.map((line) => (line === "missing web" ? "unknown web" : line)).sort());

  const { list } = await watching(await live({ kubeconfig: file, clusterContexts: ["fleet-default/prod-1=prod-1"] }));
  await expect
    .poll(async () => (await list()).coverage)
    .toMatchObject({
      watched: 0,
      behind: [{ reason: expect.stringContaining("Missing permission to list services") }],
    });
});

/** Someone sets an image by hand, and then git gets a new tag, which is staged. */
async function newTagOverEdit() {
  const cluster = stage.sandbox.cluster("prod-1");
  const templates = {
    "web.yaml": `{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: { containers: [{ name: web, image: "web:{{ .Values.tag }}" }] } }`,
  };
  const push = (tag, fleet = {}) =>
    world.repo("edited").push({ app: { templates, fleet, helm: { values: { greeting: "hello", tag } } } });
  const inRelease = (line) => cluster.kubectl(["-n", "edited-app", ...line.split(" ")]);
  await push(1);
  await world.deployed("prod-1", "edited-app");
  await inRelease("set image pod/web web=web:hotfix");

  await push(2, { paused: true });
  return { cluster, push, image: () => inRelease("get pod web -o jsonpath={.spec..image}") };
}

// Its agent has Helm 3, which patches and does not apply on the server.
test.runIf(IS_V013)("after kubectl set image, a new tag is said to deploy and does", async () => {
  const { push, image } = await newTagOverEdit();
  await stage.admin.upgrades.seeing("edited-app", { plans: [{ upgrade: { warnings: [] } }] });
  await eventually(() => push(2));
  await eventually(async () => expect(await image()).toBe("web:2"));
});

test.skipIf(IS_V013)(
  "after kubectl set image, a new tag is said to fail and does, until the plan's remedy is run",
  async () => {
    const { cluster, push, image } = await newTagOverEdit();
    const warnings = [{ code: "field-conflict", field: "spec.containers[name=web].image" }];
    const [{ plans }] = await stage.admin.upgrades.seeing("edited-app", { plans: [{ upgrade: { warnings } }] });

    await eventually(() => push(2));
    await eventually(async () => {
      const secrets = await cluster.client.list(SECRETS, { namespace: "edited-app", labelSelector: "status=failed" });
      expect(decodeRecord(secrets[0]).info.description).toContain('conflict with "kubectl-set"');
    });
    await cluster.kubectl(words(plans[0].upgrade.warnings[0].fix.split("first run: kubectl ")[1]));
    // Fleet waits longer after each failure, and a new commit ends the wait.
    await eventually(() => push(3));
    await eventually(async () => expect(await image()).toBe("web:3"));
  },
);
