import fc from "fast-check";
import { expect, test } from "vitest";
import { parseValues } from "@/lib/helm/yaml";
import { below, setAt } from "@/lib/kube/pointer";
import { compareValues } from "./compare";
import { parseValuesFile } from "./file";
import { inEffect, withChangedDefaults } from "./merge";

const lines = (differences) => differences.map(({ verdict, path }) => `${verdict} ${path}`).sort();
const compare = (left, right, options) => lines(compareValues(parseValues(left), parseValues(right), options));
const underChart = (text) => ({ defaults: { left: parseValues(text), right: parseValues(text) } });

const WRITTEN = `
probes:
  enabled: yes

alerts:  # who is told
  sinks:
    - name: 'null'
      extra: []
  mute: []
  link: null
  every: "5m"
global:
  cattle: { systemDefaultRegistry: "" }
`;
const DEPLOYED = `alerts:
  every: 5m
  link: null
  mute: null
  sinks:
  - extra: null
    name: "null"
global:
  cattle:
    clusterId: c-11111
    clusterName: north
    systemDefaultRegistry: ""
probes:
  enabled: true
`;
const NOISE = [
  "equivalent /alerts/mute",
  "equivalent /alerts/sinks/0/extra",
  "injected /global/cattle/clusterId",
  "injected /global/cattle/clusterName",
];

test("order, quoting, comments, null for an empty list and Rancher's keys are no change, either way round", () => {
  expect(compare(WRITTEN, DEPLOYED)).toEqual(NOISE);
  expect(compare(DEPLOYED, WRITTEN)).toEqual(NOISE);
});

test.each([
  ["every: 5m", "every: 6m", "/alerts/every"],
  ['name: "null"', "name: null", "/alerts/sinks/0/name"],
  ["enabled: true", "enabled: 'true'", "/probes/enabled"],
  ["mute: null", "mute: [a]", "/alerts/mute"],
  ["mute: null", "mute: {}", "/alerts/mute"],
  ["  link: null\n", "", "/alerts/link"],
  ["probes:\n  enabled: true\n", "", "/probes"],
  ["probes:", "a/b: { c: 1 }\nprobes:", "/a~1b"],
  ["  cattle:", "  tier: gold\n  cattle:", "/global/tier"],
])("among that noise, %j changed to %j is found", (from, to, path) => {
  const changes = compare(WRITTEN, DEPLOYED.replace(from, to)).filter((line) => !NOISE.includes(line));
  expect(changes).toEqual([`drift ${path}`]);
});

test.each([
  ["a: [1, 2]", "a: [2, 1]", ["drift /a/0", "drift /a/1"]],
  ["a: [1]", "a: [1, 2]", ["drift /a"]],
  ["a: [{ b: null }]", "a: [{}]", ["drift /a/0/b"]],
  ["a: 1.10", "a: '1.10'", ["drift /a"]],
  ["a: 1.10", "a: 1.1", []],
  ["a: {}", "", ["drift /a"]],
  ["a: {}", "a: []", ["drift /a"]],
  ["", "constructor: 1", ["drift /constructor"]],
  ["a: masked-0123456789abcdef", "a: plain", ["unknown /a"]],
  ["a: [1234]", "a: ['x:masked-0123456789abcdef@y']", ["unknown /a/0"]],
  ["a: masked-0123456789abcdef", "a: masked-fedcba9876543210", ["drift /a"]],
  ["a: masked-0123456789abcdef", "a: ''", ["drift /a"]],
])("%j against %j gives %j", (left, right, expected) => expect(compare(left, right)).toEqual(expected));

test.each([
  ["image: { tag: v1 }", ["equivalent /image/tag"]],
  ["image: { tag: v2 }", ["drift /image/tag"]],
  ["image: {}", ["equivalent /image"]],
  ["image: null", ["drift /image"]],
  ["image: { tag: null }", ["drift /image/tag"]],
  ["image: { other: null }", ["equivalent /image/other"]],
  ["subchart: { other: null }", ["drift /subchart"]],
  ["ports: [80]", ["equivalent /ports"]],
  ["ports: []", ["drift /ports"]],
  ["none: null", ["equivalent /none"]],
  ["unset: []", ["equivalent /unset"]],
  ["password: plain", ["unknown /password"]],
])("with the chart's defaults, %j against nothing gives %j", (text, expected) => {
  const chart = underChart(
    "{ image: { tag: v1 }, ports: [80], none: [], unset: ~, password: masked-0123456789abcdef }",
  );
  expect(compare("", text, chart)).toEqual(expected);
  expect(compare(text, "", chart)).toEqual(expected);
});

test("a value is held against the default of the side that lacks it", () => {
  const defaults = { left: { size: 1 }, right: { size: 2 } };
  expect(compare("size: 1", "", { defaults })).toEqual(["drift /size"]);
  expect(compare("size: 2", "", { defaults })).toEqual(["equivalent /size"]);
});

test("a default that changed is written in where neither side overrides it", () => {
  const chart = (n) => ({ image: { tag: n, same: 0 }, pinned: n, off: { size: n }, [`only${n}`]: 1 });
  const given = { pinned: 5, off: null };
  expect(withChangedDefaults([given, given], [chart(1), chart(2)])).toEqual([
    { ...given, image: { tag: 1 } },
    { ...given, image: { tag: 2 } },
  ]);
});

test("maps merge, a list replaces, and a null deletes", () => {
  const defaults = { map: { a: 1, b: 2 }, kept: { a: 1 }, list: [1, 2] };
  const given = { map: { b: null, c: 3 }, kept: {}, list: [3], stray: null };
  expect(inEffect(given, defaults)).toEqual({ map: { a: 1, c: 3 }, kept: { a: 1 }, list: [3], stray: null });
});

const NORTH = { id: "fleet-default/north", rancherId: "c-1", displayName: "north" };
const SOUTH = { id: "fleet-default/south", rancherId: "c-2", displayName: "south" };
const unlabelled = ({ id }) => ({ id });

test.each([
  ["clusterId: c-1", "clusterId: c-2", [NORTH, SOUTH], "injected"],
  ["clusterId: c-2", "clusterId: c-1", [NORTH, SOUTH], "drift"],
  ["clusterName: north", "clusterName: west", [NORTH, SOUTH], "drift"],
  ["clusterId: c-1", "clusterId: c-2", [NORTH, SOUTH].map(unlabelled), "unknown"],
  ["clusterName: north", "clusterName: south", [NORTH, SOUTH].map(unlabelled), "injected"],
  ["clusterId: c-1", "clusterId: c-2", [], "drift"],
  ["clusterId: ''", "clusterId: c-2", [], "injected"],
  ["", "clusterId: c-2", [undefined, SOUTH], "injected"],
  ["", "clusterId: c-1", [undefined, SOUTH], "drift"],
  ["clusterId: c-1", "", [undefined, SOUTH], "drift"],
  ["systemProjectId: p-1", "systemProjectId: p-2", [NORTH, SOUTH], "injected"],
  ["systemProjectId: p-1", "systemProjectId: p-2", [NORTH, NORTH], "drift"],
  ["url: a", "url: b", [NORTH, SOUTH], "drift"],
  ["", "windows: { enabled: true }", [], "injected"],
  ["", "psp: { enabled: true }", [], "drift"],
  ["", "systemDefaultRegistry: a", [], "injected"],
  ["", "systemDefaultRegistry: ''", [NORTH, SOUTH], "injected"],
  ["", "systemDefaultRegistry: a", [NORTH, SOUTH], "drift"],
  ["systemDefaultRegistry: a", "", [], "drift"],
  ["systemDefaultRegistry: a", "systemDefaultRegistry: b", [], "drift"],
])("in global.cattle, %j against %j on %j is %s", (left, right, clusters, verdict) => {
  const [ours, theirs] = [left, right].map((text) => parseValues(text && `global: { cattle: { ${text} } }`));
  const differences = compareValues(ours, theirs, { clusters: { left: clusters[0], right: clusters[1] } });
  expect(differences.map((one) => one.verdict)).toEqual([verdict]);
});

test("a bare global is as good as none", () => {
  expect(compare("global:", "global: { cattle: { clusterId: c-1 } }")).toEqual(["injected /global/cattle/clusterId"]);
});

test("the heading that helm get values prints is no value", () => {
  expect(parseValuesFile("USER-SUPPLIED VALUES:\r\na: 1\r\n")).toEqual({ a: 1 });
  expect(parseValuesFile("USER-SUPPLIED VALUES:\nnull\n")).toEqual({});
});

const leavesOf = (tree, path = "") =>
  typeof tree === "object" && tree !== null && (!path || Object.keys(tree).length)
    ? Object.entries(tree).flatMap(([key, child]) => leavesOf(child, below(path, key)))
    : [path];

test("any one changed leaf is found at its path, and nothing else is", () => {
  const values = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { minKeys: 1 });
  fc.assert(
    fc.property(values, fc.nat(), (tree, choice) => {
      const paths = leavesOf(tree);
      const path = paths[choice % paths.length];
      const changed = structuredClone(tree);
      setAt(changed, path, "changed by this test");
      expect(lines(compareValues(tree, changed))).toEqual([`drift ${path}`]);
    }),
    { seed: 5, numRuns: 300 },
  );
});
