import { expect, test } from "vitest";
import { planSet } from "@/lib/holds/records";
import { batchesOf, entryOf } from "@/lib/reporting/audit/entries";
import { decisionFacts } from "@/lib/reporting/audit/facts";
import { at, decisionOn, FLEET } from "@/lib/reporting/audit/holds.fixture";
import { AuditReader } from "./reader";

const CLUSTERS = Array.from({ length: 300 }, (_, index) => `fleet-default/store-${index}`);
const shared = planSet(
  { name: "shown-all" },
  "f1",
  CLUSTERS.map((cluster) => ({ cluster })),
);
const reader = new AuditReader({ find: async () => shared });

const decision = decisionOn(1, 0);
decision.spec.items = CLUSTERS.map((cluster, index) => ({
  id: `bundledeployment-${index}`,
  episode: 1,
  fingerprint: "f1",
  titles: ["shop"],
  clusters: [cluster],
  planSet: "shown-all",
  span: [index, index + 1],
}));
const entries = batchesOf(decisionFacts(FLEET, decision, new Map())).map((facts, index) =>
  entryOf(facts, index, at(1)),
);

test("entries that share a PlanSet each show the plans of their own items", async () => {
  const details = await Promise.all(entries.map((entry) => reader.detail(entry, () => true)));
  expect(details.map(({ plans }) => plans.map(({ cluster }) => cluster))).toEqual([
    CLUSTERS.slice(0, 250),
    CLUSTERS.slice(250),
  ]);
  expect(details[0].items[0]).not.toHaveProperty("span");
});

test("a plan that is kept back is missed by its own item alone", async () => {
  const { plans, withoutPlan } = await reader.detail(entries[0], ({ cluster }) => cluster !== CLUSTERS[7]);
  expect([plans.length, withoutPlan]).toEqual([249, 1]);
});
