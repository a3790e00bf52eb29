import { expect, test } from "vitest";
import { recordsOf } from "@/lib/holds/lookups";
import { at, decisionOn, event, holdOn, START } from "@/lib/reporting/audit/holds.fixture";
import { overruledPasses } from "./unreached-guards";

const decided = (sequence, more) => {
  const decision = decisionOn(sequence, 10 * sequence, { id: "h" });
  return { ...decision, spec: { ...decision.spec, ...more } };
};
const ended = (kind, more = {}) => ({ events: [{ ...event(30, kind), episode: 1, ...more }] });
const block = decided(3, { verdict: "block" });

test.each([
  ["stands", {}, [], 0],
  ["is blocked", {}, [block], 1],
  ["is blocked too late", { phase: "Begun", clearance: { kind: "approval", newest: 2 } }, [block], 0],
  ["lapses, as for a block within", ended("lapsed", { decision: 2 }), [], 1],
  ["follows one that lapsed", ended("lapsed", { decision: 1 }), [], 0],
  ["is withdrawn, and held again", { episode: 2, ...ended("withdrawn") }, [], 1],
])("a dashboard's passes, when their approval %s", (_, status, later, overruled) => {
  const records = recordsOf([holdOn("a/1", { name: "h", ...status })], [decided(2, { notBefore: at(23) }), ...later]);
  expect(overruledPasses(records, START + 60_000)).toHaveLength(overruled);
});
