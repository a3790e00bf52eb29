import fc from "fast-check";
import { expect, test } from "vitest";
import { keysOf, valueAt } from "@/lib/kube/pointer";
import { compareObjects } from "./compare";
import { classifyPatch } from "./fleet-patch";
import { APP, app, deployment, OWN_APP, object, owned, verdicts, widget } from "./objects.fixture";

const KEYS =
  `spec template containers env name metadata labels managedFields fieldsV1 manager data stringData ports port
  replicas webhooks clientConfig caBundle status __proto__ toString constructor f:spec k:{ a/~b`.split(/\s+/);
const { tree } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 5 },
    fc.constantFrom(null, 0, 1, "", "a", true, false),
    tie("tree"),
    fc.array(tie("value"), { maxLength: 3 }),
  ),
  tree: fc.array(fc.tuple(fc.constantFrom(...KEYS), tie("value")), { maxLength: 6 }).map(Object.fromEntries),
}));
const type = fc
  .constantFrom("apps/v1 Deployment", "v1 Secret", "v1 Service", "v1 Pod", "example.com/v1 Widget")
  .map((it) => object(it));

test("any two trees compare, with paths that lead to their values", () => {
  fc.assert(
    fc.property(type, tree, tree, (base, left, right) => {
      const [desired, live] = [
        { ...base, ...left },
        { ...base, ...right },
      ];
      for (const { path, desiredPath, livePath } of compareObjects(desired, live)) {
        if (livePath !== undefined) expect(valueAt(live, livePath)).not.toBe(undefined);
        expect(path).toBe(valueAt(desired, desiredPath) === undefined ? livePath : desiredPath);
      }
      expect(
        compareObjects(desired, JSON.parse(JSON.stringify(desired))).filter(({ verdict }) => verdict !== "equivalent"),
      ).toEqual([]);
      for (const { path } of classifyPatch(base, left)) expect(valueAt(left, path)).not.toBe(undefined);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("keys that JavaScript gives a meaning are data", () => {
  const configMap = (json) => object("v1 ConfigMap", { data: JSON.parse(json) });
  expect(
    verdicts(configMap('{"__proto__":"a","constructor":"a"}'), configMap('{"__proto__":"b","toString":"a"}')),
  ).toEqual(["drift /data/__proto__", "drift /data/constructor", "added /data/toString"]);
});

test("a value of another type is drift", () => {
  expect(verdicts(app({ env: [] }), app({ env: "none" }))).toEqual([`drift ${APP}/env`]);
});

test("nesting without end is unknown", () => {
  const deep = JSON.parse(`${"[".repeat(20_000)}${"]".repeat(20_000)}`);
  expect(verdicts(widget({ deep }), widget({}))).toEqual(["unknown"]);
});

/** Counts reads of the live object and its managedFields, which would square if a list were searched for each item. */
function readsFor(size, pair) {
  let reads = 0;
  const count = (trap) => (target, key) => {
    const result = Reflect[trap](target, key);
    reads += trap === "ownKeys" ? result.length : 1;
    return trap === "get" ? counted(result) : result;
  };
  const counted = (value) =>
    value && typeof value === "object" ? new Proxy(value, { get: count("get"), ownKeys: count("ownKeys") }) : value;
  const [desired, live] = pair(Array.from({ length: size }, (_, index) => `n${index}`));
  compareObjects(desired, counted(live));
  return reads;
}

const entries = (names, value) => app({ env: names.map((name) => ({ name, value })) });
const labelled = (names, value) => deployment({}, { labels: Object.fromEntries(names.map((name) => [name, value])) });

test.each([
  [
    "a keyed list",
    (names) => [
      entries(names, "a"),
      owned(entries(names.toReversed(), "b"), {
        kubectl: names.map((name) => `${OWN_APP}/env/k:{"name":"${name}"}/value`),
      }),
    ],
  ],
  ["one key, repeated", (names) => [entries(names.fill("a"), "a"), entries(names, "b")]],
  ["an atomic list", (names) => [app({ args: names }), app({ args: names.toReversed() })]],
  [
    "a map",
    (names) => [
      labelled(names, "a"),
      owned(labelled(names, "b"), { kubectl: names.map((name) => `/metadata/labels/${name}`) }),
    ],
  ],
])("the work on %s grows in step with its size", (_, pair) => {
  expect(readsFor(2000, pair)).toBeLessThan(readsFor(200, pair) * 11);
});

test("one change among 20,000 items is found", () => {
  const names = Array.from({ length: 20_000 }, (_, index) => `NAME_${index}`);
  const live = entries(names, "a".repeat(30));
  valueAt(live, `${APP}/env/12345`).value = "b";
  expect(compareObjects(entries(names, "a".repeat(30)), live).map(({ path }) => keysOf(path).slice(-2))).toEqual([
    ["12345", "value"],
  ]);
});
