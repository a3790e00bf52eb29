import { expect, test } from "vitest";
import { stringify } from "yaml";
import { object, workload } from "../analysis/pending/world.fixture";
import { releaseImages } from "./images";

const manifestOf = (...objects) => objects.map((one) => `---\n${stringify(one)}`).join("");
const running = (image, more = {}) =>
  workload("Deployment", "a/web", { containers: [{ name: "web", image, ...more }] });

test("finds the images of containers in any kind, and of operators' resources, and no other field of that name", () => {
  const manifest = manifestOf(
    workload("CronJob", "a/job", { initContainers: [{ image: "init:1" }], containers: [{ image: "job:1" }] }),
    object("Rollout", "a/r", { spec: { template: { spec: { containers: [{ image: "rollout:1" }] } } } }),
    object("Prometheus", "a/p", { spec: { image: "prometheus:v3" } }),
    object("ConfigMap", "a/c", { data: { image: "no:1" } }),
    running("web:1", { args: ["first\nimage: no:2\n"], env: [{ name: "image", value: "no:3" }] }),
  );
  expect(releaseImages(manifest, {})).toEqual({ names: ["init:1", "job:1", "prometheus:v3", "rollout:1", "web:1"] });
});

test.each([
  ["on its line", (tag) => `image: web:${tag}`],
  ["on the next line", (tag) => `image:\n      web:${tag}`],
  ["folded", (tag) => `image: >-\n      web:${tag}`],
  ["behind an alias", (tag) => `name: &it web:${tag}\n    image: *it`],
])("two manifests that differ only in an image %s are told apart", (_, field) => {
  const pod = (tag) => `apiVersion: v1\nkind: Pod\nmetadata: { name: a }\nspec:\n  containers:\n  - ${field(tag)}\n`;
  expect([1, 2].map((tag) => releaseImages(pod(tag), {}).names)).toEqual([["web:1"], ["web:2"]]);
});

test("keeps only the values that an image has, and equal results once", () => {
  const on = (site) => releaseImages(manifestOf(running("web:1.4.0", { site })), { site, image: { tag: "1.4.0" } });
  expect(on("north").values).toEqual({ image: { tag: "1.4.0" } });
  expect(on("south")).toBe(on("north"));
});

test("says so when a document cannot be read, or there are too many", () => {
  expect(releaseImages(`${manifestOf(running("web:1"))}---\nimage: [`, {})).toEqual({
    names: ["web:1"],
    isPartial: true,
  });
  expect(releaseImages(manifestOf(running("web:1")).repeat(501), {}).isPartial).toBe(true);
});
