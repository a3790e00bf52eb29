import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { bundle, cluster, controller, deployment, object } from "../pending/world.fixture";
import { contentCopyOf, optionsCopyIn, optionsKeyOf, packedOptions } from "./applied-copies";
import { base64, CHART } from "./staged.fixture";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** Named by its hash, as Fleet does. */
export function contentWith(files) {
  const json = JSON.stringify({ resources: Object.entries(files).map(([name, content]) => ({ name, content })) });
  const content = gzipSync(json).toString("base64");
  return {
    ...object("Content", `s-${sha256(json)}`.slice(0, 63), { content }),
    apiVersion: "fleet.cattle.io/v1alpha1",
  };
}

const versionWith = ({ files = CHART, options, values }) => {
  const content = contentWith(files);
  const id = `${content.metadata.name}:${sha256(JSON.stringify([options, values]))}`;
  return { content, id, options: { defaultNamespace: "shop", ...options }, text: values ? JSON.stringify(values) : "" };
};

/** The management cluster with the bundle `app` applied on prod-1. With `next`, that is held, and Fleet has purged the rest. */
export function appliedOn({ objects = [object("ConfigMap", "shop/settings")], status, spec, next, ...given } = {}) {
  const applied = versionWith(given);
  const staged = next ? versionWith({ ...given, ...next }) : applied;
  const app = deployment("app", {
    objects,
    spec: {
      deploymentID: next ? "" : applied.id,
      options: applied.options,
      stagedDeploymentID: staged.id,
      stagedOptions: staged.options,
      valuesHash: staged.text && sha256(staged.text + staged.text),
      ...spec,
    },
    status: { appliedDeploymentID: applied.id, release: "shop/app:3", ...status },
  });
  if (next) app.metadata.annotations = { [HELD_UPGRADE.entry]: "1", [HELD_UPGRADE.from]: applied.id };
  const data = { values: base64(staged.text), stagedValues: base64(staged.text) };
  const secrets = staged.text ? [object("Secret", "cluster-prod-1/app", { data })] : [];
  return [controller("v0.16.1"), cluster("prod-1"), bundle("app"), app, staged.content, ...secrets];
}

/** The same with the gate's copies of the version that `scene` describes. */
export function withCopies(management, scene) {
  const { content, id, options } = versionWith(scene);
  const app = management.find(({ kind }) => kind === "BundleDeployment");
  const packed = packedOptions({ ...options, helm: { ...options.helm, values: scene.values } });
  return [...management, contentCopyOf(content), optionsCopyIn("cluster-prod-1", { [optionsKeyOf(app, id)]: packed })];
}
