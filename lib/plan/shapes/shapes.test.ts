import { expect, test } from "vitest";
import {
  holdOn,
  hook,
  object,
  orphanPlan,
  outcomesOf,
  release,
  storage,
  workload,
} from "@/lib/analysis/pending/world.fixture";
import { inventoryProblem } from ".";

const [claim] = storage("shop/data");

test("a delete hook with a wrong field is unknown, and the rest is still planned", () => {
  const job = workload("Job", "shop/clean-up", { containers: [{ name: "main", command: 42 }] });
  const plan = orphanPlan([release("shop/shop", [claim], { hooks: [hook(job)] }), claim]);
  expect(outcomesOf(plan)).toEqual({ "PersistentVolumeClaim data": "destroyed", "Job clean-up": "unknown" });
  expect(plan.unknowns).toEqual([
    expect.stringMatching(/Job shop\/clean-up has a wrong field.* spec\.template\.spec\.containers\.0\.command: /),
  ]);
});

test("an object with a wrong field in the manifest still counts as deleted", () => {
  const web = workload("DaemonSet", "shop/web", { volumes: { name: "data" } });
  const plan = orphanPlan([release("shop/shop", [web])], { exhaustive: false });
  expect([outcomesOf(plan), plan.unknowns.length]).toEqual([{ "DaemonSet web": "deleted" }, 1]);
});

const problemOf = (objects: object[], note = {}) => inventoryProblem({ objects, gaps: [], exhaustive: true, ...note });

test.for([
  [object("Pod", "a/b", { metadata: { ownerReferences: [null] } }), "metadata.ownerReferences.0"],
  [object("Pod", "a/b", { metadata: { deletionTimestamp: "no" } }), "metadata.deletionTimestamp"],
  [object("Secret", "a/b", { data: { release: 5 } }), "data.release"],
  [object("PersistentVolume", "b", { spec: "Retain" }), "spec"],
  [{ ...holdOn(claim), status: undefined }, "status"],
])("a snapshot is refused for a wrong field: %#", ([saved, path]) => {
  expect(problemOf([claim, saved])).toContain(`has a wrong field. ${path}: `);
});

test("a null stands for an absent field, and a note cannot claim completeness by a word", () => {
  expect(problemOf([object("Pod", "a/b", { metadata: { labels: null }, spec: { volumes: null } })])).toBeUndefined();
  expect(problemOf([], { exhaustive: "false" })).toMatch(/^a holdfast\.yaml has a wrong field\. exhaustive: /);
});
