import { parse, stringify } from "yaml";
import { BUNDLES, CLUSTER_GROUPS, GIT_REPOS, CLUSTERS as TYPE_OF_CLUSTERS } from "@/lib/fleet/types";
import { CLUSTERS, LEAN_VALUES, manifest } from "./scene";

/**
 * Each kind of change edits its scene in place and says how the change is made: `patch` or `remove` on one object, a
 * push after an edit of the GitRepo (`repo`), or a push of a commit (`git`). It gives nothing when it does not fit the scene.
 *
 * `ends` marks a change after which an install may fail or still be on its way, so that its scene is not used again.
 */

const onCluster = (dice, patch, more) => ({ type: TYPE_OF_CLUSTERS, name: dice.pick(CLUSTERS), patch, ...more });
const label = (scene, key, value) => ({ metadata: { labels: { [`${scene.name}-${key}`]: value } } });
const usesGroup = ({ targeting }) => targeting.startsWith("group");
const isPlain = ({ config }) => !config.name && !config.keepResources;

/** Edits one of the folders that pass the test. */
const inFolder = (test, edit, more) => (scene, dice) => {
  const folder = dice.pick(scene.folders.filter(test));
  if (!folder) return undefined;
  edit(folder, dice, scene);
  return { git: true, ...more };
};
const styled = (style) => (folder) => folder.style === style;
const customize = (folder, dice, options) =>
  folder.config.targetCustomizations.unshift({
    name: `added-${folder.config.targetCustomizations.length}`,
    clusterName: dice.pick(CLUSTERS),
    ...options,
  });
const partFile = ({ files, prefix }, dice) =>
  dice.pick(Object.keys(files).filter((file) => new RegExp(`^(templates/)?${prefix}-(?!base)`).test(file)));

/** These only change what is deployed, so a paused cluster holds them back. */
export const UPGRADES = {
  values: inFolder(styled("chart"), ({ config, parts }, dice) => {
    config.helm.values = { ...config.helm.values, parts: { ...config.helm.values?.parts, [dice.pick(parts)]: false } };
  }),
  "values dropped": inFolder(styled("chart"), ({ config }, dice) => {
    // With no values at all, Helm takes those of the last release.
    config.helm = dice.chance(0.5)
      ? { releaseName: config.helm.releaseName }
      : { ...config.helm, values: { other: 1 } };
  }),
  "customized values": inFolder(styled("chart"), (folder, dice) =>
    customize(folder, dice, { helm: { values: { parts: { [dice.pick(folder.parts)]: false } } } }),
  ),
  "valuesFrom added": inFolder(
    ({ tier }) => tier,
    ({ config }) => {
      config.helm.valuesFrom = [{ configMapKeyRef: { ...LEAN_VALUES.metadata, key: "values.yaml" } }];
    },
  ),
  "chart defaults": inFolder(styled("chart"), ({ files }) => {
    files["values.yaml"] = stringify({ tier: "basic", parts: {} });
  }),
  "file removed": inFolder(
    ({ style }) => style !== "kustomized",
    (folder, dice) => delete folder.files[partFile(folder, dice)],
  ),
  "object renamed": inFolder(
    ({ style }) => style !== "kustomized",
    (folder, dice) => {
      const file = partFile(folder, dice);
      folder.files[file] = folder.files[file]?.replace(`name: ${folder.prefix}-`, `name: ${folder.prefix}-new-`) ?? "";
    },
  ),
  "object added": inFolder(styled("chart"), ({ files, prefix }) => {
    files[`templates/${prefix}-added.yaml`] = manifest(prefix, "added");
  }),
  overlays: inFolder(
    ({ config }) => config.yaml,
    ({ config }, dice) => {
      config.yaml.overlays = dice.pick([["lean"], ["more", "lean"], ["edge"], []]);
    },
  ),
  kustomization: inFolder(styled("kustomized"), ({ files }, dice) => {
    const kustomization = parse(files["base/kustomization.yaml"]);
    if (dice.chance(0.5)) kustomization.resources.shift();
    else kustomization.configMapGenerator[0].literals = ["colour=green"];
    files["base/kustomization.yaml"] = stringify(kustomization);
  }),
  "release renamed": inFolder(
    ({ config }) => !config.keepResources,
    ({ config, prefix }) => {
      config.helm = { ...config.helm, releaseName: `${prefix}-renamed` };
    },
    { ends: true },
  ),
  "namespace renamed": inFolder(
    () => true,
    ({ config, prefix }) => {
      config.defaultNamespace = `${prefix}-elsewhere`;
    },
    { ends: true },
  ),
};

export const CHANGES = {
  ...UPGRADES,
  "label lost": (scene, dice) => onCluster(dice, label(scene, "env", dice.pick([null, "dev", "staging"]))),
  "label picks a customization": (scene, dice) => onCluster(dice, label(scene, "zone", "edge")),
  "label picks doNotDeploy": (scene, dice) => onCluster(dice, label(scene, "zone", "closed")),
  "label picks a namespace": (scene, dice) => onCluster(dice, label(scene, "zone", "moved"), { ends: true }),
  "templated value": (scene, dice) => {
    const { name, folders } = scene;
    const patches = {
      reference: label(scene, "tier", "silver"),
      label: label(scene, "tier", "silver"),
      annotation: { metadata: { annotations: { [`${name}-tier`]: "Silver" } } },
      value: { spec: { templateValues: { [name]: { tier: "silver" } } } },
      templateValues: { spec: { templateValues: { [name]: null } } },
    };
    const tiers = folders.map(({ tier }) => tier);
    // A missing key would stop the other bundle.
    const tier = tiers.includes("value") ? "value" : tiers[0];
    return tier && onCluster(dice, patches[tier]);
  },
  "group edited": (scene, dice) => {
    const selector = { matchLabels: { [`${scene.name}-env`]: "production" } };
    const relabels = scene.targeting === "groupLabels" && dice.chance(0.5);
    const patch = relabels ? { metadata: { labels: { scene: "other" } } } : { spec: { selector } };
    return usesGroup(scene) && { type: CLUSTER_GROUPS, name: scene.name, patch, ends: true };
  },
  "group deleted": (scene) => usesGroup(scene) && { type: CLUSTER_GROUPS, name: scene.name, remove: true, ends: true },
  "GitRepo deleted": ({ name }) => ({ type: GIT_REPOS, name, remove: true, ends: true }),
  "Bundle deleted": ({ folders }, dice) => {
    const { config, prefix } = dice.pick(folders);
    return { type: BUNDLES, name: config.name ?? prefix, remove: true, ends: true };
  },
  targets: (scene, dice) => {
    const only = { clusterName: dice.pick(CLUSTERS) };
    scene.targets = [
      dice.pick([
        { ...scene.targets[0], ...only },
        { name: "main", clusterName: "nowhere" },
      ]),
    ];
    return { repo: true };
  },
  "path removed": (scene) => scene.folders.length > 1 && scene.folders.pop() && { repo: true },
  targetNamespace: (scene) => {
    scene.spec.targetNamespace = `${scene.name}-forced`;
    return { repo: true, ends: true };
  },
  "folder removed": (scene, dice) =>
    scene.folders.length > 1 && scene.folders.splice(dice.pick([0, 1]), 1) && { git: true, prunes: true },
  "folder renamed": inFolder(
    isPlain,
    (folder) => {
      folder.path = `moved/${folder.path}`;
    },
    { prunes: true, ends: true },
  ),
  "overrideTargets added": (scene, dice) => {
    const override = ({ config }) => Object.assign(config, { overrideTargets: [{ clusterName: dice.pick(CLUSTERS) }] });
    return scene.isReal && inFolder(() => true, override, { ends: true })(scene, dice);
  },
  "doNotDeploy added": inFolder(
    () => true,
    (folder, dice) => customize(folder, dice, { doNotDeploy: true }),
  ),
};
