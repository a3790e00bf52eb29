import { expect, test } from "vitest";
import { hooksInRunOrder, hooksOf, wasLeftByRun } from "./hooks";

const hook = (fields) => ({ kind: "Job", name: "migrate", events: ["pre-upgrade"], ...fields });
const read = (fields) => hooksOf({ hooks: [hook(fields)] })[0];
const ran = (phase) => ({ last_run: { phase, started_at: "2024-01-01T00:00:00Z", completed_at: "" } });

test("hooks are in the order of weight, then name, then as stored", () => {
  const hooks = [
    hook({ name: "b", kind: "ServiceAccount" }),
    hook({ name: "b" }),
    hook({ name: "a", weight: 10 }),
    hook({ name: "a", weight: 2 }),
    hook({ name: "Z" }),
    hook({ name: "z", weight: -5 }),
  ];
  const order = hooksOf({ hooks }).map(({ weight, name, kind }) => `${weight} ${name} ${kind}`);
  expect(order).toEqual(["-5 z Job", "0 Z Job", "0 b ServiceAccount", "0 b Job", "2 a Job", "10 a Job"]);
});

test("a list of events with a space is two events", () => {
  expect(read({ events: ["pre-install, Pre-Upgrade"] }).events).toEqual(["pre-install", "pre-upgrade"]);
});

test("the object and its namespace come from the hook's manifest, when that can be read", () => {
  const manifest = "apiVersion: batch/v1\nkind: Job\nmetadata: { name: migrate, namespace: db }";
  expect(read({ manifest })).toMatchObject({ namespace: "db", object: { apiVersion: "batch/v1" } });
  expect(read({ manifest: "[" })).toMatchObject({ name: "migrate", object: undefined });
});

test.each([
  [{}, ["before-hook-creation"], true],
  [{ delete_policies: [] }, ["before-hook-creation"], true],
  [{ delete_policies: ["hook-failed"] }, ["hook-failed"], true],
  [{ delete_policies: ["hook-succeeded"] }, ["hook-succeeded"], false],
  [{ delete_policies: ["hook-succeeded"], kind: "CustomResourceDefinition" }, ["hook-succeeded"], true],
])("%j has the policies %j, and stays: %s", (fields, deletePolicies, stays) => {
  expect(read(fields)).toMatchObject({ deletePolicies, stays });
});

test("only a hook that ran has a last run", () => {
  expect(read(ran("Running")).lastRun).toEqual({ phase: "Running", at: "2024-01-01T00:00:00Z" });
  expect(
    read({ events: ["test"], last_run: { phase: "", started_at: "0001-01-01T00:00:00Z" } }).lastRun,
  ).toBeUndefined();
  expect(hooksOf({ hooks: null })).toEqual([]);
});

test.each([
  ["ran well", ran("Succeeded"), true],
  ["ran well and deleted itself", { ...ran("Succeeded"), delete_policies: ["hook-succeeded"] }, false],
  ["failed", ran("Failed"), false],
  ["never ran", { events: ["pre-delete"] }, false],
])("whether an object is expected of a hook that %s", (_, fields, expected) => {
  expect(wasLeftByRun(read(fields))).toBe(expected);
});

test.each([
  [1, ["account", "migrate", "notify", "seed", "smoke", "backup", "sweep"]],
  [2, ["account", "migrate", "seed", "notify", "smoke", "backup", "sweep"]],
])("the hooks of revision %i are listed in the order in which they run", (version, names) => {
  const hooks = [
    ["sweep", "post-delete", -9],
    ["backup", "pre-delete", -8],
    ["smoke", "test", -7],
    ["notify", "post-install,post-upgrade", -6],
    ["seed", "post-install,pre-upgrade", 1],
    ["migrate", "pre-install,pre-upgrade", 0],
    ["account", "pre-upgrade", -5],
  ].map(([name, events, weight]) => ({ name, kind: "Job", manifest: "", events: [events], weight }));
  expect(hooksInRunOrder({ hooks, version, info: {} }).map(({ name }) => name)).toEqual(names);
});
