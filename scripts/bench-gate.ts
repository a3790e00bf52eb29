import { join } from "node:path";
import { installGate } from "@/lib/admission/gate/install";
import { startGate } from "@/lib/admission/gate/start";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, LABEL } from "@/lib/fleet/types";
import { Mirror } from "@/lib/kube/watch";
import { startSandbox } from "@/sandbox";
import { until } from "@/sandbox/system/wait";
import { percentile } from "./bench/figures";

/** How long the gate delays a routine upgrade: from the write that it holds to the write that it lets through. */

const SHAPES = [
  { repo: "single", bundles: 1, commits: 40 },
  { repo: "burst", bundles: 5, commits: 8 },
];
const CLUSTERS = ["prod-1", "prod-2"];

/** Each version drops a ConfigMap, which makes the gate read the whole cluster. */
const TEMPLATE = `apiVersion: apps/v1
kind: Deployment
metadata: { name: app }
spec:
  selector: { matchLabels: { app: app } }
  template:
    metadata: { labels: { app: app } }
    spec:
      containers: [{ name: app, image: "registry.example.com/app:{{ .Values.tag }}" }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: "settings-{{ .Values.tag }}" }
`;

const filesOf = (repo: string, path: string, commit: number) => [
  [`${path}/Chart.yaml`, `apiVersion: v2\nname: app\nversion: 1.0.${commit}\n`],
  [`${path}/fleet.yaml`, `defaultNamespace: ${repo}-${path}\nhelm: { values: { tag: v${commit} } }\n`],
  [`${path}/templates/${repo}-${path}.yaml`, TEMPLATE],
];

async function delaysOf({ repo, bundles, commits }: (typeof SHAPES)[number]) {
  const delays: number[] = [];
  const heldAt = new Map<string | undefined, number>();
  const note = (deployment: BundleDeployment) => {
    const { metadata, spec, status } = deployment;
    const since = heldAt.get(metadata.uid);
    if (!spec?.deploymentID && status?.release) heldAt.set(metadata.uid, since ?? performance.now());
    else if (since && heldAt.delete(metadata.uid)) delays.push(performance.now() - since);
    return deployment;
  };
  const labelSelector = `${LABEL.repo}=${repo}`;
  const mirror = new Mirror(sandbox.management.client, BUNDLE_DEPLOYMENTS, {
    labelSelector,
    keep: note,
    onChange() {},
  });
  const paths = Array.from({ length: bundles }, (_, at) => `app-${at}`);
  for (let commit = 0; commit <= commits; commit++) {
    const files = Object.fromEntries(paths.flatMap((path) => filesOf(repo, path, commit)));
    await sandbox.fleet.push({ name: repo, commit: `c${commit}`, paths, files, targets: [{ clusterSelector: {} }] });
    // Revisions cannot be counted, since an agent sometimes deploys one version twice.
    const deployed = () =>
      mirror.values().filter(({ status }) => status?.resources?.some(({ name }) => name === `settings-v${commit}`));
    await until(`commit ${commit} of ${repo}`, async () => deployed().length === bundles * CLUSTERS.length);
  }
  mirror.stop();
  return delays;
}

const sandbox = await startSandbox({ clusters: CLUSTERS.map((name) => ({ name, labels: {}, route: "secret" })) });
const certDir = join(sandbox.dir, "gate");
const gate = await startGate({ kubeconfig: sandbox.kubeconfig, host: "127.0.0.1", port: 0, certDir });
try {
  await installGate(sandbox.management.client, gate);
  console.log(`Fleet: ${sandbox.fleetKind}. Clusters: ${CLUSTERS.length}.`);
  for (const shape of SHAPES) {
    const delays = await delaysOf(shape);
    const at = (share: number) => `${(percentile(delays, share) / 1000).toFixed(2)} s`;
    console.log(
      `Bundles in a commit: ${shape.bundles}. ${delays.length} upgrades: median ${at(0.5)}, 95th percentile ${at(0.95)}, longest ${at(1)}.`,
    );
  }
} finally {
  await gate.stop();
  await sandbox.stop();
}
