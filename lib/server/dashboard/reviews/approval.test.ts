import { expect, test } from "vitest";
import { recordsOf } from "@/lib/holds/lookups";
import { policiesOf } from "@/lib/policy/policies";
import { approvalOfReview } from "./approval";

const NOW = Date.parse("2030-01-10T00:00:00Z");
const day = (number) => `2030-01-${number}T00:00:00.000Z`;

function itemOf(name, risk) {
  const subject = { cluster: "fleet-default/prod-1", bundle: name, release: `${name}/${name}` };
  const plan = { ...subject, action: "uninstall", risk, objects: [], unknowns: [], basis: "cluster" };
  return { id: `review-a.${name}`, plans: [plan], ahead: { ...subject, about: "deletion", uid: name, contents: {} } };
}
const ITEMS = [itemOf("web", "routine"), itemOf("shop", "data-loss"), itemOf("wiki", "outage")];
const [, SHOP, WIKI] = ITEMS;

const given = (by, items, more = {}) => ({ verdict: "approve", by, until: day(17), items, ...more });

function approvalAfter(specs, { policy = {}, unknowns = [], setOff = [] } = {}) {
  const decisions = specs.map(({ items, ...spec }, at) => ({
    metadata: { name: `decision-${at + 1}` },
    spec: {
      ...spec,
      sequence: at + 1,
      at: day("09"),
      items: items.map(({ id, ahead }) => ({ id, episode: 0, ahead })),
    },
  }));
  const policies = policiesOf([{ metadata: { namespace: "fleet-default", name: "default" }, spec: policy }]);
  const report = { plans: ITEMS.flatMap(({ plans }) => plans), unknowns, setOff };
  return approvalOfReview(report, ITEMS, recordsOf([], decisions, [], policies), NOW);
}

test("a review is approved until the first of its approvals expires", () =>
  expect(approvalAfter([given("bob", [SHOP]), given("ann", [WIKI], { until: day(12) })])).toEqual({
    by: ["ann", "bob"],
    until: day(12),
    plans: [1, 2],
  }));

test.each([
  ["nobody has approved", [], {}],
  ["a part is not approved", [given("ann", [SHOP])], {}],
  ["an approval has expired", [given("ann", [SHOP, WIKI], { until: day("09") })], {}],
  ["one is withdrawn", [given("ann", [SHOP, WIKI]), given("bob", [WIKI], { verdict: "block" })], {}],
  ["something else is unknown", [given("ann", [SHOP, WIKI])], { unknowns: ["A GitRepo is hidden"] }],
  ["a shipped object does more harm to the same release", [given("ann", [SHOP, WIKI])], { setOff: SHOP.plans }],
  [
    "the policy holds something routine that a shipped object sets off",
    [given("ann", [SHOP, WIKI])],
    { policy: { alwaysHold: [{ releases: ["db"] }] }, setOff: itemOf("db", "routine").plans },
  ],
  ["nothing needs an approval", [], { policy: { hold: [] } }],
])("it is not if %s", (_, specs, world) => expect(approvalAfter(specs, world)).toBeUndefined());

test("it takes as many users as the policy asks for", () => {
  const [world, first] = [{ policy: { twoApprovers: ["data-loss"] } }, given("ann", [SHOP, WIKI])];
  expect(approvalAfter([first, first], world)).toBeUndefined();
  expect(approvalAfter([first, given("bob", [SHOP])], world).by).toEqual(["ann", "bob"]);
});

test("harm that the policy lets pass is not among the approved plans", () =>
  expect(approvalAfter([given("ann", [SHOP])], { policy: { hold: ["data-loss"] } }).plans).toEqual([1]));
