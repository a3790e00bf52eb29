import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { policiesIn } from "@/lib/cluster/gate-records";
import { Fleet } from "@/lib/fleet/fleet";
import { approvalsOf, waitsForPerson } from "@/lib/holds/approvals";
import { recordsOf } from "@/lib/holds/lookups";
import { afterRefusal } from "@/lib/holds/requests";
import { RISKS } from "@/lib/plan/types";
import { fits } from "./patterns";
import { policiesOf } from "./policies";
import { approvalMinutes, approversFor, rulingOf } from "./ruling";

const policies = (specs) =>
  policiesOf(Object.entries(specs).map(([namespace, spec]) => ({ metadata: { namespace, name: "default" }, spec })));
const plan = (risk, more = {}) => ({
  cluster: "team/dev-1",
  release: "shop/db",
  risk,
  basis: "cluster",
  unknowns: [],
  objects: [],
  ...more,
});
const passes = (spec, one, more = {}) => rulingOf(policies({ team: spec }), { plans: [one], ...more }).passes;

const LOOSE_ON_DEV = { rules: [{ clusters: ["dev-*"], hold: ["data-loss", "unknown"] }] };

describe("what waits", () => {
  test.each([
    ["with no policy, a routine change", {}, plan("routine"), "routine"],
    ...["data-loss", "outage", "unknown"].map((risk) => [`with no policy, ${risk}`, {}, plan(risk), false]),
    ["a risk that the rule omits", LOOSE_ON_DEV, plan("outage"), "waived"],
    ["a risk that it lists", LOOSE_ON_DEV, plan("data-loss"), false],
    ["a cluster that it does not match", LOOSE_ON_DEV, plan("outage", { cluster: "team/prod-dev-1" }), false],
    ["that cluster's name in another workspace", LOOSE_ON_DEV, plan("outage", { cluster: "other/dev-1" }), false],
    ["an outage on an unread cluster", LOOSE_ON_DEV, plan("outage", { basis: "status" }), false],
    ["a routine change on an unread cluster", {}, plan("routine", { basis: "status" }), "routine"],
    ["an outage with an unread part", LOOSE_ON_DEV, plan("outage", { unknowns: ["claims"] }), false],
    ["an outage with an unknown outcome", LOOSE_ON_DEV, plan("outage", { objects: [{ outcome: "unknown" }] }), false],
    [
      "the first of two rules",
      {
        rules: [
          { releases: ["db"], hold: ["data-loss"] },
          { clusters: ["*"], hold: [] },
        ],
      },
      plan("data-loss"),
      false,
    ],
    [
      "a rule that needs both to match",
      { rules: [{ clusters: ["*"], releases: ["shop"], hold: [] }] },
      plan("outage"),
      false,
    ],
    ["alwaysHold over a rule", { ...LOOSE_ON_DEV, alwaysHold: [{ releases: ["shop/*"] }] }, plan("routine"), false],
    [
      "observing over alwaysHold",
      { observeOnly: true, alwaysHold: [{ releases: ["db"] }] },
      plan("routine"),
      "observed",
    ],
    ["observing a harm", { observeOnly: true }, plan("data-loss"), "observed"],
    ["observing what would pass", { ...LOOSE_ON_DEV, observeOnly: true }, plan("outage"), "waived"],
    ["a wrong policy", { observeOnly: true, rule: [] }, plan("routine"), false],
  ])("%s", (_, spec, one, expected) => expect(passes(spec, one)).toBe(expected));

  test("policies that cannot be read hold everything, for two approvers", () => {
    const unread = policiesIn({
      all: () => [],
      fleet: () => new Fleet([]),
      now: Date.now,
      problemWith: () => "Forbidden",
    });
    expect(rulingOf(unread, { plans: [plan("routine")] }).passes).toBe(false);
    expect(approversFor(unread, { plans: [plan("outage")] })).toBe(2);
  });

  test("a Cluster or the like waits whatever its risk, unless each workspace that it reaches only observes", () => {
    const ruling = (specs, request, ...plans) => rulingOf(policies(specs), { plans, request }).passes;
    const [own, observing] = [plan("outage", { cluster: "management", release: "" }), { observeOnly: true }];
    expect(ruling({ team: { hold: [] } }, "team", own)).toBe(false);
    expect(ruling({ team: observing }, "team", own, plan("outage"))).toBe("observed");
    expect(ruling({ team: observing }, "team", own, plan("outage", { cluster: "other/a" }))).toBe(false);
    expect(ruling({ team: observing }, "", own, plan("outage"))).toBe(false);
  });

  test("no later policy releases what has had to wait, unless it has become harmless", () => {
    const lists = fc.constantFrom([], ["data-loss"], ["data-loss", "unknown"], ["data-loss", "outage", "unknown"]);
    const spec = fc.record({
      observeOnly: fc.boolean(),
      hold: lists,
      rules: fc.array(fc.record({ clusters: fc.constantFrom(["dev-*"], ["prod"]), hold: lists }), { maxLength: 2 }),
      alwaysHold: fc.constantFrom([], [{ releases: ["db"] }]),
    });
    fc.assert(
      fc.property(spec, spec, fc.constantFrom(...RISKS), (before, after, risk) => {
        const first = rulingOf(policies({ team: before }), { plans: [plan(risk)] });
        fc.pre(!first.passes);
        expect(passes(after, plan(risk), first)).toBe(false);
      }),
      { seed: 1 },
    );
    const { heldFor } = rulingOf(policies({}), { plans: [plan("unknown")] });
    expect(passes({ observeOnly: true }, plan("data-loss"), { heldFor })).toBe(false);
    expect(passes({ observeOnly: true }, plan("routine"), { heldFor })).toBe("routine");
  });
});

test.each([
  ["Withdrawn", "2030-01-01T23:00:00Z", false],
  ["Withdrawn", "2030-01-02T01:00:00Z", "observed"],
  ["Lost", "2030-01-01T01:00:00Z", "observed"],
])("an upgrade that was held, ended as %s at midnight and comes again at %s passes as: %s", (phase, now, expected) => {
  const status = { phase, episode: 1, heldFor: ["data-loss"], events: [{ at: "2030-01-01T00:00:00Z" }] };
  const again = afterRefusal({ kind: "UpgradeHold", spec: { target: {} }, status }, { by: "Fleet" }, Date.parse(now));
  expect(passes({ observeOnly: true }, plan("data-loss"), { heldFor: again.heldFor })).toBe(expected);
});

describe("approvals", () => {
  const strict = policies({ team: { twoApprovers: ["data-loss"], approvalMinutes: 600 } });

  test("two are needed only for the listed risks, and by what belongs to no workspace if any asks for it", () => {
    expect(RISKS.map((risk) => approversFor(strict, { plans: [plan(risk)] }))).toEqual([2, 1, 1, 1]);
    expect(approversFor(strict, { plans: [plan("data-loss", { cluster: "other/a" })] })).toBe(1);
    expect(approversFor(strict, { plans: [plan("data-loss", { cluster: "management" })], request: "" })).toBe(2);
  });

  test("the shortest lifetime among its workspaces counts", () => {
    const [own, other] = [plan("outage"), plan("outage", { cluster: "other/a" })];
    const minutes = (about, ...plans) => approvalMinutes(strict, { plans }, about);
    expect([minutes("deletion", own), minutes("deletion", own, other)]).toEqual([600, 60]);
    expect([minutes("upgrade", own), minutes("upgrade", other)]).toEqual([600, Infinity]);
  });

  test.each([
    [[], {}, [], true],
    [["a approve"], {}, ["a"], true],
    [["a approve", "a approve"], {}, ["a"], true],
    [["a approve", "b approve"], {}, ["b", "a"], false],
    [["a approve", "b block"], {}, [], false],
    [["a approve", "b block", "b approve"], {}, ["b"], true],
    [["a approve", "b approve"], { lapsed: 1 }, ["b"], true],
    [["a approve", "b approve"], { episode: 2 }, [], true],
    [[], { approvers: undefined }, [], false],
  ])("%j with %j count as %j", (made, more, users, waits) => {
    const status = { phase: "Held", episode: 1, approvers: 2, events: [], ...more };
    const hold = { metadata: { name: "hold" }, spec: { target: { uid: "1" } }, status };
    const decisions = made
      .map((text) => text.split(" "))
      .map(([by, verdict], at) => ({ spec: { sequence: at + 1, by, verdict, items: [{ id: "hold", episode: 1 }] } }));
    const records = recordsOf([hold], decisions);
    expect(approvalsOf(hold, records).map(({ spec }) => spec.by)).toEqual(users);
    expect(waitsForPerson(hold, records)).toBe(waits);
  });
});

test("a pattern agrees with its regular expression, and answers where that would never finish", () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(textOf("a", "b", "*"), textOf("a", "b"), (pattern, name) => {
      expect(fits(pattern, name)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name));
    }),
    { seed: 1, numRuns: 3_000 },
  );
  expect(fits(`${"*a".repeat(60)}*b`, "a".repeat(250))).toBe(false);
});
