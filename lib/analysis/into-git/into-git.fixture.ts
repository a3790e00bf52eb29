import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { keptIn } from "@/lib/base/memo";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { mergedOptions } from "@/lib/fleet/options";
import { chosenTargets } from "@/lib/fleet/targeting";
import { mergeMaps, parseStoredYaml } from "@/lib/helm/yaml";
import { owner } from "@/lib/policy/visitor";
import { Renderer } from "@/lib/render/renderer";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { previewGitPatch } from "@/lib/server/dashboard/drift-actions/into-git";
import { FleetMonitor } from "@/lib/server/dashboard/fleet-monitor";
import { labelled } from "../drift-scan/drift.fixture";
import { DesiredVersions } from "../forecast/what-if/desired-versions";
import { bundle, cluster, controller, deployment, gitRepo, PROD, release } from "../pending/world.fixture";
import { UpgradePlanner } from "../upgrade/planner";
import { at, edited } from "./edits";

export const CHART = {
  "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\nappVersion: '1.4'\n",
  "values.yaml": stringify({
    replicaCount: 1,
    probe: { successThreshold: 1 },
    image: { registry: "docker.io", repository: "example/api", tag: "" },
    resources: {},
    extraEnv: [],
    podAnnotations: {},
    logLevel: "info",
    limit: 100,
    password: "",
    service: { enabled: true },
  }),
  "templates/all.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: { name: api }
spec:
  replicas: {{ .Values.replicaCount }}
  minReadySeconds: 5
  template:
    metadata:
      annotations: {{ tpl (toJson .Values.podAnnotations) . }}
    spec:
      containers:
        - name: api
          image: {{ .Values.image.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          args: [--log={{ .Values.logLevel }}]
          resources: {{ toJson (.Values.resources | default (dict "limits" (dict "cpu" "100m" "memory" "64Mi"))) }}
          env: {{ toJson (concat (list (dict "name" "MODE" "value" "web")) .Values.extraEnv) }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data:
  app.conf: |
    limit = {{ .Values.limit }}
    successes = {{ .Values.probe.successThreshold }}
  level: {{ .Values.logLevel }}
  {{- if eq .Values.logLevel "trace" }}
  dump: {{ .Values.password | b32enc | quote }}
  {{- end }}
---
apiVersion: v1
kind: Secret
metadata: { name: login }
data: { password: {{ .Values.password | b64enc | quote }} }
{{- if .Values.service.enabled }}
---
apiVersion: v1
kind: Service
metadata: { name: api }
spec: { ports: [{ port: 80 }] }
{{- end }}
`,
};

export const PASSWORD = "correct-horse-battery";

const renderer = new Renderer();
const [runs, run] = [new Map(), renderer.runner.run.bind(renderer.runner)];
// Bundles that differ mostly give a program the same input. No chart here reads a kustomization or a fleet.yml.
renderer.runner.run = (job) => {
  const read = [...job.files].filter(([name]) => job.program !== "helm" || !/^chart\/(kustomiz|fleet\.yml)/.test(name));
  const files = read.map(([name, content]) => `${name}\n${content}`).sort();
  return keptIn(runs, JSON.stringify({ ...job, files }), () => run(job));
};

/** As `fleet apply` builds it. */
function bundleOf(files, more) {
  const { "fleet.yaml": text, ...rest } = files;
  const { targetCustomizations = [], ...options } = parse(text ?? files["fleet.yml"] ?? "") ?? {};
  const named = targetCustomizations.map((target, nth) => ({ name: `target00${nth}`, ...target }));
  const resources = Object.entries(rest).map(([name, content]) => ({ name, content }));
  const spec = {
    defaultNamespace: "shop",
    ...options,
    targets: [...named, PROD],
    targetRestrictions: [PROD],
    resources,
  };
  return bundle("infra-shop", { ...spec, ...more });
}

const managementOf = (objects) => ({ objects, gaps: [], exhaustive: true });

/** What Fleet would deploy from these files, by cluster. */
async function deployed({ files, clusters = { "prod-1": {} }, spec, onCluster = [], overriding = {} }) {
  const made = bundleOf(files, spec);
  const all = Object.entries(clusters).map(([name, labels]) => cluster(name, { env: "prod", ...labels }));
  const management = [controller("v0.16.1"), gitRepo("infra", { paths: ["shop"] }), made, ...all];
  const source = snapshotSource({ management: managementOf(management), clusters: new Map() });
  const on = all.map(async (one) => {
    const to = { bundle: made, cluster: one, targets: chosenTargets(source.fleet(), made, one) };
    const { options } = await new DesiredVersions(source).after({ to });
    const values = mergeMaps(options.helm?.values ?? {}, overriding);
    const address = { namespace: "shop", name: "infra-shop" };
    const input = { bundle: address.name, files: made.spec.resources, options, values, secrets: [], release: address };
    const rendering = await renderer.render({ ...input, revision: 2, agentVersion: "v0.16.1" });
    expect(rendering.failure).toBeUndefined();
    const objects = rendering.objects.map((it) => labelled({ ...it, metadata: { ...it.metadata, namespace: "shop" } }));
    const written = mergedOptions(made, to.targets, "v0.16.1");
    return { name: one.metadata.name, objects, values, options: written, onCluster };
  });
  return { management, on: await Promise.all(on) };
}

export const named = (objects, kind, name) =>
  objects.find((it) => it.kind === kind && (!name || it.metadata.name === name));
export const podOf = (objects) => named(objects, "Deployment").spec.template;
export const containerOf = (objects) => podOf(objects).spec.containers[0];

/** A dashboard over the deployed `setup.files`, whose clusters have `live`. One with no entry there has no route. */
export async function dashboardOver(setup, live, reports = {}) {
  const { management, on } = await deployed(setup);
  const deployments = on.map(({ name, options, objects }) =>
    deployment("infra-shop", { on: name, options, objects, status: { modifiedStatus: reports[name] } }),
  );
  const inventories = on.flatMap(({ name, objects, values, onCluster }) => {
    const record = release("shop/infra-shop", objects, { config: values });
    return live[name] ? [[`fleet-default/${name}`, managementOf([record, ...live[name], ...onCluster])]] : [];
  });
  const all = (setup.reshape ?? ((objects) => objects))([...management, ...deployments]);
  const source = snapshotSource({ management: managementOf(all), clusters: new Map(inventories) });
  const monitor = new FleetMonitor(source, undefined);
  // All tests share the one renderer, which remembers.
  monitor.planner = new UpgradePlanner(source, renderer);
  await monitor.driftScan.settled();
  monitor.close();
  return new Dashboard({ source, name: "test" }, monitor);
}

/** `edit` changes the live objects of the clusters in `setup.on`, by default all. It may return other objects. */
export async function drifted(setup, edit) {
  const live = Object.fromEntries(
    (await deployed(setup)).on.map(({ name, objects }) => {
      const copy = structuredClone(objects);
      const result = (setup.on ?? [name]).includes(name) ? edit(copy, name) : undefined;
      return [name, Array.isArray(result) ? result : copy];
    }),
  );
  const dashboard = await dashboardOver(setup, live);
  const { rows } = await dashboard.drift.list(new URLSearchParams());
  const patch = (asked = {}, visitor = owner("ana")) => previewGitPatch(dashboard, visitor, rows[0].id, asked);
  return { dashboard, rows, live, patch };
}

/** The files once someone has run `git apply` in the bundle's folder, which is not the repository's root. */
export function withDiff(files, text) {
  const root = mkdtempSync(join(tmpdir(), "holdfast-git-"));
  const cwd = join(root, "shop");
  try {
    execFileSync("git", ["init", "-q", root]);
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), content);
    }
    execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd, input: text });
    const names = readdirSync(cwd, { recursive: true }).filter((name) => statSync(join(cwd, name)).isFile());
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(cwd, name), "utf8")]));
  } finally {
    rmSync(root, { recursive: true });
  }
}

function withStep(documents, { action, keys, yaml, text }) {
  const [written] = parseStoredYaml(yaml ?? "");
  const key = keys.at(-1);
  if (action === "duplicate") return edited(documents, { keys, value: at(documents, keys), inserts: true });
  if (action === "insert")
    return written.reduceRight((so, value) => edited(so, { keys, value, inserts: true }), documents);
  // Adding what is there already would make a duplicate key.
  expect(at(documents, keys) === undefined, text).toBe(text.endsWith("add:"));
  expect(at(documents, keys.slice(0, -1)), text).toBeDefined();
  return edited(documents, { keys, value: written?.[typeof key === "number" ? 0 : key] });
}

/** The files once someone has made the steps, and applied the diff. */
export function followed(given, { steps, diff, download }) {
  const files = { ...given };
  for (const step of steps) {
    const { action, file } = step;
    if (action === "delete") delete files[file];
    else if (action === "copy") files[file] = files[step.from];
    else if (action === "create") files[file] = step.yaml;
    else {
      const documents = parseStoredYaml(files[file] ?? "");
      const result = withStep(documents.length ? documents : [{}], step);
      files[file] = result.map((document) => stringify(document, { version: "1.1" })).join("---\n");
    }
  }
  return diff ? withDiff(files, download.text) : files;
}

/** Takes an edit by hand into git, and checks that no cluster drifts from the result. */
export async function taken(setup, edit, asked = {}) {
  const { patch: ask, live } = await drifted(setup, edit);
  const patch = await ask(asked);
  expect(patch.outcome, JSON.stringify(patch, null, 1)).toBe("proved");
  const files = followed(setup.files, patch);
  const { rows } = await (await dashboardOver({ ...setup, files }, live)).drift.list(new URLSearchParams());
  const others = patch.otherChanges.map(({ object }) => `${object.kind} ${object.name}`);
  expect(rows.map(({ kind, name }) => `${kind} ${name}`).filter((row) => !others.includes(row))).toEqual([]);
  return { ...patch, files, options: parse(files["fleet.yaml"] ?? "") };
}
