import { describe, expect, test } from "vitest";
import { timeOf } from "./phases";
import { ATTEMPTS, HOLDS, newHold } from "./records";
import { isAbandoned } from "./saving";
import { transition } from "./transition";

const NOW = Date.UTC(2030, 0);
const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3600_000];

const decided = (sequence, verdict, more = {}) => ({
  sequence,
  verdict,
  by: "ann",
  at: timeOf(NOW),
  reason: "",
  ...more,
});
const approval = decided(1, "approve");
const withBackup = decided(1, "approve", { recovery: "backup" });
const forGood = decided(1, "approve", { recovery: "none" });
const WAIVED = { ruling: { passes: "waived" } };

/** Each step gives the facts of a moment, which is that long after the approval. */
const plan = (ms, decisions, changes = {}) => ({
  ms,
  of: "observed",
  decisions,
  newest: decisions.length,
  target: { is: "waiting" },
  planned: {
    at: NOW + ms,
    ruling: { passes: false, heldFor: [] },
    needed: 1,
    minutes: 60,
    shown: new Map(decisions.map(({ sequence }) => [sequence, { needed: 1 }])),
    guarded: [],
    countdownMs: 0,
    needsPoints: true,
    ...changes,
  },
});
const points = (ms, is, text = "No room.") => ({ ms, of: "points", progress: { is, text } });

function after(...steps) {
  let hold = newHold(HOLDS, "db", { target: { apiVersion: "v1", kind: "BundleDeployment", name: "db", uid: "1" } });
  let effects = [];
  for (const { ms, ...facts } of [{ ms: 0, of: "refusal", by: "fleet", text: "Refused" }, ...steps]) {
    const next = transition(hold, facts, NOW + ms);
    hold = { ...hold, status: next?.status ?? hold.status };
    effects = next?.effects.map((effect) => effect.do) ?? [];
  }
  return { ...hold.status, effects };
}

const stateOf = ({ phase, points, startsAt }) =>
  phase !== "Held" ? phase : points ? "saving" : startsAt ? "counting" : "held";

const approved = plan(0, [approval]);
const counting = (ms, decisions = [approval]) => plan(ms, decisions, { countdownMs: 30 * SECOND });
const backingUp = (ms) => plan(ms, [withBackup], { needsPoints: false, offersBackup: true });

test.each([
  ["an approval counts down", [counting(30 * SECOND - 1)], "counting"],
  ["and then makes its point", [counting(0), counting(30 * SECOND)], "saving"],
  ["deleting for good counts down too", [counting(0, [forGood])], "counting"],
  ["and makes no point", [counting(30 * SECOND, [forGood])], "Clearing"],
  ["it takes both approvers", [plan(0, [forGood, decided(2, "approve", { by: "bob" })], { needed: 2 })], "saving"],
  ["a block wins in the count-down", [counting(0), counting(MINUTE, [approval, decided(2, "block")])], "held"],
  ["and when the point is whole", [approved, points(0, "whole"), plan(0, [approval, decided(2, "block")])], "held"],
  ["with nothing to save there is no wait", [plan(0, [approval], { needsPoints: false })], "Clearing"],
  ["what a policy waives gets a point", [plan(0, [], { ...WAIVED, countdownMs: MINUTE })], "saving"],
  ["what it only observes gets none", [plan(0, [], { ruling: { passes: "observed" } })], "Clearing"],
  ["the deletion waits for its point", [approved, points(0, "waiting"), plan(MINUTE, [approval])], "saving"],
  ["and goes on once that is whole", [approved, points(0, "whole"), plan(MINUTE, [approval])], "Clearing"],
  [
    "an offer that nobody took is no wait",
    [plan(0, [approval], { needsPoints: false, offersBackup: true })],
    "Clearing",
  ],
  ["a backup is waited for", [backingUp(0), points(5 * HOUR, "waiting"), backingUp(5 * HOUR)], "saving"],
  ["its approval lasts meanwhile", [backingUp(0), points(5 * HOUR, "whole"), backingUp(5 * HOUR)], "Clearing"],
  ["but not for ever", [backingUp(0), points(6 * HOUR, "waiting"), backingUp(6 * HOUR)], "held"],
  ["a failed point ends the approval", [approved, points(0, "failed"), approved], "held"],
  ["so does one that takes too long", [approved, points(2 * MINUTE, "waiting"), plan(2 * MINUTE, [approval])], "held"],
  ["no policy lets it go on then", [plan(0, [], WAIVED), points(0, "failed"), plan(0, [], WAIVED)], "held"],
  [
    "nor does the approval of something else",
    [approved, points(0, "failed"), plan(0, [], { inherited: { kind: "approval", decision: 9 } })],
    "held",
  ],
  ["a new approval tries again", [approved, points(0, "failed"), plan(0, [approval, decided(2, "approve")])], "saving"],
  [
    "or deletes for good",
    [approved, points(0, "failed"), plan(0, [approval, { ...forGood, sequence: 2 }])],
    "Clearing",
  ],
])("%s", (_, steps, state) => expect(stateOf(after(...steps))).toBe(state));

test("a point is recorded before it is made", () =>
  expect([after(approved).effects, after(approved, approved).effects]).toEqual([[], ["make-points"]]));

test("a hold says why no point could be made, and what to do", () =>
  expect(after(approved, points(0, "failed"), approved).message).toMatch(
    /^Nothing was deleted.* No room\. Approve again .* for good\.$/,
  ));

describe("a new point is ordered", () => {
  const summarized = (ms, fingerprint) =>
    plan(ms, [approval], { summary: { fingerprint, risk: "data-loss", clusters: [], unread: [], titles: [] } });
  const first = summarized(0, "a");

  test.each([
    ["when the plan has changed", "whole", summarized(SECOND, "b")],
    ["when what was saved is old", "whole", summarized(10 * MINUTE, "a")],
    ["when the first has ended unused", "abandoned", summarized(SECOND, "a")],
  ])("%s", (_, progress, later) => {
    const { phase, points: ordered } = after(first, points(0, progress), later);
    expect([phase, ordered.savedAt, ordered.id === after(first).points.id]).toEqual(["Held", undefined, false]);
  });
});

test.each([
  ["a point", approved, 3 * MINUTE],
  ["a backup", backingUp(0), 6 * HOUR + MINUTE],
])("an approver who waits for %s is given up after its time", (_, step, ms) =>
  expect([ms, ms + 1].map((later) => isAbandoned(after(step), NOW + later))).toEqual([false, true]),
);

test.each([
  [1, 1],
  [2, undefined],
])(
  "when a request that the guard's policy let through is lost, one of %i approvals lapses as %s",
  (approvers, lapsed) => {
    const hold = newHold(ATTEMPTS, "crd", { target: { apiVersion: "v1", kind: "Namespace", name: "db", uid: "1" } });
    const held = transition(hold, { of: "refusal", by: "bo", text: "Refused" }, NOW).status;
    const clearance = { kind: "waived", until: timeOf(NOW), newest: 1 };
    const status = { ...held, phase: "Begun", clearance, approvers, decisions: [approval] };
    const later = NOW + 5 * MINUTE;
    const facts = { of: "observed", decisions: [], newest: 0, target: { is: "waiting" }, readAt: later };
    const next = transition({ ...hold, status }, facts, later).status;
    expect([next.phase, next.lapsed]).toEqual(["Held", lapsed]);
  },
);
