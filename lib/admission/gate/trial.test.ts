import { expect, test } from "vitest";
import { object } from "@/lib/analysis/pending/world.fixture";
import { policiesIn } from "@/lib/cluster/gate-records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { rulingOf } from "@/lib/policy/ruling";
import { marksOf, trialAfter } from "./trial";

const [THEN, LATER, NOW] = ["01", "08", "09"].map((day) => `2026-03-${day}T12:00:00.000Z`);
const running = { since: THEN };
const ended = { since: THEN, ended: LATER };

test.each([
  [undefined, undefined, undefined],
  [undefined, "end", undefined],
  [undefined, "begin-first", { since: NOW }],
  [running, undefined, running],
  [running, "begin", running],
  [running, "end", { since: THEN, ended: NOW }],
  [ended, "begin-first", ended],
  [ended, "begin", { since: NOW }],
])("%j with the step %s becomes %j", (before, step, after) => {
  expect(trialAfter(before, step, NOW)).toEqual(after);
});

const wrong = object("GatePolicy", "wrong/default", { spec: { hodl: [] } });
const sourceWith = (trial, problem) => ({
  all: (type) =>
    type === VALIDATING_WEBHOOKS
      ? [{ metadata: { name: GATE_NAME, annotations: marksOf(trial) } }]
      : type.kind === "GatePolicy"
        ? [wrong]
        : [],
  problemWith: () => problem,
});

test.each([
  ["a workspace with no policy", "later"],
  ["a workspace whose policy is wrong", "wrong"],
  ["a workspace whose policy cannot be read", "later", "forbidden"],
  ["Fleet's CRDs", ""],
])("a trial holds no deletion in %s, until it ends", (_, request, problem) => {
  const [during, after] = [running, ended].map((trial) => policiesIn(sourceWith(trial, problem)));
  expect([during, after].map((policies) => rulingOf(policies, { plans: [], request }).passes)).toEqual([
    "observed",
    false,
  ]);
  expect(during.version).not.toBe(after.version);
});
