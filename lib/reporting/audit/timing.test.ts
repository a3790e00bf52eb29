import { expect, test } from "vitest";
import { at, decision, declared, deployment, itemOf, momentOf, upgradeHold } from "@/lib/holds/rollout.fixture";
import { decisionFacts, holdFacts } from "./facts";
import { expiredDecisions } from "./retention";

/** How freezes, waves and approvals ahead are audited, and how long their decisions are kept. */

const SHOWN = { titles: ["shop"], clusters: ["team/prod"], fingerprint: "f1" };
const AHEAD = { id: "review-1.a", episode: 0, ahead: { about: "upgrade", uid: "prod" }, ...SHOWN };
const OWN = { ...itemOf(upgradeHold("prod")), ...SHOWN };
const MATCHED = { ahead: { item: AHEAD.id, review: "review-1" } };

const approved = (until) => decision(1, "approve", [AHEAD], { until: at(until), review: "review-1" });
const withdrawal = decision(2, "block", [AHEAD], { review: "review-1" });
const blockOfStaged = decision(1, "block", [{ ...AHEAD, id: "staged-1", ahead: { ...AHEAD.ahead, version: "v2" } }]);
const ended = (until) =>
  decision(2, "end-freeze", [], {
    ...declared(1, { until: at(until) }).spec,
    sequence: 2,
    verdict: "end-freeze",
    ends: 1,
  });

test.each([
  ["an approval ahead that waits, and its withdrawal", [approved(1), withdrawal], []],
  ["the same once it has expired", [approved(0), withdrawal], [1, 2]],
  ["the same while an open hold has matched it", [approved(0), withdrawal, upgradeHold("prod", MATCHED)], []],
  ["a block on what Fleet still has staged", [blockOfStaged, deployment("prod", { staged: "v2" })], []],
  ["the same once Fleet has staged another version", [blockOfStaged, deployment("prod", { staged: "v3" })], [1]],
  [
    "the same once that hold has ended",
    [approved(0), withdrawal, upgradeHold("prod", { ...MATCHED, phase: "Released" })],
    [1, 2],
  ],
  ["a block that voids an approval ahead", [approved(1), decision(2, "block", [OWN])], []],
  ["a block on another deployment", [approved(1), decision(2, "block", [itemOf(upgradeHold("dev"))])], [2]],
  ["a freeze that has time left, and its end", [declared(1), ended(60)], []],
  ["the same once its time is up", [declared(1, { until: at(0) }), ended(0)], [1, 2]],
  ["the promotion of an open hold", [decision(1, "promote", [OWN]), upgradeHold("prod")], []],
  ["that of an earlier episode", [decision(1, "promote", [OWN]), upgradeHold("prod", { episode: 2 })], [1]],
])("which go, once past the retention, of %s", (_, objects, expected) => {
  // The newest always stays, also when it is no approval.
  const moment = momentOf([...objects, decision(9, "promote")]);
  expect(expiredDecisions(moment, at(0)).map(({ spec }) => spec.sequence)).toEqual(expected);
});

const { fleet } = momentOf([deployment("prod")]);

test.each([
  [
    "frozen",
    declared(1),
    { about: "freeze", cause: { text: "A freeze of any release on any cluster, until Wed 6 Jan 2027, 13:00 (UTC)" } },
  ],
  ["frozen", declared(1, { releases: ["db"] }), { item: { releases: ["db"] } }],
  ["freeze-ended", ended(60), { about: "freeze" }],
  ["freeze-broken", decision(1, "break-freeze", [OWN]), { about: "upgrade", readyAt: undefined }],
  ["promoted", decision(1, "promote", [OWN]), { item: { clusters: ["team/prod"] }, readyAt: undefined }],
  ["approved-ahead", approved(1), { about: "upgrade", review: "review-1" }],
  ["approval-withdrawn", withdrawal, { review: "review-1" }],
  ["blocked", decision(1, "block", [{ ...AHEAD, id: "staged-1" }]), { about: "upgrade", review: undefined }],
])("a decision is audited as %s, with who, why and where", (kind, stored, more) => {
  expect(decisionFacts(fleet, stored, new Map([[OWN.id, upgradeHold("prod")]]))).toMatchObject([
    { kind, by: "ann", why: "Planned", workspaces: ["team"], decision: stored.metadata.name, ...more },
  ]);
});

test("what follows from an approval ahead links to its review, and the match to its decision", () => {
  const events = ["held", "matched", "released"].map((kind, minute) => ({
    kind,
    at: at(minute),
    text: kind,
    decision: 1,
  }));
  const facts = holdFacts(fleet, upgradeHold("prod", { ...MATCHED, heldAt: at(0), events }));
  expect(facts.map(({ review, decision }) => [review, decision])).toEqual([
    [undefined, undefined],
    ["review-1", "decision-000001"],
    ["review-1", undefined],
  ]);
});
