import { expect, test } from "vitest";
import { cluster, deployment } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { recordsOf } from "@/lib/holds/lookups";
import { policiesOf } from "@/lib/policy/policies";
import { recentReviews, reviewRow } from "./review-rows";

const day = (number) => `2030-01-${number}T00:00:00.000Z`;
const NOW = Date.parse(day(20));
const SHOP = deployment("shop");
const { uid } = SHOP.metadata;

const reviewOf = (name, spec = {}) => ({
  metadata: { name },
  spec: { by: "ci", at: day(18), gitRepos: ["fleet-default/infra"], headline: "Merging this deletes shop", ...spec },
});

function stateWhen({ risk = "outage", about = "deletion", decided = [], policy = {}, holds = [], ...world } = {}) {
  const { deployments = [SHOP], holdsUpgrades = true } = world;
  const subject = { cluster: "fleet-default/prod-1", bundle: "fleet-default/shop" };
  const plan = { ...subject, release: "shop/shop", risk, objects: [], unknowns: [], basis: "cluster" };
  const item = { id: "review-a.shop", plans: [plan], ahead: { ...subject, about, uid, contents: {} } };
  const decisions = decided.map((spec, at) => ({
    metadata: { name: `decision-${at + 1}` },
    spec: {
      ...{ verdict: "approve", by: "ann", reason: "", at: day(19), until: day(26), sequence: at + 1, ...spec },
      items: [{ id: item.id, episode: 0, ahead: item.ahead }],
    },
  }));
  const policies = policiesOf([{ metadata: { namespace: "fleet-default", name: "default" }, spec: policy }]);
  const records = recordsOf(holds, decisions, [], policies);
  const fleet = new Fleet([cluster("prod-1"), ...deployments]);
  return reviewRow(reviewOf("review-a"), [item], { fleet, records, now: NOW, holdsUpgrades })?.state;
}

const holdSince = (heldAt, phase = "Held") => ({
  metadata: { name: "hold" },
  spec: { target: { uid, kind: "BundleDeployment" } },
  status: { phase, heldAt, episode: 1, events: [] },
});

test.each([
  ["nobody has approved", {}, "needs-approval"],
  ["its approval has expired", { decided: [{ until: day(19) }] }, "needs-approval"],
  [
    "the policy holds it although it is routine",
    { risk: "routine", policy: { alwaysHold: [{ releases: ["shop"] }] } },
    "needs-approval",
  ],
  ["its merge was reverted", { holds: [holdSince(day(19), "Withdrawn")] }, "needs-approval"],
  ["one of two has approved", { decided: [{}], policy: { twoApprovers: ["data-loss", "outage"] } }, "half-approved"],
])("a review waits when %s", (_, world, state) => expect(stateWhen(world)).toBe(state));

test.each([
  ["it is routine", { risk: "routine" }],
  ["it is approved", { decided: [{}] }],
  ["its approval was withdrawn", { decided: [{}, { verdict: "block" }] }],
  ["the policy lets nothing be approved ahead", { policy: { approvalAheadDays: 0 } }],
  ["it was merged, and the gate holds it", { holds: [holdSince(day(19))] }],
  ["its deployment is gone", { deployments: [] }],
  ["the gate would not hold its upgrade", { about: "upgrade", holdsUpgrades: false }],
])("it does not when %s", (_, world) => expect(stateWhen(world)).toBeUndefined());

test("a week ends a review's wait, and so does its sender's next of the same pull request", () => {
  const url = "https://git.example.com/pull/1";
  const reviews = [
    reviewOf("old", { at: day(12) }),
    reviewOf("replaced", { url, at: day(15) }),
    reviewOf("another's", { url, by: "other", at: day(14) }),
    reviewOf("newest", { url }),
    reviewOf("unlinked", { at: day(17) }),
    reviewOf("unlinked too", { at: day(16) }),
  ];
  expect(recentReviews(reviews, NOW).map(({ metadata }) => metadata.name)).toEqual([
    "newest",
    "unlinked",
    "unlinked too",
    "another's",
  ]);
});
