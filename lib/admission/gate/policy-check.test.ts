import { expect, test } from "vitest";
import { termsOf } from "@/lib/policy/terms";
import { checkingPolicy } from "./policy-check";

const WEEKEND = { name: "weekend", from: "0 18 * * FRI", until: "0 6 * * MON", timeZone: "Europe/Berlin" };
const CANARY = { name: "canary", clusters: ["dev-*"] };

const policy = (spec) => ({ metadata: { namespace: "team", name: "default" }, spec });
const freeze = (changes) => ({ freezes: [{ ...WEEKEND, ...changes }] });
const once = (from, until) => freeze({ from, until });
const rule = (clusterSelector) => ({ rules: [{ clusterSelector, hold: [] }] });
const expression = (changes) => rule({ matchExpressions: [{ key: "env", operator: "In", values: ["a"], ...changes }] });

test.each([
  [freeze({ from: "0 25 * * FRI" }), "freezes[0].from", "five fields"],
  [freeze({ from: "0 0 18 * * FRI" }), "freezes[0].from", "five fields"],
  [freeze({ from: "@weekly" }), "freezes[0].from", "five fields"],
  [freeze({ from: "H 18 * * FRI" }), "freezes[0].from", "five fields"],
  [freeze({ until: "0 6 * * MONDAYS" }), "freezes[0].until", "five fields"],
  [freeze({ until: "0 0 30 2 *" }), "freezes[0].until", "five fields"],
  [freeze({ until: undefined }), "freezes[0].until", "five fields"],
  [freeze({ until: WEEKEND.from }), "freezes[0].until", "later than from"],
  [freeze({ until: "2027-01-04T06:00" }), "freezes[0].until", "both as dates"],
  [once("2027-12-24", "2027-12-27T06:00"), "freezes[0].from", "date and time"],
  [once("2027-02-01T06:00", "2027-02-30T06:00"), "freezes[0].until", "date and time"],
  [once("2027-12-27T06:00", "2027-12-24T18:00"), "freezes[0].until", "later than from"],
  [freeze({ timeZone: "Europe/Berlim" }), "freezes[0].timeZone", "no such time zone"],
  [freeze({ timeZone: "local" }), "freezes[0].timeZone", "no such time zone"],
  [freeze({ timeZone: undefined }), "freezes[0].timeZone", "Give a time zone"],
  [freeze({ timeZone: undefined, timezone: "UTC" }), "freezes[0]", '"timezone"'],
  [freeze({ clusters: [] }), "freezes[0].clusters", "matches nothing"],
  [rule({ env: "dev" }), "rules[0].clusterSelector", '"env"'],
  [rule({ matchLabels: { canary: true } }), "rules[0].clusterSelector.matchLabels.canary", "in quotes"],
  [rule({ matchLabels: { "env=": "dev" } }), 'rules[0].clusterSelector.matchLabels["env="]', "label's key"],
  [expression({ operator: "in" }), "rules[0].clusterSelector.matchExpressions[0].operator", "Give In"],
  [expression({ values: [] }), "rules[0].clusterSelector.matchExpressions[0].values", "need values"],
  [expression({ operator: "Exists" }), "rules[0].clusterSelector.matchExpressions[0].values", "take none"],
  [{ alwaysHold: [{ clusterSelector: "env=prod" }] }, "alwaysHold[0].clusterSelector", "expected object"],
  [{ alwaysHold: [{ clusterSelecter: {} }] }, "alwaysHold[0]", '"clusterSelecter"'],
  [{ freezes: [WEEKEND, WEEKEND] }, "freezes[1].name", "Another freeze"],
  [{ waves: [CANARY, CANARY] }, "waves[1].name", "Another wave"],
  [{ waves: [{ name: "all" }, CANARY] }, "waves[0]", "Only the last wave"],
  [{ waves: [{ ...CANARY, soakMinutes: "30m" }] }, "waves[0].soakMinutes", "number of minutes"],
  [{ waves: [{ ...CANARY, readyWithinMinutes: 0 }] }, "waves[0].readyWithinMinutes", "some time"],
  [{ waves: [{ ...CANARY, releases: ["db"] }] }, "waves[0]", '"releases"'],
  [{ recoveryDay: 1, ...freeze({ from: "friday" }) }, "freezes[0].from", "five fields"],
])("%j is refused at %s", async (spec, field, advice) => {
  const { refusal } = await checkingPolicy({ object: policy(spec) });
  expect(refusal).toContain(`wrong at spec.${field}. `);
  expect(refusal).toContain(advice);
  expect(termsOf(policy(spec)).problem).toBeDefined();
});

test.each([
  freeze({ from: " 0 18 * * fri ", until: "0 6 * * 1" }),
  freeze({ from: "0 0 L * *", until: "0 0 2 * *" }),
  freeze({ from: "0 18 * * THU" }),
  once("2027-12-24 18:00", "2027-12-27T06:00:00+01:00"),
  rule({ matchLabels: { "management.cattle.io/cluster-display-name": "Prod_1", empty: "" } }),
  { freezes: null, waves: [{ ...CANARY, soakMinutes: 0 }, { name: "the others" }] },
])("%j is taken", async (spec) => {
  expect(await checkingPolicy({ object: policy(spec) })).toEqual({});
  expect(termsOf(policy(spec)).problem).toBeUndefined();
});

test("another fault is stored, and makes the gate hold everything", async () => {
  expect(await checkingPolicy({ object: policy({ recoveryDay: 1 }) })).toEqual({});
  expect(termsOf(policy({ recoveryDay: 1 })).hold).toContain("routine");
});
