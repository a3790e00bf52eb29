import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { asCsv, asJson } from "@/lib/server/dashboard/audit/export";
import { recordOf, rowOf } from "./entries";
import { at, causeFor, decisionOn, entriesAt, event, holdOn } from "./holds.fixture";
import { changeFact } from "./policies";

const clusters = (count) => Array.from({ length: count }, (_, index) => `a/${index}`);
const upgrade = (status) => holdOn("a/1", { name: "upgrade-1", risk: "routine", ...status });

test("one cause on 200 clusters is one entry, once the cause has settled", () => {
  const holds = clusters(200).map((cluster) => holdOn(cluster));
  expect(entriesAt(10, { holds })).toEqual([]);
  const [entry, ...others] = entriesAt(16, { holds });
  expect(others).toEqual([]);
  expect(rowOf(entry)).toMatchObject({ kind: "held", why: "Each of these clusters lost its label", risk: "data-loss" });
  expect(entry.items.map(({ cause }) => cause)).toEqual(holds.map(({ status }) => status.cause.text));
});

test("no entry grows too large to store", () => {
  const cause = (cluster) => ({ ...causeFor(cluster), text: cluster.padEnd(50_000, "x") });
  const entries = entriesAt(16, { holds: clusters(2000).map((it) => holdOn(it, { cause: cause(it) })) });
  expect(entries.flatMap(({ items }) => items)).toHaveLength(2000);
  expect(Math.max(...entries.map((entry) => JSON.stringify(entry).length))).toBeLessThan(250_000);
});

test("what passes at once is recorded as a pass alone, and what waits long as a hold too", () => {
  const passed = (seconds) => upgrade({ phase: "Passed", events: [event(0, "held"), event(seconds, "passed")] });
  expect(entriesAt(30, { holds: [upgrade()] })).toEqual([]);
  expect(entriesAt(99, { holds: [upgrade()] }, { holds: [passed(2)] })).toMatchObject([
    { kind: "passed", about: "upgrade", cause: "Cluster a/1 lost its label" },
  ]);
  expect(entriesAt(99, { holds: [passed(90)] }).map(({ kind }) => kind)).toEqual(["held", "passed"]);
});

test("an episode that ends as the next begins keeps its own cause and risk, also once the hold is gone", () => {
  const first = upgrade({ risk: "outage", cause: causeFor("first") });
  const events = [...first.status.events, event(5, "withdrawn"), event(5, "held")];
  const second = () => upgrade({ episode: 2, heldAt: at(5), cause: causeFor("second", "other"), events });
  expect(entriesAt(6, { holds: [first] }, { holds: [second()] }, { holds: [second()] }, {}).map(rowOf)).toMatchObject([
    { kind: "held", risk: "outage", why: "Cluster first lost its label" },
    { kind: "withdrawn", risk: "outage", cause: "Cluster first lost its label" },
  ]);
});

test("a kind of event that is new is recorded as it is", () => {
  const holds = [holdOn("a/1", { events: [event(1, "escalated", "To the owner")] })];
  expect(entriesAt(2, { holds })).toMatchObject([{ kind: "escalated", why: "To the owner" }]);
});

test("a decision has an entry for each set of workspaces", () => {
  const repo = {
    ...holdOn("a/1", { name: "gitrepo-1", events: [] }),
    spec: { target: { kind: "GitRepo", namespace: "a" } },
  };
  const items = [
    { id: "one", clusters: ["a/1"] },
    { id: "gitrepo-1", clusters: ["management", "a/2"] },
    { id: "two", clusters: ["b/1"] },
    { id: "crd", clusters: ["management", "a/1", "b/1"] },
  ];
  expect(entriesAt(2, { holds: [repo], decisions: [decisionOn(1, 1, ...items)] })).toMatchObject([
    { workspaces: ["a"], by: "ana", why: "Planned" },
    { workspaces: ["a"], items: [{ clusters: ["management", "a/2"] }] },
    { workspaces: ["b"] },
    { workspaces: ["", "a", "b"] },
  ]);
});

test("what a cluster has written wrongly into an attempt is left out", () => {
  const events = [{ at: "soon", kind: "held", text: "" }, { at: at(0), kind: "held", text: 5 }, event(1, "blocked")];
  const spec = { target: { kind: "Namespace", name: "shop" } };
  const attempt = { metadata: { name: "x" }, spec, status: { phase: "Held", heldAt: at(0), events } };
  expect(entriesAt(2, { attempts: [{ cluster: "b/1", attempt }] })).toMatchObject([
    { kind: "blocked", about: "guard", workspaces: ["b"] },
  ]);
});

test.each([
  ["3", "ana", "Audit week"],
  ["2", "field manager kubectl-edit", "No reason was given"],
])("a policy's annotations for generation %s make it by %s", (generation, by, why) => {
  const annotations = {
    "holdfast.internal/changed-by": "ana",
    "holdfast.internal/change-reason": "Audit week",
    "holdfast.internal/changed-generation": generation,
  };
  const managedFields = [
    { manager: "kubectl-edit", time: at(2), fieldsV1: { "f:spec": {} } },
    { manager: "holdfast", time: at(1), fieldsV1: { "f:spec": {} } },
    { manager: "kubectl-label", time: at(3), fieldsV1: { "f:metadata": {} } },
  ];
  const metadata = { namespace: "a", name: "default", generation: 3, annotations, managedFields };
  const fact = changeFact({ kind: "GatePolicy", metadata }, { seenAt: at(500), isLate: true });
  expect(fact).toMatchObject({ kind: "policy-changed", by, why, workspaces: ["a"], item: { at: at(2) } });
});

const withReason = (why) => ({ ...recordOf(entriesAt(16, { holds: [holdOn("a/1")] })[0]), why });

test.each([
  ["=1+1", `"'=1+1"`],
  ["  @SUM(A1)", `"'  @SUM(A1)"`],
  ["-2+3", `"'-2+3"`],
  ["＝1+1", `"'＝1+1"`],
  ["fine;=1+1", `"fine;'=1+1"`],
  ["fine\n+1", `"fine\n'+1"`],
  ['a "b", c - d', '"a ""b"", c - d"'],
])("%j stays text in a spreadsheet", async (why, cell) => {
  expect(await text(asCsv([withReason(why)]))).toContain(`"data-loss",${cell},`);
});

test.each([0, 2])("an export of %i entries is JSON", async (count) => {
  const entries = Array.from({ length: count }, () => withReason("=1"));
  expect(JSON.parse(await text(asJson(entries)))).toEqual({ entries });
});

const deciding = (verdict, item) => {
  const { metadata, spec } = decisionOn(1, 20, { id: "h", ...item });
  return [{ metadata, spec: { ...spec, verdict } }];
};
const held = (status) => [holdOn("a/1", { name: "h", events: [], ...status })];

test("a block is recorded once its hold has heard it, and as refused when it came too late", () => {
  const decisions = deciding("block");
  const before = { holds: held(), decisions };
  const kindsAfter = (status) => entriesAt(21, before, { holds: held(status), decisions }).map(({ kind }) => kind);
  expect(kindsAfter({})).toEqual([]);
  expect(kindsAfter({ heard: 1 })).toEqual(["blocked"]);
  const events = [{ ...event(21, "refused"), decision: 1 }];
  expect(kindsAfter({ phase: "Begun", clearance: { kind: "routine", newest: 0 }, events })).toEqual(["refused"]);
});

test("a rescue of what no hold knows has its risk and cause", () => {
  const decisions = deciding("rescue", { episode: 0, risk: "data-loss", cause: causeFor("a/1") });
  expect(entriesAt(21, { decisions }).map(rowOf)).toMatchObject([
    { kind: "rescued", risk: "data-loss", cause: "Cluster a/1 lost its label" },
  ]);
});

test("the first of two approvals says so, also in CSV", async () => {
  const entries = entriesAt(21, { decisions: deciding("approve", { approvals: { given: 1, needed: 2 } }) });
  expect(await text(asCsv(entries.map(recordOf)))).toMatch(/"approved".*"1 of 2",\r\n$/);
});
