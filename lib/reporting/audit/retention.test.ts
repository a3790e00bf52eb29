import { expect, test, vi } from "vitest";
import { recordsOf } from "@/lib/holds/lookups";
import { momentOf } from "@/lib/holds/rollout.fixture";
import { at, decisionOn, event, holdOn, START } from "./holds.fixture";
import {
  expireAttempts,
  expiredDecisions,
  expiredDriftActions,
  expiredEntries,
  expiredHolds,
  expiredPlanSets,
  MOST_PASSES,
  passesSince,
} from "./retention";

const CUTOFF = at(100);
const names = (objects) => objects.map(({ metadata }) => metadata.name);
const stored = (sequence, seconds, kind = "held") => ({ sequence, kind, at: at(seconds), recordedAt: at(seconds + 1) });

test("old entries go, but for those that are needed and the last", () => {
  const entries = [stored(1, 1), stored(2, 2), stored(3, 200), stored(4, 3)];
  expect(expiredEntries(entries, CUTOFF, new Set([2]))).toEqual([entries[0]]);
});

test("passes beyond their number go, and are not recorded anew", () => {
  const passes = Array.from({ length: MOST_PASSES + 2 }, (_, index) => stored(index + 2, 200 + index, "passed"));
  expect(expiredEntries([stored(1, 150), ...passes], CUTOFF, new Set())).toEqual(passes.slice(0, 2));
  expect(passesSince(passes.slice(2)) > passes[1].at).toBe(true);
  expect(passesSince(passes.slice(3))).toBe("");
});

test("a decision stays while an open hold needs it, and while it is the newest", () => {
  const holds = [
    holdOn("a/1", { name: "open", episode: 2 }),
    holdOn("a/1", { name: "child", phase: "Keeping", keep: { decision: 3 } }),
  ];
  const decisions = [
    decisionOn(5, 5, { id: "gone" }),
    decisionOn(1, 1, { id: "open" }),
    decisionOn(2, 2, { id: "gone" }, { id: "open", episode: 2 }),
    decisionOn(3, 3, { id: "repo" }),
    decisionOn(4, 200, { id: "gone" }),
  ];
  expect(names(expiredDecisions({ ...momentOf([]), records: recordsOf(holds, decisions) }, CUTOFF))).toEqual([
    "decision-1",
  ]);
});

test("an ended hold stays while a decision names it, which would otherwise apply to its successor", () => {
  const ended = (name, seconds) => holdOn("a/1", { name, phase: "Withdrawn", events: [event(seconds, "withdrawn")] });
  const holds = [holdOn("a/1", { name: "open" }), ended("old", 1), ended("recent", 200), ended("decided", 1)];
  expect(names(expiredHolds(holds, [decisionOn(1, 1, { id: "decided" })], CUTOFF))).toEqual(["old"]);
});

test("only copies of plans go, and only when nothing names them", () => {
  const made = {
    "shown-old": 1,
    "shown-named": 1,
    "shown-new": 200,
    "audited-old": 200,
    "audited-new": 5000,
    "upgrade-1": 1,
  };
  const sets = Object.entries(made).map(([name, seconds]) => ({ metadata: { name, creationTimestamp: at(seconds) } }));
  const expired = expiredPlanSets(sets, new Set(["shown-named"]), CUTOFF, START + 5001_000);
  expect(names(expired)).toEqual(["shown-old", "audited-old"]);
});

test("attempts go once their last event is past the retention, also beside a cluster that refuses", async () => {
  const attempt = (name, phase, seconds) => ({
    metadata: { name, uid: name, resourceVersion: "7" },
    status: { phase, heldAt: at(1), events: [{ at: at(1) }, { at: at(seconds) }] },
  });
  const all = [attempt("held", "Held", 2), attempt("old", "Deleted", 2), attempt("recent", "Deleted", 200)];
  const clients = { a: { delete: () => Promise.reject(new Error("forbidden")) }, b: { delete: vi.fn(async () => {}) } };
  const guards = {
    attempts: () => ["a", "b"].flatMap((cluster) => all.map((attempt) => ({ cluster, attempt }))),
    clientOf: (cluster) => clients[cluster],
  };
  const log = vi.fn();
  for await (const _ of expireAttempts({ guards, log }, CUTOFF));
  expect(clients.b.delete.mock.calls).toMatchObject([
    [{ kind: "Attempt" }, { name: "old" }, { preconditions: { uid: "old", resourceVersion: "7" } }],
  ]);
  expect(log.mock.calls).toEqual([["Cannot delete the old attempts of a: forbidden"]]);
});

test("an old action on drift goes, unless it is an acceptance that has not run out, or ends one", () => {
  const action = (name, seconds, spec) => ({ metadata: { name }, spec: { at: at(seconds), ...spec } });
  const records = [
    action("reverted", 1, { action: "revert" }),
    action("recent", 200, { action: "revert" }),
    action("over", 1, { action: "accept", until: at(250) }),
    action("end-of-over", 2, { action: "end-acceptance", ends: ["over"] }),
    action("running", 1, { action: "accept", until: at(400) }),
    action("end-of-running", 2, { action: "end-acceptance", ends: ["running"] }),
  ];
  expect(names(expiredDriftActions(records, CUTOFF, Date.parse(at(300))))).toEqual(["reverted", "over", "end-of-over"]);
});
