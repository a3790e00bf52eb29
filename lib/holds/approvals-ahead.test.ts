import { expect, test } from "vitest";
import { candidatesFor, heldAhead, stagedItemId } from "./approvals-ahead";
import { decidedOn } from "./lookups";
import {
  at,
  decision,
  deletionHold,
  deployment,
  fleetObject,
  momentOf,
  NOW,
  upgradeHold,
  waiting,
} from "./rollout.fixture";
import { transition } from "./transition";

const CHANGE = { about: "upgrade", cluster: "team/prod", bundle: "team/shop", uid: "prod" };
const reviewed = (more = {}) => ({
  id: "review-1.a",
  episode: 0,
  ahead: {
    ...CHANGE,
    gitRepo: "team/repo",
    repoBefore: { commit: "c0", generation: 1 },
    contents: { "team/shop": "new" },
    ...more,
  },
});
const STAGED = { id: "staged-1", episode: 0, ahead: { ...CHANGE, version: "v2" } };
const repoAt = (commit, more = {}) =>
  fleetObject("GitRepo", "repo", { metadata: { generation: 1, ...more }, status: { commit } });

const approved = (sequence, item = reviewed(), more = {}) =>
  decision(sequence, "approve", [item], { until: at(60), ...more });
const withdrawn = (sequence, item = reviewed()) => decision(sequence, "block", [item]);
const blocked = (sequence, episode) => decision(sequence, "block", [{ id: "upgrade-prod", episode }]);

/** The sequence numbers of the approvals that the hold could use, or "blocked". */
function found(hold, objects) {
  const [{ approvals = [], block } = {}] = candidatesFor(hold, momentOf([hold, ...objects]));
  return block ? "blocked" : approvals.map(({ spec }) => spec.sequence);
}

test.each([
  ["a review's approval", [approved(1)], {}, [1]],
  ["each user's latest", [approved(1), approved(2, reviewed(), { by: "bob" }), approved(3)], {}, [3, 2]],
  ["one that has expired", [approved(1, reviewed(), { until: at(0) })], {}, []],
  ["one that was withdrawn", [approved(1), withdrawn(2)], {}, []],
  ["one that was given again", [approved(1, reviewed(), { by: "bob" }), withdrawn(2), approved(3)], {}, [3]],
  ["one for another cluster", [approved(1, reviewed({ cluster: "team/dev" }))], {}, []],
  ["one for another bundle", [approved(1, reviewed({ bundle: "team/db" }))], {}, []],
  ["one for its deletion", [approved(1, reviewed({ about: "deletion" }))], {}, []],
  ["one for an earlier deployment of that name", [approved(1, reviewed({ uid: "earlier" }))], {}, []],
  ["one for a GitRepo that is gone", [approved(1, reviewed({ gitRepo: "team/gone" }))], {}, []],
  [
    "one that was withdrawn on another review of that content",
    [approved(1), withdrawn(2, { ...reviewed(), id: "review-2.a" })],
    {},
    [],
  ],
  [
    "one beside a withdrawal of other content",
    [approved(1), withdrawn(2, { ...reviewed({ contents: { "team/shop": "other" } }), id: "review-2.a" })],
    {},
    [1],
  ],
  ["one from before another change went through", [approved(1)], { wentThroughAt: at(0) }, []],
  ["one from after that", [approved(1)], { wentThroughAt: at(-2) }, [1]],
  ["one that has served", [approved(1)], { usedAhead: ["review-1.a"] }, []],
  ["one that has lapsed on this hold", [approved(1)], { lapsed: 1 }, []],
  ["one, when this hold is blocked", [blocked(1, 1), approved(2)], {}, []],
  ["one, when the change was blocked and pushed again", [approved(1), blocked(2, 1)], { episode: 2 }, []],
  ["one that is newer than the block of an earlier change", [blocked(1, 1), approved(2)], { episode: 2 }, [2]],
  ["one for a first install", [approved(1, reviewed({ uid: undefined }))], { from: "" }, [1]],
  ["one for a first install, on an upgrade", [approved(1, reviewed({ uid: undefined }))], {}, []],
  [
    "one for a first install, after a deletion",
    [approved(1, reviewed({ uid: undefined })), deletionHold("prod", { phase: "Deleted", heldAt: at(0) })],
    { from: "" },
    [],
  ],
  ["one for what Fleet had staged", [approved(1, STAGED)], {}, [1]],
  ["one for another staged version", [approved(1, STAGED)], { target: "v3" }, []],
  ["a block on what Fleet had staged", [withdrawn(1, STAGED)], {}, "blocked"],
  ["that block, though it has matched a review", [withdrawn(1, STAGED)], { ahead: { item: "review-1.a" } }, "blocked"],
  ["a block on another staged version", [withdrawn(1, STAGED)], { target: "v3" }, []],
])("what an upgrade finds of %s", (_, objects, status, expected) => {
  const [held, hold] = waiting("prod", status);
  expect(found(hold, [held, repoAt("c1"), ...objects])).toEqual(expected);
});

test("an upgrade finds nothing while its Bundle is at another commit than its deployment", () => {
  const held = deployment("prod", { staged: "v2", isHeld: true, commit: "c0" });
  expect(found(upgradeHold("prod"), [held, repoAt("c1"), approved(1)])).toEqual([]);
});

test.each([
  ["a merge", repoAt("c1"), "pruned", [1]],
  ["something else than a commit", repoAt("c0"), "pruned", []],
  ["an edit of the GitRepo", repoAt("c1", { generation: 2 }), "pruned", []],
  ["a cluster's label, beside a commit", repoAt("c1"), "label-changed", []],
  ["the deletion of its GitRepo", repoAt("c1", { deletionTimestamp: at(0) }), "pruned", []],
])("what a deletion finds that comes from %s", (_, repo, code, expected) => {
  const objects = [deployment("prod"), repo, approved(1, reviewed({ about: "deletion" }))];
  expect(found(deletionHold("prod", { cause: { code } }), objects)).toEqual(expected);
});

test("a hold that has matched counts what had not expired by then, and a later withdrawal as a block", () => {
  const hold = upgradeHold("prod", { ahead: { item: "review-1.a", at: at(-10) } });
  const decisions = [
    approved(1, reviewed(), { until: at(-11) }),
    approved(2, reviewed(), { until: at(-9) }),
    withdrawn(3),
  ];
  expect(decidedOn(hold, momentOf(decisions).records, NOW).map(({ sequence }) => sequence)).toEqual([2, 3]);
});

test.each([
  ["Released", ["review-1.a"]],
  ["Failed", ["review-1.a"]],
  ["Withdrawn", undefined],
])("after an episode that ended as %s, the used items are %j", (phase, used) => {
  const hold = upgradeHold("prod", { phase, ahead: { item: "review-1.a", at: at(-10) } });
  const { status } = transition(hold, { of: "refusal", by: "Fleet" }, NOW);
  expect([status.usedAhead, status.ahead]).toEqual([used, undefined]);
});

const MATCHED = { ahead: { item: "review-1.a" } };

test.each([
  ["that could match it", reviewed(), upgradeHold("prod"), true],
  ["of another cluster", reviewed(), upgradeHold("dev"), false],
  ["whose deployment the watch lacks", reviewed(), upgradeHold("new"), true],
  ["that has begun on other grounds", reviewed(), upgradeHold("prod", { phase: "Begun" }), false],
  [
    "that has begun on it, so that it is refused",
    reviewed(),
    upgradeHold("prod", { phase: "Begun", ...MATCHED }),
    true,
  ],
  ["that matched it and was withdrawn", reviewed(), upgradeHold("prod", { phase: "Withdrawn", ...MATCHED }), false],
  [
    "that let the staged version through, so that it is refused",
    STAGED,
    upgradeHold("prod", { phase: "Passed" }),
    true,
  ],
  ["that let an earlier version through", STAGED, upgradeHold("prod", { phase: "Passed", target: "v1" }), false],
])("whether a block ahead is brought to a hold %s", (_, item, hold, isBrought) => {
  const { fleet } = momentOf([deployment("prod"), deployment("dev")]);
  expect(heldAhead([item], [hold], fleet)).toHaveLength(isBrought ? 1 : 0);
});

test("a staged item keeps its id once it is held, and has another for each version and each release", () => {
  const staged = deployment("prod", { staged: "v2" });
  const others = [deployment("prod", { staged: "v3" }), { ...staged, status: { release: "default/shop:3" } }];
  expect(stagedItemId(waiting("prod")[0])).toBe(stagedItemId(staged));
  expect(others.map(stagedItemId)).not.toContain(stagedItemId(staged));
});

test("a withdrawal on another review of the same content blocks a hold that has already matched", () => {
  const hold = upgradeHold("prod", { ahead: { item: "review-1.a", at: at(0) } });
  const { records } = momentOf([hold, approved(1), withdrawn(2, { ...reviewed(), id: "review-2.a" })]);
  expect(decidedOn(hold, records, NOW).map(({ verdict }) => verdict)).toEqual(["approve", "block"]);
});

test("an approval that had ended before the match does not count after it", () => {
  const hold = upgradeHold("prod", { ahead: { item: "review-1.a", at: at(0), since: 2 } });
  const { records } = momentOf([hold, approved(1), approved(2, reviewed(), { by: "bob" })]);
  expect(decidedOn(hold, records, NOW).map(({ by }) => by)).toEqual(["bob"]);
});

test("of two blocks on one staged version, a hold matches only the newer", () => {
  const blocks = [withdrawn(1, STAGED), withdrawn(2, { ...STAGED, id: "staged-2" })];
  const [held, hold] = waiting("prod", { ahead: { item: "staged-2", at: at(0) } });
  expect(found(hold, [held, ...blocks])).toEqual([]);
});
