import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareUnder, hidesAbsence } from "./apply";
import { ruleProblems } from "./problems";
import { aimedAt, CONTAINERS, compare, deployment, edited, IGNORE, objectOf, remove } from "./rules.fixture";

const web = deployment();
const WEB = aimedAt(web);
const REPLICAS = "/spec/replicas";
const scaled = edited(web, { [REPLICAS]: 3 });

const verdicts = (rules, desired, live) =>
  Object.fromEntries(compareUnder(rules, desired, live, compare).map(({ path, verdict }) => [path, verdict]));
const driftUnder = (...args) => Object.entries(verdicts(...args)).flatMap(([path, it]) => (it === "drift" ? path : []));

test.each([
  [{}, true, true],
  [{ name: undefined }, true, false],
  [{ namespace: undefined }, true, false],
  [{ apiVersion: "apps/v1beta2" }, true, false],
  [{ apiVersion: "*/*", kind: "*" }, true, false],
  [{ kind: "{Deployment,StatefulSet}" }, true, false],
  [{ kind: "[!S]eploy?ent" }, true, false],
  [{ kind: "(Deployment|Job)" }, false, false],
  [{ kind: "Deploy[" }, false, false],
  [{ apiVersion: "apps" }, false, false],
  [{ apiVersion: "*" }, false, false],
  [{ apiVersion: undefined }, false, false],
  [{ kind: undefined }, false, false],
  [{ kind: "deployment" }, false, false],
  [{ name: "w.*" }, false, false],
  [{ namespace: "other" }, false, false],
])("with %o, pointers match: %s, operations match: %s", (aim, byPointer, byOperation) => {
  const hides = (how) => verdicts([{ ...WEB, ...aim, ...how }], web, scaled)[REPLICAS] === "ignored";
  expect([hides({ jsonPointers: [REPLICAS] }), hides(remove(REPLICAS))]).toEqual([byPointer, byOperation]);
});

test("what a rule hides keeps its path and names the rule, and the rest still shows", () => {
  const live = edited(scaled, { [`${CONTAINERS}/0/image`]: "app:2" });
  const rules = [{ kind: "Service" }, { ...WEB, jsonPointers: ["/spec/absent", REPLICAS] }];
  expect(compareUnder(rules, web, live, compare)).toMatchObject([
    { path: REPLICAS, livePath: REPLICAS, verdict: "ignored", reason: "Hidden by entry 2 of diff.comparePatches." },
    { path: `${CONTAINERS}/0/image`, verdict: "drift" },
  ]);
});

test("field names count in any case, as Go reads them", () => {
  expect(driftUnder([{ APIVersion: "apps/v1", Kind: "Deployment", jsonpointers: [REPLICAS] }], web, scaled)).toEqual(
    [],
  );
});

describe("operations", () => {
  test.each([
    ["an absent path", { op: "remove", path: "/spec/absent" }],
    ["the status, which Fleet has dropped", { op: "remove", path: "/status" }],
    ["a zero value, which Fleet has dropped", { op: "remove", path: "/spec/template/spec/hostNetwork" }],
    ["a move, which has no source in Fleet", { op: "move", path: "/spec/paused" }],
    ["a failed test", { op: "test", path: "/metadata/name", value: "other" }],
  ])("are all abandoned for %s, in any entry, and pointers are not", (_, failing) => {
    const desired = { ...deployment({ hostNetwork: false }), status: {} };
    const live = { ...edited(scaled, { [`${CONTAINERS}/0/image`]: "app:2" }), status: {} };
    const rules = [
      { ...WEB, ...remove(REPLICAS), jsonPointers: [`${CONTAINERS}/0/image`] },
      { ...WEB, operations: [failing] },
    ];
    expect(driftUnder(rules, desired, live)).toEqual([REPLICAS]);
  });

  test("hide a field that the live side lost, since they worked on the desired side", () => {
    const live = edited(scaled, { [`${CONTAINERS}/0/args`]: undefined });
    expect(driftUnder([{ ...WEB, ...remove(`${CONTAINERS}/0/args`, REPLICAS) }], web, live)).toEqual([]);
  });

  test("invent no drift when they work on the live side alone", () => {
    const live = edited(web, { "/spec/revisionHistoryLimit": 10 });
    expect(driftUnder([{ ...WEB, ...remove(REPLICAS, "/spec/revisionHistoryLimit") }], web, live)).toEqual([]);
  });

  test.each(["replace", "add"])("%s hides what it overwrites", (op) => {
    expect(driftUnder([{ ...WEB, operations: [{ op, path: REPLICAS, value: "1" }] }], web, scaled)).toEqual([]);
  });
});

describe("lists", () => {
  const both = edited(web, { [`${CONTAINERS}/0/image`]: "app:2", [`${CONTAINERS}/1/image`]: "proxy:2" });

  test.each([
    [["0"], ["1"]],
    [["-1"], ["0"]],
    [["0", "1"], ["1"]],
    [["0", "0/image"], []],
    [["1", "0"], []],
  ])("removing %j one after another leaves the images of %j", (removed, left) => {
    const rules = [{ ...WEB, jsonPointers: removed.map((path) => `${CONTAINERS}/${path}`) }];
    expect(driftUnder(rules, web, both)).toEqual(left.map((index) => `${CONTAINERS}/${index}/image`));
  });

  test("a pointer to an appended item hides that, but not a change before it", () => {
    const rules = [{ ...WEB, jsonPointers: [`${CONTAINERS}/0/args/2`] }];
    const withArgs = (...args) => edited(web, { [`${CONTAINERS}/0/args`]: args });
    expect(driftUnder([], web, withArgs("serve", "--fast", "--more"))).not.toEqual([]);
    expect(driftUnder(rules, web, withArgs("serve", "--fast", "--more"))).toEqual([]);
    expect(driftUnder(rules, web, withArgs("debug", "--fast", "--more"))).not.toEqual([]);
  });

  test("a pointer counts the desired items, wherever the live one has moved", () => {
    const live = edited(both, { [CONTAINERS]: both.spec.template.spec.containers.toReversed() });
    const rules = [{ ...WEB, jsonPointers: [`${CONTAINERS}/0/image`] }];
    expect(driftUnder(rules, web, live)).toEqual([`${CONTAINERS}/1/image`]);
  });
});

test("two operations hide two keys of a Secret that a reflector fills, and no third", () => {
  const desired = objectOf("v1", "Secret", "tls", { data: { "tls.crt": "", "tls.key": "", ca: "YQ==" } });
  const live = { ...desired, data: { "tls.crt": "Yg==", "tls.key": "Yw==", ca: "ZA==" } };
  const rules = [{ ...aimedAt(desired), ...remove("/data/tls.crt", "/data/tls.key") }];
  expect(verdicts(rules, desired, live)).toEqual({
    "/data/tls.crt": "ignored",
    "/data/tls.key": "ignored",
    "/data/ca": "drift",
  });
  expect(ruleProblems(rules, [{ desired, live }])).toEqual([]);
});

test("a Secret's stringData is hidden by way of data only", () => {
  const desired = objectOf("v1", "Secret", "login", { stringData: { key: "a" } });
  const live = objectOf("v1", "Secret", "login", { data: { key: "Yg==" } });
  const under = (pointer) => driftUnder([{ kind: "Secret", jsonPointers: [pointer] }], desired, live);
  expect(under("/data/key")).toEqual([]);
  expect(under("/stringData/key")).toHaveLength(1);
});

test.each([
  [{}, undefined, true],
  [{ name: undefined }, undefined, true],
  [{ name: "grat" }, undefined, true],
  [{ name: "(?i)^MIGRATE-\\d+$" }, undefined, true],
  [{ name: "(?=migrate)" }, undefined, false],
  [{ name: "*" }, undefined, false],
  [{ namespace: undefined }, undefined, false],
  [{ apiVersion: "batch/v1beta1" }, undefined, false],
  [remove("/spec"), undefined, false],
  [{}, "v0.13.7", true],
  [{ name: "grat" }, "v0.13.7", false],
  [{}, "v0.11.0", false],
])("op: ignore with %o on agent %s hides an absence: %s", (aim, version, hides) => {
  const ref = { apiVersion: "batch/v1", kind: "Job", namespace: "shop", name: "migrate-7" };
  expect(hidesAbsence([{ ...ref, ...IGNORE, ...aim }], ref, version)).toBe(hides);
});

test("op: ignore hides no changed field", () => {
  expect(driftUnder([{ ...WEB, ...IGNORE }], web, scaled)).toEqual([REPLICAS]);
});

test("rules of any shape change only verdicts, and leave the objects alone", () => {
  const keys = ["spec", "template", "containers", "metadata", "kind", "name", "0", "-1", "-", "*", "__proto__", ""];
  const path = fc.oneof(
    fc.string(),
    fc.constantFrom(CONTAINERS, `${CONTAINERS}/0`, `${CONTAINERS}/0/name`, "/spec/template"),
    fc.array(fc.constantFrom(...keys), { maxLength: 4 }).map((parts) => `/${parts.join("/")}`),
  );
  const op = fc.constantFrom("remove", "add", "replace", "test", "copy", "ignore");
  const how = fc.record({
    jsonPointers: fc.array(path),
    operations: fc.array(fc.record({ op, path, value: fc.string() })),
  });
  const damage = fc.dictionary(fc.constantFrom(...Object.keys(WEB), "operations"), fc.jsonValue(), { maxKeys: 1 });
  const rule = fc.oneof(
    fc.jsonValue(),
    fc.tuple(how, damage).map((parts) => Object.assign({ ...WEB }, ...parts)),
  );
  const live = edited(scaled, { [`${CONTAINERS}/0/args/-`]: "--more", [`${CONTAINERS}/1/image`]: "proxy:2" });
  const [before, paths] = [JSON.stringify([web, live]), Object.keys(verdicts([], web, live))];

  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.array(rule, { maxLength: 3 })), (rules) => {
      expect(Object.keys(verdicts(rules, web, live))).toEqual(paths);
      for (const { index } of ruleProblems(rules, [{ desired: web, live }])) expect(index).toBeLessThan(rules.length);
      expect(JSON.stringify([web, live])).toBe(before);
      expect(Object.keys(Object.prototype)).toEqual([]);
    }),
    { seed: 4, numRuns: 200 },
  );
});
