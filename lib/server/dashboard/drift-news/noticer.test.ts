import { Registry } from "prom-client";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { fleetWith, login, reportOn, settings } from "@/lib/analysis/drift-scan/drift.fixture";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { foundIn } from "@/lib/analysis/drift-scan/found";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { fingerprintOf } from "@/lib/drift/change-digests";
import { driftMessage, isDriftDue, newsSince, untoldAmong } from "@/lib/reporting/notifications/drift-message";
import { slackMessage } from "@/lib/reporting/notifications/message";
import { measureDrift } from "./metrics";
import { noticesInMemory } from "./notice-store";
import { Noticer } from "./noticer";

const [SECOND, MINUTE, HOUR] = [1_000, 60_000, 3600_000];
const DECLARED = { mode: "a", size: "1" };
const on = (data, more) => ({
  desired: [settings("app", DECLARED)],
  live: [settings("app", { ...DECLARED, ...data })],
  ...more,
});
const CLEAN = on({});
const UNREAD = { desired: CLEAN.desired };
const many = (count, cluster) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`prod-${at}`, cluster]));

let store;
let told;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2031-01-01T00:00:00Z") });
  [store, told] = [noticesInMemory(), new Map()];
});
afterEach(() => vi.useRealTimers());

/** A dashboard, whose fleet a test replaces. */
async function startReplica(clusters, firstMs = 5 * SECOND) {
  let current;
  const following = (part) => new Proxy({}, { get: (_, key) => current[part][key].bind(current[part]) });
  const noticer = new Noticer(following("source"), following("driftScan"), store);
  const replica = {
    found: () => foundIn(current.driftScan),
    async sees(fleet, records) {
      const source = { ...fleetWith(fleet, records), now: Date.now };
      current = { source, driftScan: new DriftScan(source) };
      await current.driftScan.settled();
    },
    async runs(ms, stepMs = 5 * SECOND) {
      for (const until = Date.now() + ms; Date.now() <= until; vi.advanceTimersByTime(stepMs)) {
        await noticer.round();
        for (const { news } of newsSince(store.all(), "")) told.set(news.id, news);
      }
    },
  };
  await replica.sees(clusters);
  await replica.runs(firstMs);
  return replica;
}

const changesTold = () => [...told.values()].map(({ changes }) => changes.join("; "));

test("drift that was there at the first start is never news, and what drifts while no dashboard runs is", async () => {
  await (await startReplica({ a: on({ mode: "b" }), b: CLEAN })).runs(MINUTE);
  await (await startReplica({ a: on({ mode: "b" }), b: CLEAN })).runs(MINUTE);
  expect(changesTold()).toEqual([]);
  await (await startReplica({ a: on({ mode: "b" }), b: on({ size: "2" }) })).runs(MINUTE);
  expect([...told.values()]).toMatchObject([{ changes: ["key size: 1 → 2"], clusters: ["fleet-default/b"] }]);
});

test("the first scan ends though some value never rests", async () => {
  const replica = await startReplica({ a: on({ mode: "0" }) }, 0);
  await replica.sees({ a: on({ mode: "1" }) });
  await replica.runs(0);
  expect(store.all().map(({ metadata }) => metadata.name)).toContain("first-scan");
});

test("a notice of another shape is passed over", () => {
  const spec = { bundle: "a/b", object: { apiVersion: "v1", kind: "Secret", name: "c" }, known: {}, news: {} };
  expect(newsSince([{ metadata: { name: "by-hand" }, spec }], "")).toEqual([]);
});

test("the metrics call no unread fleet clean, and count news once though it was out of sight", async () => {
  const [registry, source] = [new Registry(), { ...fleetWith({ a: CLEAN }), sync: () => ({ state: "failed" }) }];
  const count = measureDrift(registry, source, new DriftScan(source));
  const replica = await startReplica({ a: CLEAN });
  await replica.sees({ a: on({ mode: "b" }) });
  await replica.runs(MINUTE);
  for (const records of [store.all(), [], store.all()]) count(records);
  const text = await registry.metrics();
  expect(text).toContain('holdfast_new_drift_total{state="modified"} 1');
  expect(text).not.toMatch(/^holdfast_drift/m);
  source.sync = () => ({ state: "live" });
  expect(await registry.metrics()).toMatch(/^holdfast_drift_unchecked_clusters 1/m);
});

test("one edit that takes long to reach all clusters is one message", async () => {
  const replica = await startReplica(many(30, CLEAN));
  const reaches = async (count, ms) => {
    await replica.sees(many(count, on({ mode: "b" })));
    await replica.runs(ms);
  };
  await reaches(5, 0);
  await reaches(20, 10 * MINUTE);
  await reaches(25, 10 * MINUTE);
  await reaches(30, 10 * MINUTE);
  const message = driftMessage(newsSince(store.all(), ""), "https://holdfast.example.com");
  expect([told.size, message.headline]).toEqual([1, "New drift in ConfigMap shop/app on 30 clusters"]);
  await replica.runs(10 * MINUTE);
  await reaches(31, MINUTE);
  expect([...told.values()].at(-1).clusters).toEqual(["fleet-default/prod-30"]);
});

test("a value that keeps changing is news ever more rarely, and is not written down in between", async () => {
  const replica = await startReplica({ a: CLEAN });
  const write = vi.spyOn(store, "write");
  for (let turn = 0; turn < 60; turn++) {
    await replica.sees({ a: on({ mode: String(turn) }) });
    await replica.runs(0, 10 * MINUTE);
  }
  expect([told.size, write.mock.calls.length]).toEqual([4, 4]);
});

test.each([
  ["an edit that is taken back at once", {}, 5 * SECOND],
  ["what correctDrift undoes", { options: { correctDrift: { enabled: true } } }, 40 * SECOND],
])("%s is no news, unless it stays", async (_, more, ms) => {
  const replica = await startReplica({ a: on({}, more) });
  for (const data of [{ mode: "b" }, {}, { mode: "b" }, {}]) {
    await replica.sees({ a: on(data, more) });
    await replica.runs(ms);
  }
  expect(changesTold()).toEqual([]);
  await replica.sees({ a: on({ mode: "b" }, more) });
  await replica.runs(2 * MINUTE);
  expect(changesTold()).toEqual(["key mode: a → b"]);
});

test.each([
  ["a false alarm", [CLEAN, on({}, { reports: [reportOn(settings("app"), { missing: true })] })]],
  ["what is unknown", [CLEAN, { ...UNREAD, reports: [reportOn(settings("app"))] }]],
  ["a revert of one field among two", [on({ mode: "b", size: "2" }), on({ mode: "b" })]],
  ["old drift on a cluster that was away", [on({ mode: "b" }), UNREAD, on({ mode: "b" })]],
  [
    "Fleet's report of old drift",
    [
      on({ size: "2" }),
      { ...UNREAD, reports: [reportOn(settings("app"), { patch: { data: { size: "1" } } })] },
      on({ size: "2" }),
    ],
  ],
])("%s is no news", async (_, [first, ...later]) => {
  const replica = await startReplica({ a: first });
  for (const cluster of later) {
    await replica.sees({ a: cluster });
    await replica.runs(MINUTE);
  }
  expect(changesTold()).toEqual([]);
});

test("a further field of an object with old drift is news, and so is what Fleet reports of a cluster with no route", async () => {
  const replica = await startReplica({ a: on({ mode: "b" }), b: UNREAD });
  const reports = [reportOn(settings("other"), { missing: true })];
  await replica.sees({ a: on({ mode: "b", size: "2" }), b: { ...UNREAD, reports } });
  await replica.runs(MINUTE);
  expect(changesTold()).toEqual([
    "key mode: a → b; key size: 1 → 2",
    expect.stringContaining("Fleet does not find it"),
  ]);
});

test("a replica that lags neither ends drift nor brings it back", async () => {
  const [ahead, behind] = [await startReplica({ a: CLEAN }), await startReplica({ a: CLEAN })];
  const bothRun = async () => {
    for (const replica of [ahead, behind, ahead, behind]) await replica.runs(2 * MINUTE);
  };
  await ahead.sees({ a: on({ mode: "b" }) });
  await bothRun();
  await behind.sees({ a: on({ mode: "b" }) });
  await bothRun();
  await ahead.sees({ a: CLEAN });
  await bothRun();
  expect(told.size).toBe(1);
});

test("accepted drift is news once its time is up, and a notice goes some time after its drift", async () => {
  const replica = await startReplica({ a: CLEAN });
  await replica.sees({ a: on({ mode: "b" }) });
  const [{ bundle, finding, cluster }] = replica.found();
  const spec = {
    ...{ action: "accept", at: new Date().toISOString(), until: new Date(Date.now() + HOUR).toISOString(), bundle },
    ...{ object: finding.ref, clusters: [cluster], fingerprints: [fingerprintOf(finding)] },
  };
  await replica.sees({ a: on({ mode: "b" }) }, [{ ...DRIFT_ACTIONS, metadata: { name: "one" }, spec }]);
  await replica.runs(55 * MINUTE, MINUTE);
  expect(told.size).toBe(0);
  await replica.runs(10 * MINUTE, MINUTE);
  expect(told.size).toBe(1);
  await replica.sees({ a: CLEAN });
  await replica.runs(3 * HOUR, MINUTE);
  expect(store.all().map(({ metadata }) => metadata.name)).toEqual(["first-scan"]);
});

test("what drifts together is one message, which has no secret value and mentions nobody", async () => {
  const desired = [settings("app"), login("LEAK-old")];
  const replica = await startReplica({ a: { desired, live: desired } });
  await replica.sees({ a: { desired, live: [settings("app", { mode: "<!channel>" }), login("LEAK-new")] } });
  await replica.runs(15 * SECOND);
  const all = newsSince(store.all(), "");
  expect(isDriftDue(all, undefined, Date.parse(all[0].news.at))).toBe(false);
  expect(isDriftDue(all, undefined, Date.now())).toBe(true);
  const last = { told: all.map(({ news }) => news.id), covers: "2031-01-01T00:00:00Z" };
  expect(isDriftDue(untoldAmong(all, last), last, Date.now() + HOUR)).toBe(false);

  const message = driftMessage(all, "https://holdfast.example.com");
  expect(message).toMatchObject({
    headline: "New drift in 2 objects of fleet-default/shop on fleet-default/a",
    url: "https://holdfast.example.com/drift",
  });
  expect(JSON.stringify([store.all(), message])).not.toMatch(/LEAK|TEVBS|masked-/);
  expect(JSON.stringify(slackMessage(message))).toContain("a → &lt;!channel&gt;");
});
