import { expect, onTestFinished, test, vi } from "vitest";
import { itemOf, planned } from "@/components/deletions/plan/items.fixture";
import { pageIdOf } from "@/lib/analysis/pending/attempt-plans";
import { recordsOf } from "@/lib/holds/lookups";
import { migrate } from "@/lib/holds/migrate";
import firstHolds from "@/lib/holds/released/holds.json";
import firstUpgrades from "@/lib/holds/released/upgrade-holds.json";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { at, causeFor, decisionOn, event, holdOn, START } from "@/lib/reporting/audit/holds.fixture";
import { episodesIn } from "./episodes";
import { historyRows } from "./history";
import { Receipts } from "./receipts";

const PAGE = pageIdOf(causeFor("a/1"), true);
const NONE = new URLSearchParams();
const CLEARANCE = { kind: "approval", decision: 1, newest: 1, until: at(40) };
const OBJECTS = ["ConfigMap shop/settings", "PersistentVolumeClaim shop/data", "Service shop/web"];
const [PLAN] = itemOf("shop", "1", { objects: OBJECTS.map((what) => planned(what, "deleted")) }).plans;

const hold = (status = {}, ...events) =>
  holdOn("a/1", {
    name: "h",
    events: [event(0, "held"), ...events].map((one) => ({ episode: 1, ...one })),
    ...status,
  });

function decided(verdict, { sequence = 1, item = {}, ...spec } = {}) {
  const decision = decisionOn(sequence, 10 * sequence, { id: "h", page: PAGE, planSet: "shown", ...item });
  return { ...decision, spec: { ...decision.spec, verdict, ...spec } };
}

const live = (kind, name, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { namespace: "shop", name, ...metadata },
});
const readingOf = (...objects) => new ClusterIndex({ objects, gaps: [], exhaustive: true });

function receiptsOf({ holds = [], decisions = [], pending = [], reading = readingOf(), mayRead = true, now = 60 }) {
  vi.useFakeTimers({ toFake: ["Date"], now: START + now * 1000 });
  onTestFinished(() => void vi.useRealTimers());
  return new Receipts({
    storedPlans: { at: async () => [PLAN] },
    readings: { since: async () => reading, latest: () => reading },
    episodesOn: (page) => episodesIn(recordsOf(holds, decisions), [], page),
    pending: () => pending,
    mayRead: () => mayRead,
  });
}

const itemIn = async (world, endings?) => (await receiptsOf(world).receipt(PAGE, NONE, endings)).items.rows[0];

test.each([
  ["approved", hold(), /gate/],
  ["approved", hold({ phase: "Clearing", clearance: CLEARANCE }), /request/],
  ["finishing", hold({ phase: "Finishing", clearance: CLEARANCE, message: "Helm is uninstalling" }), /Helm/],
  ["held", hold({ approvers: 2 }), /second person/],
  ["held", hold({ lapsed: 1 }, event(20, "lapsed")), /new decision/],
  ["deleted", hold({ phase: "Deleted", clearance: CLEARANCE }, event(20, "deleted")), /^$/],
  ["unseen", hold({ phase: "Deleted", clearance: CLEARANCE }, event(20, "released")), /^$/],
  ["failed", hold({ phase: "Failed", clearance: CLEARANCE }, event(20, "released"), event(25, "failed")), /^$/],
  ["applied", hold({ phase: "Released", clearance: CLEARANCE }, event(25, "failed"), event(30, "applied")), /^$/],
  ["withdrawn", hold({ phase: "Withdrawn" }, event(20, "withdrawn")), /^$/],
])("an approval is %s", async (state, record, message) => {
  const item = await itemIn({ holds: [record], decisions: [decided("approve")] });
  expect(item.state).toBe(state);
  expect(item.message ?? "").toMatch(message);
  expect(item.events[0]).toMatchObject({ kind: "approved", by: "ana", text: "Planned" });
});

test("what nobody has decided has no receipt while it waits", async () => {
  await expect(itemIn({ holds: [hold()] })).rejects.toMatchObject({ status: 404 });
});

test("an episode is told from its own events, and from the audit log once its hold has gone", async () => {
  const decisions = [decided("approve")];
  const next = { episode: 2, heldAt: at(50), cause: causeFor("a/1", "other") };
  const again = hold(next, event(20, "applied"), { ...event(50, "held"), episode: 2 });
  expect(await itemIn({ holds: [again], decisions })).toMatchObject({ state: "applied" });
  expect(await itemIn({ decisions })).toMatchObject({ state: "unseen", message: "How it ended is no longer stored" });
  const endings = async () => new Map([["h 1", [event(20, "failed", "The hook failed")]]]);
  expect(await itemIn({ decisions }, endings)).toMatchObject({ state: "failed" });
});

test("each object is gone, terminating or still there, and none is gone where nothing was read", async () => {
  const world = { holds: [hold()], decisions: [decided("approve")] };
  const progressIn = async (more) => {
    const { rows, problem } = await receiptsOf({ ...world, ...more }).objects(
      PAGE,
      new URLSearchParams({ item: "h 1" }),
    );
    return [problem, ...rows.map(({ name, progress }) => `${name} ${progress}`)];
  };
  const reading = readingOf(
    live("PersistentVolumeClaim", "data", { deletionTimestamp: at(20) }),
    live("Service", "web"),
  );
  expect(await progressIn({ reading })).toEqual([undefined, "data terminating", "web there", "settings gone"]);
  expect(await progressIn({ reading: { unread: "Down" } })).toEqual([
    "Down",
    "settings unseen",
    "data unseen",
    "web unseen",
  ]);
  expect(await progressIn({ reading, mayRead: false })).toEqual([expect.stringContaining("may not see")]);
});

const keeping = { ...PLAN, objects: PLAN.objects.map((object) => ({ ...object, outcome: "kept" })) };
const everything = readingOf(...PLAN.objects.map(({ kind, name }) => live(kind, name)));

test.each([
  ["rescuing", { pending: [{ id: "h", plans: [PLAN] }], now: 11 }],
  ["not-rescued", { pending: [{ id: "h", plans: [PLAN] }] }],
  ["rescued", { pending: [{ id: "h", plans: [keeping] }] }],
  ["unseen", { pending: [{ id: "h", plans: [{ ...keeping, basis: "status" }] }] }],
  ["rescued", { reading: everything }],
  ["not-rescued", { reading: readingOf(live("Service", "web")) }],
  ["unseen", { reading: { unread: "Down" } }],
])("a rescue is %s only as far as that was seen", async (state, world) => {
  expect((await itemIn({ ...world, decisions: [decided("rescue", { item: { episode: 0 } })] })).state).toBe(state);
});

test("the rescues on later pages of a receipt are counted as they were seen", async () => {
  const decision = decided("rescue", { item: { episode: 0 } });
  decision.spec.items = Array.from({ length: 25 }, (_, index) => ({ ...decision.spec.items[0], id: `h${index}` }));
  const receipt = await receiptsOf({ decisions: [decision], reading: everything }).receipt(PAGE, NONE);
  expect(receipt.states).toEqual({ rescued: 25 });
});

test("an approval of another plan than the present one waits for no second", async () => {
  const world = { holds: [hold({ approvers: 2 })], pending: [{ id: "h", plans: [PLAN] }] };
  const item = await itemIn({ ...world, decisions: [decided("approve", { fingerprint: "other" })] });
  expect(item).toMatchObject({ state: "held", message: "Waiting for a new decision" });
});

test("the receipt of 2,000 items is small, counts them all, and puts the failed one first", async () => {
  const ended = (index) => (index === 1500 ? "failed" : "applied");
  const holds = Array.from({ length: 2000 }, (_, index) =>
    hold({ name: `h${index}`, phase: "Released", clearance: CLEARANCE }, event(20, ended(index))),
  );
  const items = holds.map(({ metadata }, index) => ({ id: metadata.name, page: PAGE, clusters: [`a/${index}`] }));
  const receipt = await receiptsOf({ holds, decisions: [decisionOn(1, 10, ...items)] }).receipt(PAGE, NONE);
  expect(receipt).toMatchObject({ states: { failed: 1, applied: 1999 }, clusterCount: 2000 });
  expect(receipt.items.rows[0]).toMatchObject({ cluster: "a/1500", state: "failed" });
  expect(JSON.stringify(receipt).length).toBeLessThan(10_000);
});

const historyOf = (holds, decisions) => historyRows(episodesIn(recordsOf(holds, decisions), []));

test("the history tells a first approval and a recorded rescue from an approval, and links to the receipt", () => {
  const approvals = { given: 1, needed: 2 };
  const decisions = [
    decided("approve", { item: { approvals } }),
    decided("approve", { sequence: 2, rescuedByHand: true }),
  ];
  expect(historyOf([hold()], decisions)).toMatchObject([
    { id: "decision-2", kind: "rescue-recorded", receipt: PAGE },
    { id: "decision-1", kind: "approved", approvals, receipt: PAGE },
    { kind: "held", receipt: PAGE },
  ]);
});

test("a block that came too late for one of its items is a block of the other alone", async () => {
  const begun = hold({ phase: "Begun", clearance: CLEARANCE }, { ...event(21, "refused"), decision: 2 });
  const block = decided("block", { sequence: 2 });
  block.spec.items.push({ ...block.spec.items[0], id: "other", clusters: ["a/2"] });
  const holds = [begun, hold({ name: "other" })];
  const told = historyOf(holds, [block]).filter(({ kind }) => kind !== "held");
  expect(told.map(({ kind, clusters }) => `${kind} ${clusters}`).sort()).toEqual(["blocked a/2", "refused a/1"]);
  expect((await receiptsOf({ holds, decisions: [block] }).receipt(PAGE, NONE)).states).toEqual({
    finishing: 1,
    blocked: 1,
  });
});

test("what would have been held says why", () => {
  const [row] = historyOf([hold({ phase: "Passed", clearance: CLEARANCE }, event(5, "observed"))], []);
  expect(row).toMatchObject({ kind: "observed", risk: "data-loss", cause: "Cluster a/1 lost its label" });
});

test.each([
  ["deleted", "deleted", firstHolds.deleted],
  ["kept", "kept", firstHolds.kept],
  ["withdrawn", "withdrawn", firstHolds.withdrawn],
  ["passed as observed", "passed", firstHolds["passed as observed"]],
  ["released, with no word from the agent", "unseen", firstUpgrades.released],
])("what the first release stored as %s has a receipt", async (_, state, stored) => {
  const record = migrate(stored);
  const receipt = await receiptsOf({ holds: [record] }).receipt(pageIdOf(record.status.cause, true), NONE);
  expect(receipt.states).toEqual({ [state]: 1 });
});
