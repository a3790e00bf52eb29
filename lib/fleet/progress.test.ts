import { expect, test } from "vitest";
import { keepDeploymentId, nextKeepId } from "./progress";

const [ONCE, TWICE] = ["v0.13.7", "v0.16.1"].map((version) => keepDeploymentId("s:1", 3, version));

const at = (deploymentID, appliedDeploymentID, paused = false) => ({
  spec: { deploymentID, paused },
  status: { appliedDeploymentID, release: "shop/shop:1" },
});

test.each([
  ["one deploy is enough before Fleet v0.15", ONCE, at("s:1-keep3", "s:1-keep3"), undefined],
  ["the first of two comes first", TWICE, at("s:1", "s:1", true), "s:1-keep3"],
  ["the second waits for the first", TWICE, at("s:1-keep3", "s:1"), undefined],
  ["the second follows the first", TWICE, at("s:1-keep3", "s:1-keep3"), "s:1-keep3-keep3"],
  ["nothing follows the last", TWICE, at(TWICE, TWICE), undefined],
  ["a pause is lifted", TWICE, at("s:1-keep3", "s:1", true), "s:1-keep3"],
  ["a Bundle that is back is left alone", TWICE, at("s:2", "s:1"), undefined],
])("the deploys of a keep: %s", (_, last, deployment, next) => {
  expect(nextKeepId(deployment, last)).toBe(next);
});

test("a first deploy that failed gets no second", () => {
  expect(nextKeepId({ spec: { deploymentID: ONCE }, status: { appliedDeploymentID: ONCE } }, TWICE)).toBeUndefined();
});
