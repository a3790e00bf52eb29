import { createHash } from "node:crypto";
import { appendFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { MARK } from "@/lib/fleet/agent";
import { CONTENTS } from "@/lib/fleet/types";
import { encodeRecord } from "@/lib/helm/release";
import { SECRETS } from "@/lib/kube/resources";
import type { Matrix } from "@/lib/server/views/matrix";
import { objectOf } from "@/sandbox/kubernetes/objects";
import { until } from "@/sandbox/system/wait";
import { Workspace } from "@/sandbox/system/workspace";
import { measurePaths } from "./answers";
import { report, seconds, timed } from "./figures";
import { bundleName, clusterObjects, deploymentOf, KINDS, range, WORKSPACE, workspaceObjects } from "./fleet";
import { startDashboard } from "./program";

/** The fleet of fleet.ts with 25 bundles, each a real chart in two versions. */

const BUNDLES = 25;
const ROUTED_ONE_IN = 10;
const PAUSED_ONE_IN = 40;
const [OLD, NEW] = ["1.4.0", "1.5.0"];

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

function manifestOf(bundle: number, version: string) {
  const name = `app-${bundle}`;
  const spec = `spec:\n  template:\n    spec:\n      containers:\n      - name: ${name}\n        image: registry.example.com/${name}:${version}\n`;
  return KINDS.map(
    ([apiVersion, kind]) =>
      `---\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n${kind === "Deployment" ? spec : ""}`,
  ).join("");
}

function contentOf(bundle: number, version: string) {
  const resources = [
    { name: "chart/Chart.yaml", content: `apiVersion: v2\nname: app-${bundle}\nversion: ${version}\n` },
    { name: "chart/templates/all.yaml", content: manifestOf(bundle, version) },
  ];
  const json = JSON.stringify({ resources });
  return objectOf(CONTENTS, { name: `s-${sha256(json)}`.slice(0, 63) }, { content: gzipSync(json).toString("base64") });
}

const CONTENTS_OF = range(BUNDLES).map((bundle) => ({ [OLD]: contentOf(bundle, OLD), [NEW]: contentOf(bundle, NEW) }));

/** Each paused cluster has missed the new version of another three bundles. */
const versionOn = (cluster: number, bundle: number) =>
  cluster % PAUSED_ONE_IN < 1 && (cluster / PAUSED_ONE_IN + bundle) % BUNDLES < 3 ? OLD : NEW;

function deploymentOn(cluster: number, bundle: number) {
  const { spec, status, ...rest } = deploymentOf(cluster, bundle);
  const idOf = (version: string) =>
    `${CONTENTS_OF[bundle]?.[version]?.metadata.name}:${spec?.deploymentID?.split(":")[1]}`;
  const id = idOf(versionOn(cluster, bundle));
  return {
    ...rest,
    spec: { ...spec, deploymentID: id, stagedDeploymentID: idOf(NEW), paused: cluster % PAUSED_ONE_IN === 0 },
    status: { ...status, appliedDeploymentID: id },
  };
}

function recordOn(cluster: number, bundle: number) {
  const [namespace, name, version] = [`app-${bundle}`, bundleName(bundle), versionOn(cluster, bundle)];
  const revision = Number(deploymentOf(cluster, bundle).status?.release?.split(":")[1]);
  const chart = { metadata: { name: `app-${bundle}`, version, annotations: { [MARK.bundle]: name } } };
  const manifest = manifestOf(bundle, version);
  const release = encodeRecord({ name, namespace, version: revision, info: { status: "deployed" }, chart, manifest });
  const metadata = { namespace, name: `sh.helm.release.v1.${name}.v${revision}` };
  return objectOf(SECRETS, metadata, { type: "helm.sh/release.v1", data: { release } });
}

export function writeMatrixSnapshot(workspace: Workspace, clusters: number) {
  const listed = (objects: object[]) => objects.map((object) => JSON.stringify(object)).join();
  const names = new Set(range(BUNDLES).map(bundleName));
  const shared = workspaceObjects().filter(({ kind, metadata }) => kind !== "Bundle" || names.has(metadata.name));
  const contents = CONTENTS_OF.flatMap((versions) => Object.values(versions));
  const start = '{"apiVersion": "v1", "kind": "List", "items": [';
  const file = workspace.write("management/objects.json", start + listed([...shared, ...contents]));
  for (const cluster of range(clusters)) {
    const own = clusterObjects(cluster)
      .slice(0, 2)
      .map((one) => (one.kind === "Cluster" ? { ...one, spec: { paused: cluster % PAUSED_ONE_IN === 0 } } : one));
    appendFileSync(file, `,${listed([...own, ...range(BUNDLES).map((bundle) => deploymentOn(cluster, bundle))])}`);
    if (cluster % ROUTED_ONE_IN) continue;
    const records = range(BUNDLES).map((bundle) => recordOn(cluster, bundle));
    workspace.write(`clusters/${WORKSPACE}/site-${cluster}/objects.json`, `${start}${listed(records)}]}`);
  }
  appendFileSync(file, "]}");
}

const pathsIn = (round: number) => [
  "/matrix",
  `/matrix?fold=false&page=${round}`,
  `/matrix?group=region&page=${round % 4}`,
  `/matrix?image=app-${round % BUNDLES}:${OLD}`,
  `/matrix?q=site-${round}+north`,
  "/matrix?only=odd",
];

export async function benchMatrix(clusters: number) {
  console.log(`What runs where, with ${clusters} clusters and ${BUNDLES} bundles`);
  const workspace = new Workspace();
  try {
    writeMatrixSnapshot(workspace, clusters);
    const dashboard = await startDashboard(["--snapshot", workspace.dir]);
    try {
      await dashboard.loaded(clusters * BUNDLES);
      const began = performance.now();
      report("The first answer", seconds(await timed(() => dashboard.text("/matrix"))));
      // One bundle in five has values of its own on every cluster, which takes a render for each.
      const sharesRender = `/matrix?bundle=${WORKSPACE}/${bundleName(1)}`;
      await until("the charts and the shared renders", async () => {
        const { cells, pending } = await dashboard.get<Matrix>("/matrix");
        const isRendered = pending <= (clusters * BUNDLES) / 5 && !(await dashboard.get<Matrix>(sharesRender)).pending;
        return isRendered && cells.every(({ chart }) => chart);
      });
      report("Every chart, and the images of every shared input", seconds(performance.now() - began));
      await measurePaths("Answers, while the rest is rendered", dashboard, pathsIn);
      const { matched, pending } = await dashboard.get<Matrix>("/matrix");
      report("Rows, and renders to go", `${matched}, ${pending} after ${seconds(performance.now() - began)}`);
      report("Export as CSV", seconds(await timed(() => dashboard.text("/matrix/export?format=csv"))));
      report("Peak memory", `${dashboard.peakMegabytes().toFixed(0)} MB`);
    } finally {
      await dashboard.stop();
    }
  } finally {
    await workspace.stop();
  }
}
