import { expect, test } from "vitest";
import { acceptancesIn } from "@/lib/analysis/drift-scan/accepted";
import { fleetWith, login, reportOn, settings, writtenBy } from "@/lib/analysis/drift-scan/drift.fixture";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { driftExitStatus, driftReportOf } from "@/lib/analysis/drift-scan/report";
import { acceptedText } from "@/lib/cli/accepted-drift-text";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { fingerprintOf } from "@/lib/drift/change-digests";
import { owner } from "@/lib/policy/visitor";
import { Drift } from "../drift";
import { acceptDrift } from "./accept";
import { accessTo } from "./store";

const ALL = new URLSearchParams();
const [AT, UNTIL] = ["2031-01-01T00:00:00.000Z", "2031-01-02T00:00:00.000Z"];
const id = (name) => `fleet-default/${name}`;

async function open(clusters, records = []) {
  const clock = { now: Date.parse(AT) };
  const source = { ...fleetWith(clusters, records), now: () => clock.now };
  const driftScan = new DriftScan(source);
  await driftScan.settled();
  const drift = new Drift(source, driftScan);
  const clustersIn = ({ rows }) => rows.flatMap((row) => row.clusters);
  return {
    ...{ clock, drift, source },
    report: () => driftReportOf(driftScan, source.fleet(), acceptancesIn(source)),
    lists: async () => ({ open: clustersIn(await drift.list(ALL)), accepted: clustersIn(await drift.accepted(ALL)) }),
    detail: async (query = {}) => drift.detail((await drift.list(new URLSearchParams(query))).rows[0].id, ALL),
  };
}

/** The record that accepts the drift which these clusters have. */
async function acceptanceOf(clusters, name = "first", more = {}) {
  const { drift, detail } = await open(clusters);
  const group = await drift.group((await detail()).id);
  const spec = {
    ...{ action: "accept", by: "ana", at: AT, until: UNTIL, reason: "A\nhotfix", changes: [] },
    bundle: group[0].bundle,
    object: group[0].finding.ref,
    clusters: group.map(({ cluster }) => cluster),
    fingerprints: group.map(({ finding }) => fingerprintOf(finding)),
    ...more,
  };
  return { apiVersion: DRIFT_ACTIONS.apiVersion, kind: DRIFT_ACTIONS.kind, metadata: { name }, spec, status: {} };
}

const edited = (data, declared = { mode: "a", size: "1" }) => ({
  desired: [settings("app", declared)],
  live: [settings("app", { ...declared, ...data })],
});
const HOTFIX = edited({ mode: "b" });

test("accepted drift leaves the list and the counts, but not on a further cluster, and returns when its time is up", async () => {
  const { lists, drift, detail, clock } = await open({ a: HOTFIX, b: HOTFIX }, [await acceptanceOf({ a: HOTFIX })]);
  expect(await lists()).toEqual({ open: [id("b")], accepted: [id("a")] });
  expect(await drift.list(new URLSearchParams({ cluster: id("a") }))).toMatchObject({ matched: 0, accepted: 1 });
  expect(await detail()).toMatchObject({
    cluster: id("b"),
    acceptances: [{ by: "ana", until: UNTIL, clusters: [id("a")] }],
    toAccept: { changes: ["key mode: a → b"] },
  });
  const before = drift.progress();
  clock.now = Date.parse(UNTIL);
  expect(await lists()).toEqual({ open: [id("a"), id("b")], accepted: [] });
  expect(drift.progress()).not.toEqual(before);
});

test.each([
  ["another value", edited({ mode: "c" })],
  ["a further field", edited({ mode: "b", size: "2" })],
  ["a further key", edited({ mode: "b", more: "2" })],
  ["another declared value", edited({ mode: "b" }, { mode: "z", size: "1" })],
  ["its deletion", { ...HOTFIX, live: [] }],
])("it returns with %s", async (_, later) => {
  const { lists } = await open({ a: later }, [await acceptanceOf({ a: HOTFIX })]);
  expect(await lists()).toEqual({ open: [id("a")], accepted: [] });
});

test.each([
  ["lasts for years", { until: "2099-01-01T00:00:00.000Z" }],
  ["is dated before all that the audit log takes", { at: "2020-01-01T00:00:00.000Z" }],
  ["is dated ahead", { at: "2099-01-01T00:00:00.000Z", until: "2099-01-02T00:00:00.000Z" }],
  ["has no date", { at: "soon" }],
])("a record that %s accepts nothing", async (_, more) => {
  const { lists } = await open({ a: HOTFIX }, [await acceptanceOf({ a: HOTFIX }, "by-hand", more)]);
  expect(await lists()).toEqual({ open: [id("a")], accepted: [] });
});

test("a requestId that was used for another row does not read as its acceptance", async () => {
  const record = await acceptanceOf({ a: HOTFIX }, "first", { row: "one" });
  const setup = { live: { source: { client: { find: async () => record } } } };
  const call = {
    dashboard: { setup, source: { all: () => [record] } },
    visitor: owner("ana"),
    body: { requestId: "r" },
  };
  expect(await acceptDrift({ ...call, id: "one" })).toEqual({ name: "first", until: UNTIL });
  await expect(acceptDrift({ ...call, id: "other" })).rejects.toThrow(/another action/);
});

test("it outlasts a deploy that changes something else", async () => {
  const { lists } = await open({ a: edited({ mode: "b" }, { size: "5", mode: "a" }) }, [
    await acceptanceOf({ a: HOTFIX }),
  ]);
  expect((await lists()).open).toEqual([]);
});

test("an end covers only its clusters, and a later acceptance does not fall back on the one that it ends", async () => {
  const all = { a: HOTFIX, b: HOTFIX, c: HOTFIX };
  const soon = "2031-01-01T01:00:00.000Z";
  const { lists, clock } = await open(all, [
    await acceptanceOf(all),
    await acceptanceOf({ a: HOTFIX }, "end", { action: "end-acceptance", until: undefined, ends: ["first"] }),
    await acceptanceOf({ b: HOTFIX }, "shorter", { until: soon, ends: ["first"] }),
  ]);
  expect((await lists()).accepted).toEqual([id("b"), id("c")]);
  clock.now = Date.parse(soon);
  expect((await lists()).accepted).toEqual([id("c")]);
});

function rotated(password, time) {
  const { metadata, ...rest } = login(password);
  const written = time && writtenBy("kubectl-edit", { "f:data": { "f:password": {} } }, time);
  return { desired: [login("declared")], live: [{ ...rest, metadata: { ...metadata, ...written } }] };
}

test("what is stored tells nothing of a secret value, and yet its next write ends the acceptance", async () => {
  const record = await acceptanceOf({ a: rotated("hunter2", "2030-05-01T00:00:00Z") });
  expect(await acceptanceOf({ a: rotated("another", "2030-05-01T00:00:00Z") })).toEqual(record);
  const listsWith = async (...written) => (await open({ a: rotated(...written) }, [record])).lists();
  expect((await listsWith("hunter2", "2030-05-01T00:00:00Z")).accepted).toEqual([id("a")]);
  // Within the same second, which only a process that has seen the first value can tell.
  expect((await listsWith("hunter3", "2030-05-01T00:00:00Z")).accepted).toEqual([]);
  const restarted = await open({ a: rotated("hunter3", "2030-05-01T00:00:01Z") }, [structuredClone(record)]);
  expect((await restarted.lists()).accepted).toEqual([]);
});

test.each([
  ["a secret value with no time of writing", rotated("hunter2"), {}, "no managedFields"],
  ["what is unknown", { reports: [reportOn(settings("app"))] }, {}, "not known"],
  [
    "a false alarm",
    { ...edited({}), reports: [reportOn(settings("app"), { missing: true })] },
    { state: "false-alarm" },
    "no drift",
  ],
])("%s cannot be accepted", async (_, cluster, query, why) => {
  expect((await (await open({ a: cluster })).detail(query)).toAccept.obstacle).toContain(why);
});

test("drift on a cluster with no route is accepted as Fleet reports it", async () => {
  const reporting = (data) => ({ a: { reports: [reportOn(settings("app"), { patch: { data } })] } });
  const record = await acceptanceOf(reporting({ size: "1" }));
  expect((await (await open(reporting({ size: "1" }), [record])).lists()).accepted).toEqual([id("a")]);
  expect((await (await open(reporting({ size: "1", count: "2" }), [record])).lists()).accepted).toEqual([]);
});

test("the command lists accepted drift apart, and does not fail for it", async () => {
  const report = (await open({ a: HOTFIX }, [await acceptanceOf({ a: HOTFIX })])).report();
  expect(report).toMatchObject({ resources: [], accepted: [{ name: "app", acceptance: { by: "ana", until: UNTIL } }] });
  expect(driftExitStatus(report, false)).toBe(0);
  expect(acceptedText(report.accepted)[0].split("\n")).toEqual([
    "Not counted, because it is accepted:",
    "  modified ConfigMap shop/app, of shop, on fleet-default/a",
    `    Accepted by ana until ${UNTIL}: A hotfix`,
  ]);
});

test("a page learns why an action is not available", async () => {
  const gate = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" };
  const [bare, gated] = [[], [{ ...gate, metadata: { name: "holdfast-gate" } }]].map((more) =>
    fleetWith({ a: HOTFIX }, more),
  );
  const clusters = [id("a"), "team-b/b"];
  const why = (setup) => accessTo(setup, owner("ana"), clusters).accept.unavailable;
  expect(why({ source: gated })).toContain("snapshot");
  expect(why({ source: gated, live: {}, isReadOnly: true })).toContain("read-only");
  expect(why({ source: bare, live: {} })).toContain("gate is not installed");
  const visitor = {
    user: "bo",
    may: (permission, workspace) => permission === "accept-drift" && workspace === "team-b",
  };
  expect(accessTo({ source: gated, live: {} }, visitor, clusters)).toMatchObject({
    accept: { unavailable: undefined, forbidden: [id("a")] },
    revert: { unavailable: expect.stringContaining("permission to revert drift"), forbidden: clusters },
  });
});
