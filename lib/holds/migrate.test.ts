import { describe, expect, test } from "vitest";
import { approvalName, keysOf, stillCounts } from "@/lib/admission/guard/approvals";
import { policyOf } from "@/lib/admission/guard/policy";
import { fingerprint } from "@/lib/plan/coverage";
import { policiesOf } from "@/lib/policy/policies";
import { rowOf } from "@/lib/reporting/audit/entries";
import { decisionsInForce, isBlocked } from "./decisions";
import { decisionInForce, observationOf, recordsOf } from "./lookups";
import { mayProceed } from "./may-proceed";
import { migrate } from "./migrate";
import { clearanceOf, keepOf } from "./phases";
import { isOpen, plansIn } from "./records";
import approvals from "./released/approvals.json";
import attempts from "./released/attempts.json";
import entries from "./released/audit-entries.json";
import decisions from "./released/decisions.json";
import holds from "./released/holds.json";
import planSets from "./released/plan-sets.json";
import policies from "./released/policies.json";
import upgrades from "./released/upgrade-holds.json";
import { transition } from "./transition";

/** The folder `released` has what the first release really stored, in each phase. */

const ALL = Object.entries({ deletion: holds, upgrade: upgrades, attempt: attempts }).flatMap(([kind, all]) =>
  Object.entries(all).map(([name, stored]) => [`${kind}: ${name}`, stored]),
);
const opened = (name) => migrate(new Map(ALL).get(name));
const asStored = (hold) => JSON.parse(JSON.stringify(hold));
const justAfter = ({ status }) => Date.parse(status.events.at(-1)?.at ?? status.heldAt) + 1;
const recordsWith = (hold) => recordsOf([hold], Object.values(decisions));
const after = (hold, facts, now = justAfter(hold)) => ({ ...hold, status: transition(hold, facts, now).status });
const observed = (hold, more) => after(hold, { of: "observed", decisions: [], newest: 0, ...more });

test.each(ALL)("%s opens whole, and the same once it is stored again", (_, stored) => {
  const hold = migrate(stored);
  const { phase, keep, decision, firstApproval, ...rest } = stored.status;
  expect(hold).toMatchObject({ metadata: stored.metadata, spec: stored.spec, status: rest });
  if (keep) expect(keepOf(hold.status)).toEqual(keep);
  const { approval, ...given } = decision ?? firstApproval ?? {};
  if (given.by) expect(hold.status.decisions).toMatchObject([given]);
  if (approval) expect(approvalName(clearanceOf(hold.status).passes)).toBe(approval);
  expect(isOpen(hold)).toBe(["Held", "Keeping", "Clearing"].includes(phase));
  expect(asStored(migrate(asStored(hold)))).toEqual(asStored(hold));
});

test.each(ALL.filter(([, stored]) => isOpen(stored) && !stored.status.clearance && !stored.status.decision?.approval))(
  "%s lets nothing through",
  (_, stored) => {
    expect(mayProceed(migrate(stored), { of: "request" }, justAfter(stored))).toBe(false);
  },
);

test.each([
  ["deletion: held and blocked", "block"],
  ["deletion: a CRD, blocked", "block"],
  ["upgrade: held and blocked", "block"],
  ["deletion: held with one of two approvals", "approve"],
  ["deletion: clearing for an approval, with no clearance yet", "approve"],
  ["deletion: keeping", "keep"],
  ["deletion: held after a lapse", undefined],
  ["upgrade: held after a lapse", undefined],
])("%s follows its decision: %s", (name, verdict) => {
  const hold = opened(name);
  expect(decisionInForce(hold, recordsWith(hold), justAfter(hold))?.spec.verdict).toBe(verdict);
});

describe("a clearance", () => {
  test.each([
    ["deletion: clearing for an approval", "Deleted"],
    ["deletion: clearing for a keep", "Kept"],
    ["deletion: clearing as routine", "Passed"],
    ["deletion: clearing as observed", "Passed"],
    ["deletion: a Cluster, clearing", "Deleted"],
    ["deletion: a GitRepo, clearing for a keep", "Kept"],
    ["upgrade: clearing for an approval", "Released"],
    ["upgrade: clearing as routine", "Passed"],
    ["attempt: a CRD, approved", "Deleted"],
    ["attempt: an uninstall, approved", "Deleted"],
  ])("of %s is used, and ends as %s", (name, phase) => {
    const hold = opened(name);
    const request = { of: "request", permit: hold.status.clearance.permit, isAllowed: hold.kind === "Attempt" };
    const begun = after(hold, request);
    expect(begun.status.phase).toBe("Begun");
    const through = after(begun, { ...observationOf(begun, recordsWith(begun), 0), target: { is: "through" } });
    const { status } = observed(through, { outcome: { is: "done" } });
    expect(status.phase).toBe(phase);
    expect(status.events.map(({ kind }) => kind)).not.toContain("refused");
  });

  test("that is unused gives way to a block, and its passes are found by their label", () => {
    const block = { sequence: 1_000, verdict: "block" };
    // The pass is from when the second of these approvals had come.
    const { metadata } = holds["held with one of two approvals"];
    const hold = migrate({ ...holds["clearing for an approval"], metadata });
    const { status } = observed(hold, { decisions: [block], brought: 1_000 });
    expect(status.phase).toBe("Held");
    expect(status.passes).toMatchObject([{ id: approvals["from the gate"].metadata.labels["holdfast.internal/hold"] }]);
  });
});

test("an attempt keeps its block, and its first approval", () => {
  expect(isBlocked(opened("attempt: a CRD, blocked").status)).toBe(true);
  const { status } = opened("attempt: a CRD, with one of two approvals");
  expect([status.approvers, decisionsInForce(status, []).approvals.length]).toEqual([2, 1]);
});

test("the other kinds are read as they are", () => {
  for (const approval of Object.values(approvals))
    expect([keysOf(approval).size > 0, stillCounts(approval, [], 0)]).toEqual([true, true]);
  for (const set of Object.values(planSets)) expect(fingerprint(plansIn(set))).toBe(set.spec.fingerprint);
  for (const { spec } of Object.values(entries)) expect(rowOf(spec)).toMatchObject({ id: spec.id, why: spec.why });
  const { guard, ...gates } = policies;
  expect(policyOf([guard]).problems).toEqual([]);
  for (const policy of Object.values(gates))
    expect([...policiesOf([policy]).own.values()].map(({ problem }) => problem)).toEqual([undefined]);
});
