import { expect, test } from "vitest";
import { at, decision, momentOf, NOW, upgradeHold } from "@/lib/holds/rollout.fixture";
import { aheadView } from "./ahead-view";

const ITEM = { id: "review-1.a", episode: 0, ahead: { about: "upgrade", uid: "prod" } };
const approved = (sequence = 1, more = {}) => decision(sequence, "approve", [ITEM], { until: at(60), ...more });
const [expired, withdrawn] = [approved(1, { until: at(0) }), decision(2, "block", [ITEM])];
const matched = (status) => upgradeHold("prod", { ahead: { item: ITEM.id }, ...status });
const TWO = { policy: { twoApprovers: ["data-loss"] } };

function view(objects, { policy = {}, risk = "data-loss", staged = undefined, readOnly = undefined } = {}) {
  const plans = [{ cluster: "team/prod", release: "default/shop", risk, basis: "cluster", unknowns: [], objects: [] }];
  return aheadView({ id: ITEM.id, plans, staged }, momentOf(objects, policy).records, NOW, readOnly);
}

test.each(
  [
    ["undecided", [], {}, "held", undefined, ["approve"]],
    ["routine", [], { risk: "routine" }, "harmless", undefined, []],
    ["waived", [], { policy: { hold: [] } }, "passing", undefined, []],
    ["not to be approved ahead", [], { policy: { approvalAheadDays: 0 } }, "held", undefined, []],
    ["approved", [approved()], {}, "approved", "approved", ["block"]],
    ["approved by one of two", [approved()], TWO, "held", "approved", ["approve", "block"]],
    ["approved twice by one of two", [approved(), approved(2)], TWO, "held", "approved", ["approve", "block"]],
    ["approved by both", [approved(), approved(2, { by: "bob" })], TWO, "approved", "approved", ["block"]],
    ["expired", [expired], {}, "held", "ended", ["approve"]],
    ["withdrawn", [approved(), withdrawn], {}, "held", "withdrawn", ["approve"]],
    ["matched in time, and still waiting", [expired, matched()], {}, "approved", "approved", ["block"]],
    ["matched, and then reverted", [expired, matched({ phase: "Withdrawn" })], {}, "held", "ended", ["approve"]],
    ["under way", [approved(), matched({ phase: "Begun" })], {}, "approved", "used", []],
    [
      "used by an earlier episode",
      [approved(), upgradeHold("prod", { usedAhead: [ITEM.id] })],
      {},
      "approved",
      "used",
      [],
    ],
    ["staged and routine", [], { staged: {}, risk: "routine" }, "harmless", undefined, ["block"]],
    ["staged, routine and blocked", [withdrawn], { staged: {}, risk: "routine" }, "blocked", "withdrawn", ["approve"]],
    ["on a dashboard that only reads", [approved()], { ...TWO, readOnly: "It only reads." }, "held", "approved", []],
  ].map(([name, objects, options, ...expected]) => [name, objects, options, expected]),
)("an item ahead that is %s", (_, objects, options, expected) => {
  const { state, ahead, actions } = view(objects, options);
  const open = actions.filter(({ unavailable }) => !unavailable).map(({ verdict }) => verdict);
  expect([state, ahead.approval, open]).toEqual(expected);
});

test("it is no longer shown as approved once its hold has let the approval lapse", () => {
  const { state, ahead } = view([approved(), matched({ lapsed: 1 })]);
  expect([state, ahead.approval]).not.toContain("approved");
});

test("two approvals last as long as the first", () => {
  expect(view([approved(1, { until: at(10) }), approved(2, { by: "bob" })], TWO).ahead.until).toBe(at(10));
});
