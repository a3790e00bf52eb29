import { expect, test } from "vitest";
import { release, workload } from "@/lib/analysis/pending/world.fixture";
import { upgrade } from "./upgrade.fixture";

const app = (strategy) => workload("Deployment", "shop/app", {}, { strategy });
const ROLLING = { type: "RollingUpdate", rollingUpdate: { maxSurge: 1 } };

test.each([
  ["ssa", undefined, ["immutable-field"]],
  ["ssa", { type: "RollingUpdate" }, ["immutable-field"]],
  ["ssa", ROLLING, []],
  ["csa", undefined, []],
])("under %s, a change from %j to Recreate", (method, strategy, warnings) => {
  const from = [app(strategy)];
  const records = [release("shop/app", from, { apply_method: method })];
  const plan = upgrade({
    from,
    to: [app({ type: "Recreate" })],
    live: [app(ROLLING)],
    records,
    agentVersion: "v0.16.1",
  });
  expect(plan.warnings).toEqual(warnings);
});

test("with no route it may fail, unless the agent never applies on the server side", () => {
  const risk = (agentVersion) =>
    upgrade({ from: [app()], to: [app({ type: "Recreate" })], unread: {}, agentVersion }).risk;
  expect([risk("v0.16.1"), risk("v0.13.7")]).toEqual(["unknown", "routine"]);
});
