import { describe, expect, test } from "vitest";
import { policyOf } from "@/lib/admission/guard/policy";
import { SAVE_IT_FIRST } from "@/lib/plan/lost-passwords";
import { policiesOf } from "./policies";
import { countdownSecondsFor, recoveryDaysFor, termsForDays, withRecoveryTerms } from "./recovery";
import { termsOf } from "./terms";

const stored = (spec, namespace = "team") => ({ metadata: { namespace, name: "default" }, spec });

describe("a GatePolicy", () => {
  test.each([
    [{}, 7, 30],
    [{ recoveryDays: 0, countdownSeconds: 0 }, 0, 0],
    [{ recoveryDays: 90, countdownSeconds: 600 }, 90, 600],
    [{ approvalMinutes: 1, countdownSeconds: 59 }, 7, 59],
  ])("%j keeps %i days and counts down %i s", (spec, days, seconds) => {
    const { recoveryDays, countdownSeconds, problem } = termsOf(stored(spec));
    expect([recoveryDays, countdownSeconds, problem]).toEqual([days, seconds, undefined]);
  });

  test.each([
    ...[-1, 91, 1.5, "7"].map((recoveryDays) => [{ recoveryDays }, "recoveryDays. Give a whole number from 0 to 90"]),
    ...[-1, 601].map((countdownSeconds) => [
      { countdownSeconds },
      "countdownSeconds. Give a whole number from 0 to 600",
    ]),
    [{ approvalMinutes: 1, countdownSeconds: 60 }, "shorter than approvalMinutes"],
    [{ recoveryDays: 0, countdownSeconds: 0, typo: 1 }, "typo"],
  ])("%j is wrong, and turns nothing off", (spec, text) =>
    expect(termsOf(stored(spec))).toMatchObject({
      recoveryDays: 7,
      countdownSeconds: 30,
      problem: expect.stringContaining(text),
    }),
  );

  const policies = policiesOf([stored({ recoveryDays: 14, countdownSeconds: 120 })]);
  const plan = (workspace, risk = "data-loss") => ({ cluster: `${workspace}/a`, risk });

  test("sets the days of its own workspace", () =>
    expect([plan("team"), plan("other")].map((it) => recoveryDaysFor(policies, it))).toEqual([14, 7]));

  test.each([
    [[plan("team", "outage"), plan("team", "unknown")], 0],
    [[plan("team", "outage"), plan("other")], 30],
    [[plan("team"), plan("other")], 120],
  ])("only data loss counts down, for the longest time (%#)", (plans, seconds) =>
    expect(countdownSecondsFor(policies, plans)).toBe(seconds),
  );
});

test.each([
  [[], 7, 0],
  [[{ recoveryDays: null }], 7, 0],
  [[{ recoveryDays: 0 }, {}], 0, 0],
  [[{ recoveryDays: 0 }, { recoveryDays: 3 }], 3, 0],
  [[{ recoveryDays: 91 }], 7, 1],
  [[{ recoveryDays: 0 }, { typo: 1 }], 7, 1],
  [[{ recoveryDays: 30 }, { typo: 1 }], 30, 1],
])("the GuardPolicies %j keep %i days", (specs, days, wrong) => {
  const { recoveryDays, problems } = policyOf(specs.map((spec) => stored(spec)));
  expect([recoveryDays, problems.length]).toEqual([days, wrong]);
});

describe("what a plan promises", () => {
  const claim = { kind: "PersistentVolumeClaim", isSaved: true, undo: { isPossible: true, text: "" } };
  const secret = { kind: "Secret", namespace: "shop", name: "password", isSaved: true };
  const plan = (objects, action = "uninstall") => ({ action, objects, notes: [`It goes. ${SAVE_IT_FIRST}`] });
  const BY_GUARD = { by: "guard" };

  test.each([
    [termsForDays(7), "Recoverable for 7 days"],
    [termsForDays(1), "Recoverable for 1 day"],
    [termsForDays(7, "guard"), "Recoverable for 7 days, if the cluster's guard runs"],
    [BY_GUARD, "Recoverable, if the cluster's guard runs and keeps recovery points"],
    [termsForDays(0), "Cannot be undone: the policy keeps no recovery points"],
  ])("under %j: %s", (terms, text) => {
    const { objects, recovery } = withRecoveryTerms(plan([claim]), terms);
    const isPossible = text.startsWith("Recoverable");
    expect([objects[0].undo, recovery]).toEqual([{ isPossible, text }, isPossible ? terms : undefined]);
  });

  test.each([
    ["upgrade", "StatefulSet", BY_GUARD, false],
    ["upgrade", "Namespace", BY_GUARD, true],
    ["upgrade", undefined, BY_GUARD, true],
    ["uninstall", "StatefulSet", BY_GUARD, true],
    ["upgrade", "StatefulSet", termsForDays(7), true],
  ])("in an %s, of a claim that follows from a %s, under %j", (...[action, kind, terms, isPossible]) => {
    const { objects } = withRecoveryTerms(plan([{ ...claim, because: kind && { kind } }], action), terms);
    expect(objects[0].undo.isPossible).toBe(isPossible);
  });

  test.each([
    ["status", "data-loss", [], 1],
    ["status", "unknown", [], 1],
    ["status", "data-loss", [claim], 0],
    ["cluster", "outage", [], 0],
  ])(
    "with no point, a plan from the %s that is %s, of %j, notes what it cannot list",
    (...[basis, risk, objects, count]) => {
      const { notes } = withRecoveryTerms({ ...plan(objects), basis, risk }, { whyNot: "no guard" });
      expect(notes.filter((note) => note.endsWith("lost for good: no guard."))).toHaveLength(count);
    },
  );

  const backup = { by: "snapshot", name: "disks" };
  const lost = { isPossible: false, text: "Cannot be undone: its driver goes" };

  test.each([
    [termsForDays(7), backup],
    [BY_GUARD, undefined],
    [termsForDays(0), undefined],
  ])("under %j, what is lost stays lost, with the offer %j", (terms, offer) => {
    const { objects } = withRecoveryTerms(plan([{ ...claim, undo: { ...lost, backup } }]), terms);
    expect(objects[0].undo).toEqual({ ...lost, backup: offer });
  });

  test.each([
    [termsForDays(7), ["It goes.", "A recovery point keeps the Secret shop/password for 7 days."]],
    [BY_GUARD, [`It goes. ${SAVE_IT_FIRST}`]],
    [termsForDays(0), [`It goes. ${SAVE_IT_FIRST}`]],
  ])("under %j, the admin saves a password unless a point surely does", (terms, notes) =>
    expect(withRecoveryTerms(plan([secret]), terms).notes).toEqual(notes),
  );

  test("it stays the same object until the terms change", () => {
    const one = plan([claim]);
    const [first, second, third] = [7, 7, 8].map((days) => withRecoveryTerms(one, termsForDays(days)));
    expect([second === first, third.recovery.days]).toEqual([true, 8]);
  });
});
