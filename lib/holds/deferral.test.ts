import { expect, test } from "vitest";
import { timingInputsOf, timingOf } from "./deferral";
import { at, CANARY, decision, declared, itemOf, momentOf, ms, upgraded, waiting } from "./rollout.fixture";

const [DEPLOYMENT, HOLD] = waiting("prod");
const scheduled = (from, until, more = {}) => ({
  name: "sale",
  from: at(from),
  until: at(until),
  timeZone: "UTC",
  ...more,
});
const during = (more) => ({ freezes: [scheduled(-30, 30, more)] });
const broken = (sequence, minutes, item = itemOf(HOLD)) =>
  decision(sequence, "break-freeze", [item], { at: at(minutes) });
const PROD = { clusterSelector: { matchLabels: { env: "prod" } } };

const timing = (policy, objects = [], options = {}) =>
  timingOf(HOLD, { plans: [] }, momentOf([DEPLOYMENT, HOLD, ...objects], policy, options));

test.each([
  ["a scheduled freeze", during(), [], true],
  ["one that begins this instant", { freezes: [scheduled(0, 30)] }, [], true],
  ["one that ends this instant", { freezes: [scheduled(-30, 0)] }, [], false],
  ["one for another cluster", during({ clusters: ["dev"] }), [], false],
  ["one for its release, though a first install has no plan", during({ releases: ["shop"] }), [], true],
  ["one for another release", during({ releases: ["db"] }), [], false],
  ["one in a workspace that only observes", { ...during(), observeOnly: true }, [], false],
  ["one in a policy that has a fault elsewhere", { ...during(), recoveryDay: 1 }, [], true],
  ["one that was broken", during(), [broken(1, -10)], false],
  ["one that began after another was broken", during(), [broken(1, -40)], true],
  ["one that was broken for another hold", during(), [broken(1, -10, { id: "upgrade-dev", episode: 1 })], true],
  ["one that was broken for another episode", during(), [broken(1, -10, { ...itemOf(HOLD), episode: 2 })], true],
  ["one that was only promoted past", during(), [decision(1, "promote", [itemOf(HOLD)])], true],
  ["a declared freeze", {}, [declared(1)], true],
  ["one declared by a clock that is ahead", {}, [declared(1, {}, { at: at(1) })], true],
  ["one declared for another workspace", {}, [declared(1, { workspace: "other" })], false],
  ["one that has run out", {}, [declared(1, { until: at(0) })], false],
  ["one that was ended", {}, [declared(1), decision(2, "end-freeze", [], { ends: 1 })], false],
  ["the other of two", {}, [declared(1), declared(2), decision(3, "end-freeze", [], { ends: 2 })], true],
  ["a declared one that was broken", {}, [declared(1), broken(2, -5)], false],
  ["one declared after a break", {}, [broken(1, 0), declared(2)], true],
])("whether an upgrade waits in %s", (_, policy, objects, waits) => {
  expect(timing(policy, objects).deferral?.reason).toBe(waits ? "freeze" : undefined);
});

test.each([
  [[{ env: "prod" }], "freeze"],
  [[{ env: "dev" }], undefined],
  [[{ env: "dev" }, { env: "prod" }], "freeze"],
])("a freeze by label, on a cluster that has had the labels %j", (labels, reason) => {
  expect(timing(during(PROD), [], { labels: { "team/prod": labels } }).deferral?.reason).toBe(reason);
});

test.each([
  ["a freeze of its whole workspace", {}, { plans: [], request: "team" }, "freeze"],
  ["one of another workspace", {}, { plans: [], request: "other" }, undefined],
  ["one of any workspace, if it belongs to them all", {}, { plans: [], request: "" }, "freeze"],
  ["one of a release that it leaves", { releases: ["db"] }, { plans: [], request: "team" }, undefined],
  [
    "one of a release that it takes",
    { releases: ["db"] },
    { plans: [{ cluster: "team/eu", release: "shop/db" }] },
    "freeze",
  ],
])("the deletion of a Cluster or the like, in %s", (_, selector, change, reason) => {
  const hold = { ...HOLD, kind: "Hold", spec: { target: { kind: "Cluster" } } };
  expect(timingOf(hold, change, momentOf([], during(selector))).deferral?.reason).toBe(reason);
});

test("of overlapping freezes, the text has the one that ends last", () => {
  const { deferral } = timing(during(), [declared(1, { until: at(90) })]);
  expect(deferral.text).toBe("A freeze by ann is in force until Wed 6 Jan 2027, 13:30 (UTC)");
});

test("a clearance is to end at the next freeze that reaches it, also from within one that was broken", () => {
  const freezes = [
    scheduled(-30, 20),
    scheduled(40, 90, { name: "later" }),
    scheduled(20, 30, { name: "next" }),
    scheduled(5, 10, { name: "elsewhere", clusters: ["dev"] }),
  ];
  expect(timing({ freezes }, [broken(1, -1)])).toMatchObject({ deferral: undefined, nextFreezeAt: ms(20) });
});

test.each([
  ["a freeze before a wave that soaks", upgraded("canary", -5), "freeze", "wave"],
  ["a failed wave before a freeze, since it takes a person", upgraded("canary", -60, { ready: false }), "halt", "halt"],
])("it names %s", (_, canary, reason, byWave) => {
  const found = timing({ ...during(), waves: [CANARY] }, canary);
  expect([found.deferral.reason, found.byWave.reason, found.freeze.name]).toEqual([reason, byWave, "sale"]);
});

test("a hold is planned again when a freeze begins, ends or is broken, or a soak ends, and not in between", () => {
  const policy = { freezes: [scheduled(40, 50)], waves: [CANARY] };
  const inputs = (minutes, ...more) =>
    JSON.stringify(
      timingInputsOf(HOLD, momentOf([DEPLOYMENT, HOLD, upgraded("canary", 0), ...more], policy, { now: ms(minutes) })),
    );
  expect(new Set([inputs(1), inputs(30), inputs(40), inputs(41, broken(1, 41)), inputs(50)]).size).toBe(5);
  expect([inputs(29), inputs(49)]).toEqual([inputs(1), inputs(40)]);
});
