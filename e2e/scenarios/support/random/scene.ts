import { createHash } from "node:crypto";
import { stringify } from "yaml";
import { WORKSPACE } from "../world";

/**
 * A scene is a GitRepo with two bundles on every cluster. Its labels, its ClusterGroup and its namespaces all start
 * with its name, so that several scenes can change at once and each loss has one owner.
 */

export const CLUSTERS = ["prod-1", "prod-2"];
const PARTS = ["settings", "token", "account", "data", "app", "archive"];

/** On every cluster, for `valuesFrom`. */
export const LEAN_VALUES = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "default", name: "lean" },
  data: { "values.yaml": stringify({ parts: { settings: false, data: false } }) },
};

const claim = {
  storageClassName: "disk",
  accessModes: ["ReadWriteOnce"],
  resources: { requests: { storage: "1Gi" } },
};
const workload = (app) => ({
  replicas: 0,
  selector: { matchLabels: { app } },
  template: {
    metadata: { labels: { app } },
    spec: { containers: [{ name: "app", image: "registry.example.com/app:1" }] },
  },
});

/** A part that is not listed here is a ConfigMap. */
export function manifest(prefix, part) {
  const name = `${prefix}-${part}`;
  const shapes = {
    token: { kind: "Secret", stringData: { token: "opensesame" } },
    account: { kind: "ServiceAccount" },
    data: { kind: "PersistentVolumeClaim", spec: claim },
    app: { apiVersion: "apps/v1", kind: "Deployment", spec: workload(name) },
    archive: { metadata: { name, annotations: { "helm.sh/resource-policy": "keep" } } },
  };
  return stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, ...shapes[part] });
}

/** Each way for a cluster's own settings to reach a chart's `tier`. The stand-in for Fleet has none of them. */
const TIERS = {
  reference: (name) => ({ values: { tier: `global.fleet.clusterLabels.${name}-tier` } }),
  label: (name) => ({ values: { tier: `\${ index .ClusterLabels "${name}-tier" }` } }),
  annotation: (name) => ({ values: { tier: `\${ get .ClusterAnnotations "${name}-tier" | lower }` } }),
  value: (name) => ({ values: { tier: `\${ .ClusterValues.${name}.tier }` } }),
  templateValues: (name) => ({ templateValues: { tier: `\${ dig "${name}" "tier" "none" .ClusterValues | quote }` } }),
};

const withHelm = (config, { values, ...helm }) => ({
  ...config,
  helm: { ...config.helm, ...helm, values: { ...config.helm?.values, ...values } },
});

function chart({ dice, name, isReal }, prefix, parts) {
  const templates = parts.map((part) => [
    `templates/${prefix}-${part}.yaml`,
    `{{- if .Values.parts.${part} }}\n${manifest(prefix, part)}{{- end }}\n`,
  ]);
  // Some parts are there only as long as fleet.yaml's values ask for them.
  const asked = parts.filter(() => dice.chance(0.5));
  const tier = isReal ? dice.pick(Object.keys(TIERS)) : undefined;
  const config = { helm: { values: { parts: Object.fromEntries(asked.map((part) => [part, true])) } } };
  return {
    tier,
    config: tier ? withHelm(config, TIERS[tier](name)) : config,
    edge: { helm: { values: { parts: { [dice.pick(parts)]: false } } } },
    files: {
      "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
      "values.yaml": stringify({
        tier: "none",
        parts: Object.fromEntries(parts.map((part) => [part, !asked.includes(part)])),
      }),
      [`templates/${prefix}-base.yaml`]: manifest(prefix, "base"),
      [`templates/${prefix}-tier.yaml`]: manifest(prefix, "tier-{{ .Values.tier }}"),
      ...Object.fromEntries(templates),
    },
  };
}

function rawYaml({ dice, isReal }, prefix, parts) {
  const files = Object.fromEntries(
    [...parts, "base"].map((part) => [`${prefix}-${part}.yaml`, manifest(prefix, part)]),
  );
  if (!isReal) return { config: {}, edge: { doNotDeploy: true }, files };
  const overlays = {
    [`overlays/lean/${prefix}-${dice.pick(parts)}.yaml`]: manifest(prefix, "lean"),
    [`overlays/edge/${prefix}-base_patch.yaml`]: stringify({ metadata: { name: `${prefix}-patched` } }),
    [`overlays/more/${prefix}-more.yaml`]: manifest(prefix, "more"),
  };
  return {
    config: { yaml: { overlays: ["more"] } },
    edge: { yaml: { overlays: ["edge"] } },
    files: { ...files, ...overlays },
  };
}

function kustomized({ dice }, prefix, parts) {
  const files = Object.fromEntries(
    [...parts, "base"].map((part) => [`${prefix}-${part}.yaml`, manifest(prefix, part)]),
  );
  const configMapGenerator = [{ name: `${prefix}-generated`, literals: ["colour=blue"] }];
  const edge = dice.pick([{ nameSuffix: "-edge" }, { namePrefix: "edge-" }]);
  return {
    config: { kustomize: { dir: "base" } },
    edge: { kustomize: { dir: "edge" } },
    files: {
      ...Object.fromEntries(Object.entries(files).map(([file, text]) => [`base/${file}`, text])),
      "base/kustomization.yaml": stringify({ resources: Object.keys(files), configMapGenerator }),
      "edge/kustomization.yaml": stringify({ resources: ["../base"], ...edge }),
    },
  };
}

function folderOf(setting, path, style) {
  const { dice, name } = setting;
  const prefix = `${name}-${path}`;
  const parts = PARTS.filter((part) => part === "settings" || dice.chance(0.5));
  const { config, edge, ...folder } = { chart, rawYaml, kustomized }[style](setting, prefix, parts);
  const inZone = (zone) => ({ name: zone, clusterSelector: { matchLabels: { [`${name}-zone`]: zone } } });
  const targetCustomizations = [
    { ...inZone("edge"), ...edge },
    // This one counts only where all matches do.
    { ...inZone("edge"), name: "second", helm: { values: { parts: { settings: false } } } },
    { ...inZone("closed"), doNotDeploy: true },
    { ...inZone("moved"), defaultNamespace: `${prefix}-moved` },
  ];
  return {
    ...folder,
    path,
    prefix,
    style,
    parts,
    config: { ...config, defaultNamespace: prefix, targetCustomizations },
  };
}

const TARGETS = {
  labels: (name) => ({ clusterSelector: { matchLabels: { [`${name}-env`]: "prod" } } }),
  expression: (name) => ({
    clusterSelector: { matchExpressions: [{ key: `${name}-env`, operator: "In", values: ["prod", "staging"] }] },
  }),
  group: (name) => ({ clusterGroup: name }),
  groupLabels: (name) => ({ clusterGroupSelector: { matchLabels: { scene: name } } }),
};

export function sceneOf(setting) {
  const { dice, name, isReal } = setting;
  const styles = isReal ? ["chart", "rawYaml", "kustomized"] : ["chart", "rawYaml"];
  const [first, second] = [folderOf(setting, "one", "chart"), folderOf(setting, "two", dice.pick(styles))];
  if (dice.chance(0.25))
    second.config = withHelm({ ...second.config, name: `${name}-named` }, { releaseName: `${name}-release` });
  else if (dice.chance(0.2)) second.config.keepResources = true;
  if (isReal && dice.chance(0.5)) first.config.targetCustomizationMode = "AllMatches";
  const targeting = dice.pick(Object.keys(TARGETS));
  return {
    name,
    isReal,
    targeting,
    targets: [{ name: "main", ...TARGETS[targeting](name) }],
    spec: {},
    folders: [first, second],
  };
}

/** What a scene needs on each Cluster. */
export const clusterSettings = ({ name }) => ({
  metadata: {
    labels: { [`${name}-env`]: "prod", [`${name}-tier`]: "gold" },
    annotations: { [`${name}-tier`]: "Gold" },
  },
  spec: { templateValues: { [name]: { tier: "gold" } } },
});

export const groupOf = ({ name }, key = `${name}-env`, value = "prod") => ({
  apiVersion: "fleet.cattle.io/v1alpha1",
  kind: "ClusterGroup",
  metadata: { namespace: WORKSPACE, name, labels: { scene: name } },
  spec: { selector: { matchLabels: { [key]: value } } },
});

export function repoOf({ name, targets, spec, folders }) {
  const files = Object.fromEntries(
    folders.flatMap(({ path, config, files }) =>
      Object.entries({ ...files, "fleet.yaml": stringify(config) }).map(([file, text]) => [`${path}/${file}`, text]),
    ),
  );
  const commit = createHash("sha1").update(JSON.stringify(files)).digest("hex");
  return { name, workspace: WORKSPACE, targets, spec, files, commit, paths: folders.map(({ path }) => path) };
}
