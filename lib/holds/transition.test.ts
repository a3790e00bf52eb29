import { describe, expect, test } from "vitest";
import type { Facts, Observation, Planned } from "./facts";
import { mayProceed } from "./may-proceed";
import { timeOf, usedClearance } from "./phases";
import { ATTEMPTS, HOLDS, type Hold, type NewHold, newHold, UPGRADE_HOLDS } from "./records";
import type { Decided, HoldVerdict } from "./state";
import { transition } from "./transition";

const NOW = Date.UTC(2030, 0);
const MINUTE = 60_000;

const subject = (kind: string) => ({ target: { apiVersion: "v1", kind, plural: "", name: "db", uid: "1" } });
const DEPLOYMENT = newHold(HOLDS, "db", subject("BundleDeployment"));
const UPGRADE = newHold(UPGRADE_HOLDS, "db", subject("BundleDeployment"));
const ATTEMPT = newHold(ATTEMPTS, "db", subject("CustomResourceDefinition"));

const decided = (sequence: number, verdict: HoldVerdict): Decided => ({
  sequence,
  verdict,
  by: "ann",
  at: timeOf(NOW),
  reason: "",
});
const [approval, block] = [decided(1, "approve"), decided(2, "block")];

const observed = (decisions: Decided[], seen: Partial<Observation> = {}): Observation => ({
  of: "observed",
  decisions,
  newest: decisions.length,
  ...seen,
});

function plan(decisions: Decided[], changes: Partial<Planned> = {}) {
  const ruling = { passes: false as const, heldFor: [] };
  const planned = {
    at: NOW,
    ruling,
    needed: 1,
    minutes: 60,
    shown: new Map([[1, { needed: 1 }]]),
    guarded: [],
    countdownMs: 0,
  };
  return observed(decisions, { target: { is: "waiting" }, planned: { ...planned, ...changes } });
}

const refusal: Facts = { of: "refusal", by: "fleet", text: "Refused" };
const approved = plan([approval]);
const request: Facts = { of: "request", version: "7" };
const blocked = observed([approval, block], { brought: 2 });
const through = observed([], { target: { is: "through" } });
const [done, failed] = [
  observed([], { outcome: { is: "done" } }),
  observed([], { outcome: { is: "failed", text: "No" } }),
];
const unseen = observed([], { outcome: { is: "unseen", text: "No route" } });
const rescued = plan([{ ...approval, rescuedByHand: true }]);
const back = (version?: string) => observed([], { target: { is: "withdrawn", text: "Back", version }, readAt: NOW });

const after = (hold: NewHold, facts?: Facts, ...rest: Facts[]): Hold =>
  facts ? after({ ...hold, status: transition(hold, facts, NOW)?.status }, ...rest) : (hold as Hold);

test.each<[string, NewHold, Facts[], string, string]>([
  ["a harmful plan waits", DEPLOYMENT, [plan([])], "Held", "held"],
  ["a routine plan is cleared", DEPLOYMENT, [plan([], { ruling: { passes: "routine" } })], "Clearing", "held"],
  ["guards are told first", DEPLOYMENT, [plan([approval], { guarded: ["a"] })], "Preparing", "held"],
  ["one approval of two is not enough", DEPLOYMENT, [plan([approval], { needed: 2 })], "Held", "held"],
  [
    "a plan that has grown ends an approval",
    DEPLOYMENT,
    [plan([approval], { shown: new Map([[1, { needed: 1, outgrown: "more" }]]) })],
    "Held",
    "lapsed",
  ],
  ["a block beats a clearance", DEPLOYMENT, [approved, blocked, request], "Held", "held"],
  ["whoever has not seen the block clears nothing", DEPLOYMENT, [blocked, approved], "Held", "held"],
  ["a block after a request is refused", DEPLOYMENT, [approved, request, blocked], "Begun", "refused"],
  ["nothing is claimed before the uninstall ends", DEPLOYMENT, [approved, request, through], "Finishing", "held"],
  ["an approved deletion ends", DEPLOYMENT, [approved, request, through, done], "Deleted", "deleted"],
  ["a deletion gets past the webhook", DEPLOYMENT, [through, done], "Lost", "deleted"],
  ["a rescue by hand is seen to hold", DEPLOYMENT, [rescued, request, through, done], "Kept", "kept"],
  ["a rescue by hand is seen to fail", DEPLOYMENT, [rescued, request, through, failed], "Failed", "failed"],
  ["a rescue by hand is not seen", DEPLOYMENT, [rescued, request, through, unseen], "Kept", "released"],
  ["a keep begins", DEPLOYMENT, [plan([decided(1, "keep")], { keep: {} })], "Keeping", "held"],
  ["the bundle comes back", DEPLOYMENT, [approved, back()], "Withdrawn", "withdrawn"],
  ["an upgrade is applied", UPGRADE, [approved, request, through, done], "Released", "applied"],
  ["an upgrade fails", UPGRADE, [approved, request, through, failed], "Failed", "failed"],
])("%s", (_, hold, facts, ...expected) => {
  const { status } = after(hold, refusal, ...facts);
  expect([status.phase, status.events.at(-1)?.kind]).toEqual(expected);
});

test("a keep that fails is not followed by a deletion that the policy waives", () => {
  const waived = (keep) => plan([decided(1, "keep")], { ruling: { passes: "waived" }, keep });
  const failing = waived({ step: { is: "failed", text: "No" } });
  const { status } = after(DEPLOYMENT, refusal, waived({}), failing, failing);
  expect(status).toMatchObject({ phase: "Held", lapsed: 1, approvers: 1, heldFor: expect.arrayContaining(["outage"]) });
});

test("a GitRepo is called kept only once its releases are", () => {
  const keep = plan([decided(1, "keep")], { keep: { step: { is: "deployed" } } });
  const gone = after(newHold(HOLDS, "db", subject("GitRepo")), refusal, keep, keep, request, through);
  expect([gone, after(gone, done), after(gone, failed)].map(({ status }) => status.phase)).toEqual([
    "Finishing",
    "Kept",
    "Failed",
  ]);
});

test("what is still terminating after a day is not called deleted", () => {
  const waiting = observed([], { outcome: { is: "waiting", text: "It is terminating" } });
  const finishing = after(DEPLOYMENT, refusal, approved, request, through);
  expect(transition(finishing, waiting, NOW + 25 * 60 * MINUTE)?.status.phase).toBe("Released");
});

test.each([
  ["a deletion", after(DEPLOYMENT, refusal), plan([approval], { needed: 2 })],
  [
    "an attempt",
    after(ATTEMPT, refusal, { ...plan([], { needed: 2 }), given: { ...approval, minutes: 60 } }),
    observed([], { target: { is: "waiting" } }),
  ],
])("the first approval of %s lapses when no second approver comes", (_, hold, facts) => {
  const lastEventAt = (minutes: number) => transition(hold, facts, NOW + minutes * MINUTE)?.status.events.at(-1);
  expect(lastEventAt(59)?.kind).not.toBe("lapsed");
  expect(lastEventAt(61)).toMatchObject({ text: "The approval lapsed: no second approver came within 60 minutes." });
});

describe("races", () => {
  const approvedAttempt = { ...plan([], { guarded: ["a"] }), newest: 1, given: approval };
  const cleared = after(ATTEMPT, refusal, approvedAttempt, approvedAttempt);

  test("a slow refusal does not reopen a hold whose object has gone", () => {
    const gone = after(cleared, { of: "request", isAllowed: true }, through);
    expect(after(gone, refusal).status).toBe(gone.status);
    expect(after(UPGRADE, refusal, through, refusal).status).toMatchObject({ phase: "Held", episode: 2 });
  });

  test("a request that a guard judged beside an approval does not proceed once that has ended", () => {
    const passes = cleared.status.passes?.[0]?.id ?? "";
    const judged = { of: "request", isAllowed: true, passes } as const;
    expect(mayProceed(cleared, judged, NOW)).toBe(true);
    expect(mayProceed(cleared, judged, NOW + 2 * MINUTE)).toBe(false);
    expect(mayProceed(after(cleared, { ...refusal, despite: [passes] }), judged, NOW)).toBe(false);
  });

  test("an attempt's approval lapses when the request that took its place comes to nothing", () => {
    const begun = after(ATTEMPT, refusal, approvedAttempt, { of: "request", isAllowed: true });
    const later = NOW + 2 * MINUTE;
    const next = transition(begun, observed([], { target: { is: "waiting" }, readAt: later }), later);
    expect(next?.status).toMatchObject({ phase: "Held", lapsed: 1 });
  });

  test("an attempt's approval lapses when its approver has stalled for longer than a clearance lasts", () => {
    const stalled = { ...plan([], { at: NOW - 2 * MINUTE }), newest: 1, given: approval };
    expect(after(ATTEMPT, refusal, stalled, stalled).status).toMatchObject({ phase: "Held", lapsed: 1 });
  });

  test("a deletion that has begun covers what follows from it only for a while", () => {
    const { status } = after(DEPLOYMENT, refusal, approved, request);
    expect(usedClearance(status, NOW + 5 * MINUTE)?.kind).toBe("approval");
    expect(usedClearance(status, NOW + 60 * MINUTE)).toBeUndefined();
  });

  test("a leader that stalled does not clear a deployment on a cover that has ended since", () => {
    const above = (until: number) => ({
      ...plan([]),
      above: { kind: "approval" as const, newest: 1, until: timeOf(until) },
    });
    expect(after(DEPLOYMENT, refusal, above(NOW)).status.phase).toBe("Clearing");
    expect(after(DEPLOYMENT, refusal, above(NOW - 60 * MINUTE)).status.phase).toBe("Held");
  });

  test("an upgrade is not withdrawn while a write that was let through can still commit", () => {
    const begun = after(UPGRADE, refusal, approved, request);
    expect(after(begun, back("7")).status.phase).toBe("Begun");
    expect(after(begun, back("8")).status.phase).toBe("Withdrawn");
  });
});
