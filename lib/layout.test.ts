import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

/** Folders on one line are one layer. */
const LAYERS = [
  "kube",
  "telemetry",
  "helm",
  "fleet",
  "masking",
  "plan",
  "drift",
  "hazards",
  "store",
  "render",
  "survey",
  "upgrade",
  "webhook",
  "holds",
  "admission",
  "guard",
  "gate policy",
  "pending",
  "audit notify",
  "forecast",
  "snapshot",
  "dashboard access api",
  "cli",
];

const imports = ["lib", "app", "components"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name}`))
  .filter((file) => /\.tsx?$/.test(file) && !/\.(test|fixture)\.ts$/.test(file))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/from "([^"]+)"/g)].map(([, target]) => ({ file, target })),
  );

const layerOf = (path) => LAYERS.findIndex((layer) => layer.split(" ").includes(path.match(/lib\/(\w+)/)?.[1]));
/** The gate's process also runs the audit log. */
const isWiring = (file) => /^lib\/gate\/(start|manifests)\.ts$/.test(file);
const isVocabulary = (target) => /(access\/visitor|dashboard\/views)$/.test(target);
const isPage = (file) => !file.startsWith("lib/") && !file.startsWith("app/api/");

test.each([
  ["the product imports nothing from the sandbox", ({ target }) => target.includes("sandbox")],
  [
    "only lib/kube uses the Kubernetes library",
    ({ file, target }) => target.startsWith("@kubernetes/") && !file.startsWith("lib/kube/"),
  ],
  [
    "imports point one way",
    ({ file, target }) =>
      layerOf(file) >= 0 && layerOf(target) > layerOf(file) && !isWiring(file) && !isVocabulary(target),
  ],
  [
    "plans and verdicts do no I/O",
    ({ file, target }) =>
      /^lib\/(helm|fleet|masking|plan|drift|hazards)\//.test(file) &&
      /kube\/(client|watch|kubeconfig)$|^node:(fs|http|net)/.test(target),
  ],
  [
    "pages get only types and constants",
    ({ file, target }) =>
      isPage(file) &&
      layerOf(target) >= 0 &&
      !/(\/(drift-|upgrade-|guard-|receipt-)?views|(plan|drift)\/types)$/.test(target),
  ],
])("%s", (_, breaksRule) => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(breaksRule)).toEqual([]);
});
