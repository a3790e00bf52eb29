import { expect, test } from "vitest";
import { Backlog } from "./backlog";
import { driftActionFacts } from "./drift-facts";
import { batchesOf, entryOf, rowOf } from "./entries";

const at = (minutes) => new Date(Date.parse("2031-01-01T00:00:00Z") + minutes * 60_000).toISOString();

const record = (spec, outcomes) => ({
  metadata: { name: "drift-1" },
  spec: {
    ...{ action: "revert", by: "ana", at: at(0), reason: "Tidying", bundle: "team-a/shop" },
    ...{ object: { kind: "ConfigMap", namespace: "shop", name: "app" }, changes: ["key mode: a → b"] },
    clusters: ["team-a/one", "team-a/two"],
    ...spec,
  },
  status: { outcomes },
});

const rowsOf = (facts) => batchesOf(facts).map((batch) => rowOf(entryOf(batch, 1, at(0))));

test("an action is one entry for each workspace, which names nothing of the others", () => {
  const clusters = ["team-a/one", "team-a/two", "team-b/three"];
  expect(rowsOf(driftActionFacts(record({ action: "take-into-git", clusters })))).toMatchObject([
    { kind: "patch-taken", workspaces: ["team-a"], clusters: clusters.slice(0, 2), releases: ["ConfigMap shop/app"] },
    { workspaces: ["team-b"], clusters: ["team-b/three"], cause: "In bundle team-a/shop: key mode: a → b" },
  ]);
});

test("a cluster whose outcome is never seen is recorded as that, ten minutes after the revert's last sign of life", () => {
  const backlog = new Backlog(() => true);
  const kindsAt = (minutes) =>
    rowsOf(backlog.ready(Date.parse(at(minutes)))).map(({ kind, clusters }) => `${kind} ${clusters}`);
  backlog.observeDriftActions([record()]);
  backlog.observeDriftActions([record({}, { "team-a/one": { result: "failed", message: "Denied", at: at(5) } })]);
  const seen = ["revert-started team-a/one,team-a/two", "revert-failed team-a/one"];
  expect(kindsAt(14)).toEqual(seen);
  expect(kindsAt(15)).toEqual([...seen, "revert-unseen team-a/two"]);
});

test("a first approval starts no revert, and a revert says which freeze it broke", () => {
  expect(rowsOf(driftActionFacts(record({ awaitsApproval: true })))).toMatchObject([{ kind: "revert-approved" }]);
  expect(rowsOf(driftActionFacts(record({ brokeFreeze: 'The freeze "sale" is in force' })))[0].cause).toContain("sale");
});

test("a broken freeze is told however long the changes are, and not by name to another workspace", () => {
  const causesOf = (spec) => rowsOf(driftActionFacts(record({ brokeFreeze: "sale", ...spec }))).map((it) => it.cause);
  expect(causesOf({ changes: Array(50).fill("x".repeat(300)) })[0]).toContain("sale");
  for (const cause of causesOf({ clusters: ["team-a/one", "team-b/two"] })) expect(cause).toMatch(/freeze(?!.*sale)/);
});

test("an approval with no proper time is recorded at the time when it was stored", () => {
  const metadata = { name: "by-hand", creationTimestamp: "2031-01-01T00:00:00Z" };
  const facts = driftActionFacts({ ...record({ at: "soon", awaitsApproval: true }), metadata });
  expect(rowsOf(facts)).toMatchObject([{ kind: "revert-approved", at: metadata.creationTimestamp }]);
});

test("a record that Holdfast did not write stops nothing", () => {
  expect([{ at: "soon" }, { action: "toString" }].flatMap((spec) => driftActionFacts(record(spec)))).toEqual([]);
  const kinds = driftActionFacts(record({ clusters: ["a/b"] }, { "a/b": { result: 1 } })).map(({ kind }) => kind);
  expect(kinds).toEqual(["revert-started", "revert-unseen"]);
});
