import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import { groupBy } from "@/lib/base/collections";
import { HASH_LABEL } from "@/lib/fleet/types";
import { resource } from "@/lib/kube/object";
import { CONFIG_MAPS, DEPLOYMENTS, SECRETS, SERVICES } from "@/lib/kube/resources";
import type { DriftList } from "@/lib/server/views/drift";
import { startSandbox } from "@/sandbox";
import { objectOf, patchStatus, SERVICE_ACCOUNTS } from "@/sandbox/kubernetes/objects";
import { until } from "@/sandbox/system/wait";
import { report, spread } from "./bench/figures";
import { type RunningDashboard, startDashboard } from "./bench/program";
import { countingRelay } from "./bench/relays";

/** How long an edit by hand takes to show in `GET /api/drift`, and what a cluster with no edits is asked for. */

const BUNDLES = Array.from({ length: 10 }, (_, at) => `app-${at}`);
const EDITS_APART_MS = 1_000;
const POLL_MS = 20;
const PATIENCE_MS = 90_000;
const QUIET_SECONDS = Number(process.env.QUIET_SECONDS ?? 60);
const WIDGETS = resource("bench.example.com/v1", "Widget", "widgets");

const MAIN = { name: "app", image: "registry.example.com/app:1" };
const workload = (name: string) => `---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ${name} }
spec:
  replicas: 0
  selector: { matchLabels: { app: ${name} } }
  template:
    metadata: { labels: { app: ${name} } }
    spec: { containers: [${JSON.stringify(MAIN)}] }
`;
const TEMPLATE = `${["image", "env", "sidecar"].map(workload).join("")}---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: labelled }, data: { mode: a } }
---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: disowned }, data: { mode: a } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: login }, stringData: { password: first-password } }
---
{ apiVersion: v1, kind: Service, metadata: { name: web }, spec: { ports: [{ port: 80 }] } }
---
{ apiVersion: bench.example.com/v1, kind: Widget, metadata: { name: widget }, spec: { size: 1 } }
---
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: hook, labels: { a: b }, annotations: { helm.sh/hook: pre-install } } }
`;
const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.bench.example.com }
spec:
  group: bench.example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } } }
`;

const sandbox = await startSandbox({ clusters: [{ name: "prod-1", labels: {}, route: "secret" }] });
const { client, kubectl } = sandbox.cluster("prod-1");

type At = { namespace: string; name: string };
const running = (at: At, containers: object[]) =>
  client.patch(DEPLOYMENTS, at, { spec: { template: { spec: { containers } } } });
const labels = (given: object) => ({ metadata: { labels: given } });

async function copy({ namespace }: At) {
  const { metadata } = await client.get(CONFIG_MAPS, { namespace, name: "labelled" });
  const body = objectOf(CONFIG_MAPS, { name: "copy", labels: metadata.labels });
  // A copy by a program that Holdfast does not know is taken for an operator's.
  const query = { fieldManager: "kubectl-create" };
  await client.call({
    method: "POST",
    path: `/api/v1/namespaces/${namespace}/configmaps`,
    action: "copy",
    query,
    body,
  });
}

/** By the name of the object that each changes. */
const EDITS: Record<string, [what: string, edit: (at: At) => Promise<unknown>]> = {
  image: ["A new image", (at) => running(at, [{ ...MAIN, image: "registry.example.com/app:2" }])],
  env: ["An env entry", (at) => running(at, [{ ...MAIN, env: [{ name: "DEBUG", value: "1" }] }])],
  sidecar: ["A sidecar", (at) => running(at, [MAIN, { ...MAIN, name: "sidecar" }])],
  labelled: ["A label", (at) => client.patch(CONFIG_MAPS, at, labels({ team: "shop" }))],
  disowned: ["Fleet's label removed", (at) => client.patch(CONFIG_MAPS, at, labels({ [HASH_LABEL]: null }))],
  login: ["A Secret's value", (at) => client.patch(SECRETS, at, { stringData: { password: "second-password" } })],
  web: ["A deletion", (at) => client.delete(SERVICES, at)],
  widget: ["A custom resource", (at) => client.patch(WIDGETS, at, { spec: { size: 2 } })],
  hook: ["A hook's object", (at) => client.patch(SERVICE_ACCOUNTS, at, labels({ a: "c" }))],
  copy: ["A new object", copy],
};

async function deploy() {
  await kubectl(["apply", "-f", "-"], CRD);
  const files = BUNDLES.flatMap((path) => [
    [`${path}/Chart.yaml`, "apiVersion: v2\nname: app\nversion: 1.0.0\n"],
    [`${path}/fleet.yaml`, `defaultNamespace: ${path}\n`],
    [`${path}/templates/${path}.yaml`, TEMPLATE],
  ]);
  const repo = { name: "bench", commit: "a".repeat(40), targets: [{ clusterName: "prod-1" }] };
  await sandbox.fleet.push({ ...repo, paths: BUNDLES, files: Object.fromEntries(files) });
  const deployed = () => client.list(SECRETS, { labelSelector: "owner=helm,status=deployed", metadataOnly: true });
  await until("the releases", async () => (await deployed()).length >= BUNDLES.length);
}

/** Runs the built program until `work` is done, which begins once all is checked and watched. */
async function withDashboard(args: string[], work: (dashboard: RunningDashboard) => Promise<void>) {
  const dashboard = await startDashboard(args);
  try {
    await until("the first check", async () => (await dashboard.get<DriftList>("/drift")).coverage.watched === 1);
    await sleep(3_000);
    await work(dashboard);
  } finally {
    await dashboard.stop();
  }
}

async function measureEdits(dashboard: RunningDashboard) {
  const delays: { what: string; time: number }[] = [];
  for (const namespace of BUNDLES)
    for (const [name, [what, edit]] of Object.entries(EDITS)) {
      const shows = async () =>
        (await dashboard.get<DriftList>(`/drift?bundle=fleet-default/bench-${namespace}`)).rows.some(
          (row) => row.name === name,
        );
      if (await shows()) throw new Error(`${namespace}/${name} has drifted before its edit`);
      const began = performance.now();
      await edit({ namespace, name });
      while (!(await shows())) {
        if (performance.now() - began > PATIENCE_MS) throw new Error(`${what} in ${namespace} never showed`);
        await sleep(POLL_MS);
      }
      delays.push({ what, time: performance.now() - began });
      // Unevenly, or every edit would meet the same moment of the dashboard's clock.
      await sleep(Math.max(0, began + EDITS_APART_MS * (0.5 + Math.random()) - performance.now()));
    }
  console.log("From sending an edit to the answer that lists it");
  for (const [what, some] of [...groupBy(delays, (delay) => delay.what), ["All", delays] as const])
    report(
      what,
      spread(
        some.map(({ time }) => time),
        0.95,
      ),
    );
}

async function measureQuiet() {
  const config = parse(readFileSync(sandbox.kubeconfig, "utf8"));
  const file = join(sandbox.dir, "counted.json");
  writeFileSync(file, JSON.stringify({ ...config, "current-context": "prod-1" }));
  const relay = await countingRelay(file);
  const relayed = JSON.parse(relay.kubeconfig);
  for (const list of ["clusters", "users", "contexts"]) config[list].push(...relayed[list]);
  writeFileSync(file, JSON.stringify(config));
  await withDashboard(["--kubeconfig", file, "--cluster-context", "fleet-default/prod-1=relay"], async (dashboard) => {
    const atStart = relay.requests.splice(0).length;
    for (let second = 1; second <= QUIET_SECONDS; second++) {
      const at = { namespace: BUNDLES[second % BUNDLES.length], name: "image" };
      await Promise.all([
        patchStatus(client, DEPLOYMENTS, at, { collisionCount: second }),
        dashboard.get("/drift"),
        sleep(1_000),
      ]);
    }
    console.log("Requests to the cluster, other than watches");
    report("At the start", `${atStart}`);
    report(
      `In ${QUIET_SECONDS} s with no edit, and a new status each second`,
      [relay.requests.length, ...relay.requests].join(" "),
    );
  }).finally(relay.close);
}

try {
  await deploy();
  await withDashboard(["--kubeconfig", sandbox.kubeconfig], measureEdits);
  await measureQuiet();
} finally {
  await sandbox.stop();
}
// The relay still listens.
process.exit();
