import { expect, test } from "vitest";
import { bundle, gitRepo } from "@/lib/analysis/pending/world.fixture";
import { defaultReleaseName } from "@/lib/fleet/release-name";
import { bundleOutcomesUnderPaths } from "./paths";

const LONG = "a-folder-whose-name-is-much-too-long-for-a-release-name";

/** A bundle is given by its folder, or by the name in its fleet.yaml after "=". With "!" it may have no fleet.yaml. */
test.each([
  ["a b", "b", { a: "pruned", b: "stays" }],
  ["a b", "./b/ /a", { a: "stays", b: "stays" }],
  ["app app-two", "app-two", { app: "pruned", "app-two": "stays" }],
  ["app app-two", "app", { app: "stays", "app-two": "pruned" }],
  ["apps infra", "infra", { "apps/x": "pruned", "infra/y": "stays" }],
  ["apps", "apps/x", { "apps/x": "stays", "apps/y": "pruned", "apps/x/z": "unknown" }],
  ["apps/x apps/y", "apps", { "apps/x": "stays", "!apps/y": "unknown" }],
  ["apps/x other", "apps/*", { "!apps/x": "stays", other: "pruned" }],
  ["apps/* infra/*", "infra/*", { "apps/x": "pruned", "infra/y": "stays" }],
  ["apps/*", "apps/s*", { "apps/web": "pruned", "apps/shop": "unknown" }],
  ["apps/*", "apps/*/", { "apps/web": "pruned" }],
  ["*/prod", "*/test", { "a/prod": "unknown" }],
  ["", "a", { a: "stays", b: "pruned", "=mine": "unknown" }],
  ["a", "", { a: "stays" }],
  ["My_App.v1 b", "b", { "My_App.v1": "pruned", "My_App.v1/sub": "pruned", b: "stays" }],
  [`${LONG} b`, "b", { [LONG]: "pruned", [`${LONG}/sub`]: "pruned", b: "stays" }],
  ["a b", "a", { a: "stays", "=mine": "pruned" }],
  ["a b", "b", { a: "pruned", "=mine": "unknown" }],
  ["a b", "a", { a: "stays", "=mine": "unknown", "=yours": "unknown" }],
  ["a", "b", { "=mine": "unknown" }],
  ["a", "a b", { "=mine": "stays" }],
  ["apps db", "apps", { "apps/x": "unknown", "=repo-apps-db": "unknown" }],
])("paths from [%s] to [%s]", (before, after, expected) => {
  const repo = (paths) => gitRepo("repo", { paths: paths.split(" ").filter(Boolean) });
  const bundles = Object.keys(expected).map((key) =>
    bundle(key.startsWith("=") ? key.slice(1) : defaultReleaseName(`repo/${key.replace("!", "")}`), {
      defaultNamespace: key.startsWith("!") ? undefined : "app",
    }),
  );
  expect(bundles.map(bundleOutcomesUnderPaths(repo(before), repo(after), bundles))).toEqual(Object.values(expected));
});
