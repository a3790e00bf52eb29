import { archive, chart, chartYaml, manifest } from "./render.fixture";

const map = (name, metadata = {}, more = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, ...metadata },
  ...more,
});
const json = JSON.stringify;
const HOOK = { annotations: { "helm.sh/hook": "pre-upgrade" } };
const KEEP = { annotations: { "helm.sh/resource-policy": "keep" } };
const crd = (metadata = {}) => ({
  ...map("a.example.com", metadata),
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
});
const workload = (containers, type = { apiVersion: "apps/v1", kind: "Deployment" }) => ({
  ...type,
  metadata: { name: "app" },
  spec: { template: { spec: { containers } } },
});
const env = (...names) => names.map((name) => ({ name }));
const endingIn = (name, end) => `${manifest(name, "data:")}  text: |+\n    x${end}`;
const withTexts = (texts) => Object.entries(texts).map(([name, text]) => map(name, {}, { data: { text } }));
const CUSTOM = { apiVersion: "example.com/v1", kind: "Deployment" };

/** Bundles, and what Fleet deploys of them. `onHelm3` is for agents up to v0.14, where that differs. */
export const STYLES = {
  "block scalars at the ends of documents": {
    files: chart(`${endingIn("a", "\n")}---\n${endingIn("b", "\n")}`, {
      "templates/c.yaml": endingIn("c", ""),
      "templates/d.yaml": endingIn("d", "\n\n"),
    }),
    objects: withTexts({ a: "x", b: "x\n", c: "x", d: "x\n\n" }),
    onHelm3: { objects: withTexts({ a: "x\n", b: "x\n", c: "x\n", d: "x\n" }) },
  },
  "raw YAML, lists and templates, but no folder that is a bundle or a chart": {
    files: {
      "fleet.yaml": "defaultNamespace: web",
      "a.yaml": `\uFEFF# first\r\n---\r\n${manifest("a", 'data: {text: "{{ .x }}"}').replaceAll("\n", "\r\n")}--- # second\n${manifest("b")}`,
      "deep/c.json": json(map("c")),
      "list.yml": json({ apiVersion: "v1", kind: "List", items: [map("d")] }),
      "typed.yml": json({ apiVersion: "v1", kind: "ConfigMapList", items: [{ metadata: { name: "e" } }] }),
      "templates/f.yaml": manifest("f-{{ .Chart.Name }}"),
      "no-version.yaml": "kind: ConfigMap\nmetadata: {name: no}",
      "one-without-kind.yaml": `${manifest("lost")}---\nreplicas: 3`,
      "notes.txt": manifest("text"),
      "other/fleet.yml": "{}",
      "other/a.yaml": manifest("other"),
      "chart/Chart.yaml": chartYaml(),
      "chart/a.yaml": manifest("chart"),
      "overlays/unused/a.yaml": manifest("overlay"),
    },
    objects: [map("a", {}, { data: { text: "{{ .x }}" } }), ...["b", "c", "d", "e", "f-shop"].map((name) => map(name))],
  },
  "overlays that replace, add and patch, in order": {
    options: { yaml: { overlays: ["one", "two"] } },
    files: {
      "a.yaml": manifest("replaced"),
      "b.yaml": `${manifest("b", "data: {x: x, z: z}")}---\n${manifest("lost")}`,
      "overlays/one/a.yaml": manifest("a"),
      "overlays/one/new/c.yaml": manifest("added"),
      "overlays/one/b_patch.yaml": "data: {x: null, w: w}",
      "overlays/two/new/c_patch.yaml":
        "- {op: replace, path: /metadata/name, value: c}\n- {op: replace, path: /data, value: {}}",
    },
    objects: [map("a"), map("b", {}, { data: { z: "z", w: "w" } }), map("c", {}, { data: {} })],
  },
  "a patch that merges the lists of a built-in kind, and replaces those of another": {
    options: { yaml: { overlays: ["one"] } },
    files: {
      "a.yaml": json(workload([{ name: "a", args: ["1"], env: env("A", "B", "C") }, { name: "b" }, { name: "c" }])),
      "b.yaml": json(workload(env("a"), CUSTOM)),
      "overlays/one/a_patch.yaml": json(
        workload([
          { name: "a", args: ["2"], env: env("N", "B", "M") },
          { name: "b", $patch: "delete" },
        ]),
      ),
      "overlays/one/b_patch.yaml": json(workload(env("b"), CUSTOM)),
    },
    objects: [
      workload([{ name: "a", args: ["2"], env: env("N", "A", "B", "M", "C") }, { name: "c" }]),
      workload(env("b"), CUSTOM),
    ],
  },
  "a kustomization with a base, and no loose YAML": {
    options: { kustomize: { dir: "./prod/" } },
    files: {
      "base/kustomization.yaml": "resources: [a.yaml]",
      "base/a.yaml": manifest("a"),
      "prod/kustomization.yaml":
        "resources: [../base]\nnamePrefix: prod-\nconfigMapGenerator:\n- {name: b, literals: ['url=https://example.com']}",
      "prod/loose.yaml": manifest("loose"),
    },
    objects: [map("prod-a"), map("prod-b-b6m879h4d7", {}, { data: { url: "https://example.com" } })],
  },
  "a kustomization after a chart": {
    options: { helm: { values: { name: "a" } } },
    files: chart(`${manifest("{{ .Values.name }}")}---\n${json(map("hook", HOOK))}`, {
      "kustomization.yaml": "resources: [b.yaml]\nnameSuffix: -k",
      "b.yaml": manifest("b"),
    }),
    objects: [map("a-k"), map("b-k")],
    hooks: ["hook-k"],
    onHelm3: { hooks: ["hook"] },
  },
  "a chart with a packed dependency under an alias, and one that is missing": {
    options: { helm: { chart: "shop" } },
    files: {
      "shop/Chart.yaml": chartYaml(
        "shop",
        "dependencies:\n- {name: db, version: 1.0.0, alias: store}\n- {name: gone, version: 1.0.0}",
      ),
      "shop/charts/db-1.0.0.tgz": archive({
        "db/Chart.yaml": chartYaml("db"),
        "db/templates/a.yaml": manifest("{{ .Chart.Name }}"),
      }),
      "shop/templates/list.yaml": json({ apiVersion: "v1", kind: "List", items: [map("item")] }),
    },
    objects: [map("item"), map("store")],
  },
  "raw YAML that is marked as a hook": {
    files: { "a.yaml": json(map("a", HOOK)) },
    objects: [],
    hooks: ["a"],
    onHelm3: { objects: [map("a", HOOK)], hooks: [] },
  },
  "a forced namespace, and annotations of which one is not text": {
    options: { namespace: "forced" },
    files: {
      "a.yaml": json(
        map("a", { namespace: "own", labels: { empty: null }, annotations: { ...KEEP.annotations, on: true } }),
      ),
    },
    objects: [map("a", { namespace: "forced", labels: { empty: "" } })],
  },
  "a CRD, which is kept": { files: { "a.yaml": json(crd()), "b.yaml": manifest("b") }, objects: [crd(KEEP), map("b")] },
  "a CRD with deleteCRDResources": {
    options: { deleteCRDResources: true },
    files: { "a.yaml": json(crd()) },
    objects: [crd()],
  },
};

export const byName = (objects) =>
  objects.toSorted((a, b) =>
    `${a.metadata.name} ${a.apiVersion} ${a.kind}` < `${b.metadata.name} ${b.apiVersion} ${b.kind}` ? -1 : 1,
  );
