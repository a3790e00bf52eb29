import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { OUTCOMES } from "./constants";
import { doubtIn, fingerprint, growth } from "./coverage";

const plan = (outcomes, more = {}) => ({
  cluster: "fleet-default/prod-1",
  bundle: "shop",
  release: "shop/shop",
  action: "uninstall",
  risk: "outage",
  basis: "cluster",
  hooks: [],
  unknowns: [],
  objects: Object.entries(outcomes).map(([name, outcome]) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    namespace: "shop",
    name,
    outcome,
    reason: "",
  })),
  ...more,
});
const routed = () => true;
const unrouted = () => false;

test("an approval stands exactly while no object fares worse than was shown", () => {
  const outcomes = fc.dictionary(fc.constantFrom("a", "b", "c", "d"), fc.constantFrom(...OUTCOMES));
  const harm = { destroyed: 4, deleted: 3, broken: 2, unknown: 1, kept: 0 };
  fc.assert(
    fc.property(outcomes, outcomes, (shown, current) => {
      const isWorse = Object.entries(current).some(([name, outcome]) => harm[outcome] > harm[shown[name] ?? "kept"]);
      expect(Boolean(growth([plan(shown)], [plan(current)], routed))).toBe(isWorse);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ["another release", [plan({}), plan({ a: "deleted" }, { release: "shop/other" })], "also uninstalls shop/other"],
  [
    "a new hook",
    [plan({}, { hooks: [{ apiVersion: "batch/v1", kind: "Job", name: "tidy" }] })],
    "also runs the hook tidy",
  ],
  ["a kind that can no longer be listed", [plan({}, { unknowns: ["no widgets"] })], "more is unknown: no widgets"],
  ["a cluster that can no longer be read", [plan({}, { basis: "status" })], "can no longer read"],
])("it lapses on %s", (_, current, reason) => {
  expect(growth([plan({ a: "deleted" })], current, routed)).toContain(reason);
});

test("a gate with no route trusts the outcomes of an admin who read the cluster, but not for objects that were not shown", () => {
  const blind = (outcomes) => [plan(outcomes, { basis: "status", unknowns: ["no route"] })];
  expect(growth([plan({ a: "kept" })], blind({ a: "deleted" }), unrouted)).toBeUndefined();
  expect(growth([plan({ a: "kept" })], blind({ a: "deleted", b: "deleted" }), unrouted)).toContain("ConfigMap shop/b");
});

test("a fingerprint follows outcomes, and not wording or the bytes in use", () => {
  const base = plan({ a: "deleted" });
  const reworded = { ...base, objects: [{ ...base.objects[0], reason: "other", storage: { usedBytes: 5 } }] };
  expect(fingerprint([reworded])).toBe(fingerprint([base]));
  expect(fingerprint([plan({ a: "destroyed" })])).not.toBe(fingerprint([base]));
});

test("only what was read when it was shown, and now cannot be, is a doubt to wait out", () => {
  const [read, blind, gapped] = [{}, { basis: "status" }, { unknowns: ["no widgets"] }].map((more) => [plan({}, more)]);
  expect(doubtIn(read, blind, routed)).toContain("can no longer read");
  expect(doubtIn(read, gapped, routed)).toContain("no widgets");
  expect(doubtIn(read, blind, unrouted)).toBeUndefined();
  expect(doubtIn(blind, gapped, routed)).toBeUndefined();
  expect(doubtIn(read, [plan({ a: "deleted" })], routed)).toBeUndefined();
});

test("such a gate also trusts that admin about hooks, and about what may break", () => {
  const hooks = [{ apiVersion: "batch/v1", kind: "Job", name: "tidy" }];
  const rendered = plan({ a: "deleted", b: "unknown" }, { basis: "status", risk: "data-loss", hooks });
  expect(growth([plan({ a: "deleted" })], [rendered], unrouted)).toBeUndefined();
});

test("a loss of data that cannot be listed outgrows an approval, and changes the fingerprint", () => {
  const [shown, current] = ["outage", "data-loss"].map((risk) => [plan({ a: "deleted" }, { basis: "status", risk })]);
  expect(growth(shown, current, unrouted)).toBe("it now also loses data");
  expect(fingerprint(current)).not.toBe(fingerprint(shown));
});

describe("an upgrade", () => {
  const object = { apiVersion: "apps/v1", kind: "StatefulSet", namespace: "shop", name: "db" };
  const SELECTOR = { code: "immutable-field", object, field: "spec.selector", text: "The selector changes." };
  const warning = (warnings, facts = { checked: [] }) => [
    plan({ a: "broken" }, { action: "upgrade", upgrade: { ...facts, warnings } }),
  ];

  test.each([
    ["code", { code: "data-version" }],
    ["object", { object: { ...object, name: "cache" } }],
    ["field", { field: "spec.serviceName" }],
  ])("outgrows its approval by a warning with another %s", (_, other) => {
    const current = warning([SELECTOR, { ...SELECTOR, ...other, text: "More changes." }]);
    expect(growth(warning([SELECTOR]), current, routed)).toBe("it has a new warning: More changes");
    expect(fingerprint(current)).not.toBe(fingerprint(warning([SELECTOR])));
  });

  test("does not by other words, or by fewer warnings", () => {
    expect(growth(warning([SELECTOR]), warning([{ ...SELECTOR, text: "Other." }]), routed)).toBeUndefined();
    expect(growth(warning([SELECTOR]), warning([]), routed)).toBeUndefined();
  });

  test("that an earlier release stored goes by its outcomes, and keeps its fingerprint", () => {
    const stored = warning([{ code: "immutable-field", text: "" }], {});
    expect(growth(stored, warning([SELECTOR]), routed)).toBeUndefined();
    expect(fingerprint(stored)).toBe(fingerprint([plan({ a: "broken" })]));
  });

  test("on a cluster with no route outgrows its approval when more is unknown", () => {
    const unread = (...unknowns) => [plan({}, { action: "upgrade", basis: "status", unknowns })];
    expect(growth(unread("a lookup"), unread("a lookup", "a hook"), unrouted)).toBe("more is unknown: a hook");
  });
});
