import { expect, test } from "vitest";
import { releaseSecretsOf } from "@/lib/masking/release-secrets";
import { comparisonOfClusters } from "./between-clusters";
import { compareObjects } from "./object/compare";
import { app, widget } from "./object/objects.fixture";

const EDITED = "It was changed on a cluster, after the deploy.";
const DECLARED = "The two clusters' releases declare it differently.";

const side = (desired, live = desired) => ({
  cluster: "prod",
  desired,
  live,
  differences: compareObjects(desired, live),
  releaseSecrets: releaseSecretsOf([], [], []),
});
const reasons = (left, right) =>
  comparisonOfClusters(left, right, false).differences.map(({ place, reason }) => [place, reason]);

test("a port whose number was edited is not put down to the releases", () => {
  const [declared, edited] = [80, 81].map((containerPort) => app({ ports: [{ containerPort }] }));
  expect(reasons(side(declared, edited), side(declared))).toEqual([
    ["port 81 of container app", EDITED],
    ["port 80 of container app", EDITED],
  ]);
});

test("a list that was put in another order does not explain what the releases declare in it", () => {
  const steps = (text) => widget({ steps: text.split(" ").map(([name, value]) => ({ name, value })) });
  expect(reasons(side(steps("A1 B2"), steps("B2 A1")), side(steps("A1 B3")))).toEqual([
    ["steps", EDITED],
    ["steps[B].value", DECLARED],
  ]);
});
