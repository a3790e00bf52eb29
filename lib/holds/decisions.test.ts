import { expect, test } from "vitest";
import { cameTooLate, decisionOn } from "./decisions";
import { timesWithdrawn, UNASKED } from "./ending";
import { clearedAbove } from "./lookups";
import { mayProceed } from "./may-proceed";
import { outcomeOfObjects } from "./outcomes";
import { transition } from "./transition";

const AT = "2030-01-01T00:00:00.000Z";
const HELD = { phase: "Held", episode: 1, heldAt: AT, askedAt: AT, events: [] };
const made = (...texts) =>
  texts.map((text, at) => ({ sequence: at + 1, by: text.split(" ")[0], verdict: text.split(" ")[1], at: AT }));

test.each([
  ["one of two approvals", ["a block", "b approve"], { approvers: 2 }, "block"],
  ["both approvals", ["a block", "b approve", "c approve"], { approvers: 2 }, "approve"],
  ["an approval that lapsed", ["a block", "b approve"], { lapsed: 2 }, "block"],
  ["a rescue that has not worked", ["a block", "b rescue"], { plans: { risk: "data-loss" } }, "block"],
  ["a rescue that has", ["a block", "b rescue"], { plans: { risk: "routine" } }, "rescue"],
  ["a rescue and an approval", ["a block", "b rescue", "c approve"], { plans: { risk: "outage" } }, "approve"],
])("what stands after a block and %s", (_, decisions, more, verdict) => {
  expect(decisionOn({ ...HELD, ...more }, made(...decisions)).verdict).toBe(verdict);
});

test.each([
  ["Hold", { target: { kind: "BundleDeployment" } }, "Held"],
  ["UpgradeHold", { target: { kind: "BundleDeployment" } }, "Held"],
  ["Attempt", { target: { kind: "Secret" }, release: "db" }, "Held"],
  ["Hold", { target: { kind: "Cluster" } }, "Withdrawn"],
  ["Attempt", { target: { kind: "Namespace" } }, "Withdrawn"],
])("a blocked %s of %j that nobody asks for again is, after two hours, %s", (kind, spec, phase) => {
  const observed = { of: "observed", decisions: made("a block"), newest: 1, target: { is: "waiting" } };
  expect(transition({ kind, spec, status: HELD }, observed, Date.parse(AT) + 7200_000).status.phase).toBe(phase);
});

test.each([
  [["withdrawn", "withdrawn"], 2],
  [["withdrawn", "passed"], 0],
  [["observed", "observed", "withdrawn"], 1],
  [["unasked"], 0],
])("a change whose earlier episodes were %j has come back %i times", (kinds, times) => {
  const events = kinds.map((kind) =>
    kind === "unasked" ? { at: AT, kind: "withdrawn", text: UNASKED.observed } : { at: AT, kind },
  );
  expect(timesWithdrawn({ ...HELD, events })).toBe(times);
});

test.each([
  ["terminating", 3600_000, "waiting", "Waiting for what is still terminating: Claim shop/data"],
  ["there", 1_000, "waiting", "Waiting for Claim shop/data to go"],
  ["there", 20_000, "done", "Still on the cluster: Claim shop/data"],
  ["gone", 0, "done", undefined],
])("an uninstall whose claim is %s, %i ms after Helm, is %s", (progress, waitedMs, is, text) => {
  const object = { kind: "Claim", namespace: "shop", name: "data" };
  expect(outcomeOfObjects([{ object, progress }], waitedMs)).toEqual({ is, text });
});

test.each([
  ["was not yet acknowledged", undefined, true],
  ["was acknowledged", 1, false],
])("a block that %s when its Cluster's deletion began, by a gate that had seen it, is late: %s", (_, heard, isLate) => {
  expect(cameTooLate({ ...HELD, heard }, made("a block")[0], { kind: "approval", at: AT, newest: 1 })).toBe(isLate);
});

test("a cause whose words stay the same still follows its commit, so that one prune is one page", () => {
  const hold = { kind: "Hold", spec: { target: {} }, status: { ...HELD, cause: { text: "Pruned", key: "old" } } };
  const observed = {
    of: "observed",
    decisions: [],
    newest: 0,
    target: { is: "waiting", cause: { text: "Pruned", key: "new" } },
  };
  expect(transition(hold, observed, Date.parse(AT)).status.cause.key).toBe("new");
});

test("a block that has a recent first approval does not end for want of a request", () => {
  const decisions = made("a block", "b approve");
  decisions[1].at = "2030-01-01T01:59:00.000Z";
  const hold = { kind: "Attempt", spec: { target: {} }, status: { ...HELD, approvers: 2, decisions } };
  const observed = { of: "observed", decisions: [], newest: 0, target: { is: "waiting" } };
  expect(transition(hold, observed, Date.parse(AT) + 7200_000).status.phase).toBe("Held");
});

test("a guard that has counted an approval lets nothing through once its attempt is withdrawn", () => {
  const hold = { kind: "Attempt", spec: { target: {} }, status: { ...HELD, phase: "Withdrawn" } };
  expect(mayProceed(hold, { of: "request", isAllowed: true }, 0)).toBe(false);
});

test.each([
  ["Begun", -1_000, true],
  ["Begun", 1_000, false],
  ["Finishing", 1_000, true],
])("a Cluster in %s, %i ms after its clearance has run out, covers its deployment: %s", (phase, ms, covers) => {
  const holds = [{ status: { ...HELD, phase, clearance: { kind: "approval", until: AT, covers: ["1"] } } }];
  expect(Boolean(clearedAbove({ holds }, "1", Date.parse(AT) + ms))).toBe(covers);
});

test.each([
  [false, "Keeping"],
  [true, "Held"],
])("a keep, when it is %s that its Cluster may have gone, leaves the hold in %s", (mayFollow, phase) => {
  const planned = { ruling: { passes: false, heldFor: [] }, needed: 1, shown: new Map(), keep: {} };
  const observed = {
    of: "observed",
    decisions: made("a keep"),
    newest: 1,
    target: { is: "waiting" },
    planned,
    mayFollow,
  };
  expect(transition({ kind: "Hold", spec: { target: {} }, status: HELD }, observed, Date.parse(AT)).status.phase).toBe(
    phase,
  );
});

test("a block that its Cluster's deletion overtook is late, also once a later keep has begun", () => {
  const keeping = { ...HELD, phase: "Keeping", keep: { decision: 3 }, newest: 3 };
  expect(cameTooLate(keeping, { sequence: 2, verdict: "block" }, { kind: "approval", at: AT, newest: 1 })).toBe(true);
});
