import { expect, test } from "vitest";
import { at, decisionOn, holdOn } from "@/lib/reporting/audit/holds.fixture";
import { demandAcknowledged } from "./acknowledgement";

const clearance = { kind: "approval", decision: 1, newest: 1, until: at(40) };

function answerTo(verdict, status) {
  const decision = decisionOn(2, 20, { id: "h" });
  const holds = status ? [holdOn("a/1", { name: "h", ...status })] : [];
  try {
    demandAcknowledged({ ...decision, spec: { ...decision.spec, verdict } }, { holds, upgrades: [] });
    return 200;
  } catch (error) {
    return error.status;
  }
}

test.each([
  ["block", "its hold has heard of it", { heard: 2 }, 200],
  ["block", "its hold has yet to hear of it", { phase: "Clearing", clearance }, 503],
  ["block", "the deletion had begun", { phase: "Begun", clearance, heard: 2 }, 409],
  ["keep", "the deletion is over", { phase: "Deleted", clearance }, 409],
  ["block", "the object had got past the gate", { phase: "Lost" }, 409],
  ["block", "its cause has ended", { phase: "Withdrawn" }, 200],
  ["rescue", "nothing held the release", undefined, 200],
  ["approve", "its hold need not hear of it", {}, 200],
])("a lost answer to %s, when %s", (verdict, _, status, expected) => {
  expect(answerTo(verdict, status)).toBe(expected);
});
