import { expect, test } from "vitest";
import { at, CANARY, declared, deployment, momentOf, upgraded, waiting } from "@/lib/holds/rollout.fixture";
import { withTiming } from "./timing-view";

const POLICY = { waves: [CANARY, { name: "staging", clusters: ["staging"] }] };
const [SOAKING, SOAKED, FAILED] = [
  upgraded("canary", -5),
  upgraded("canary", -60),
  upgraded("canary", -60, { ready: false }),
];

function view(state, objects, { own = waiting("prod"), readOnly = undefined, message = undefined } = {}) {
  const [staged, hold] = own;
  const item = {
    staged,
    hold,
    plans: [{ cluster: "team/prod", release: "default/shop" }],
    ahead: hold ? undefined : { cluster: "team/prod" },
  };
  const shown = { state, cluster: "team/prod", actions: [], startsAt: at(1), message };
  return withTiming(shown, item, momentOf([own, ...objects], POLICY), readOnly);
}

const KEPT_BACK = { own: [deployment("prod", { staged: "v2" })] };

test.each([
  ["approved, with nothing to wait for", ["approved", [SOAKED]], "approved", []],
  ["routine, in a freeze", ["harmless", [declared(1)]], "frozen", ["break-freeze"]],
  ["approved, behind a canary", ["approved", [SOAKING]], "queued", ["promote"]],
  ["waived, behind a failed canary", ["passing", [FAILED]], "halted", ["promote"]],
  ["behind both", ["approved", [SOAKING, declared(1)]], "frozen", ["break-freeze", "promote"]],
  ["two waves behind", ["approved", [SOAKING, waiting("staging")]], "queued", []],
  ["undecided, in a freeze", ["held", [declared(1)]], "held", ["break-freeze"]],
  ["blocked, behind a failed canary", ["blocked", [FAILED]], "blocked", ["promote"]],
  [
    "under way as a freeze begins",
    ["approved", [declared(1)], { own: waiting("prod", { phase: "Begun" }) }],
    "approved",
    [],
  ],
  ["kept back by Fleet, behind a canary", ["harmless", [SOAKING], KEPT_BACK], "queued", ["promote"]],
  ["kept back by Fleet alone", ["harmless", [SOAKED], KEPT_BACK], "queued", []],
  [
    "on a dashboard that only reads",
    ["approved", [SOAKING, declared(1)], { readOnly: "It only reads." }],
    "frozen",
    [],
  ],
])("an item that is %s", (_, given, expected, open) => {
  const { state, actions } = view(...given);
  expect([state, actions.filter(({ unavailable }) => !unavailable).map(({ verdict }) => verdict)]).toEqual([
    expected,
    open,
  ]);
});

test("the wait takes the place of a count-down and of a message, but not of a failure", () => {
  const after = (message) => view("approved", [SOAKING], { message });
  expect(after("Approved")).toMatchObject({ startsAt: undefined, message: 'Waiting for the wave "canary"' });
  expect(after("Holdfast failed to plan it").message).toBe("Holdfast failed to plan it");
});
