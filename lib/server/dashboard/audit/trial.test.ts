import { expect, test } from "vitest";
import { owner } from "@/lib/policy/visitor";
import { at } from "@/lib/reporting/audit/holds.fixture";
import { observedIn, talliesOf, wouldHoldRows } from "./trial";

const trial = { since: at(100), ended: at(200) };
const ANA = owner("ana");
const log = (...rows) =>
  rows
    .map(([seconds, kind, more], index) => ({
      ...{
        sequence: index + 1,
        at: at(seconds),
        kind,
        about: "upgrade",
        risk: "routine",
        workspaces: ["a"],
        itemCount: 2,
      },
      ...more,
    }))
    .reverse();

const ROWS = log(
  [50, "passed"],
  [110, "passed"],
  [120, "passed", { risk: "outage" }],
  [130, "passed", { about: "guard" }],
  [140, "observed", { workspaces: ["a", "b"] }],
  [150, "passed", { workspaces: ["b"] }],
  [250, "passed"],
  [260, "passed"],
  [270, "passed"],
);

test("only the gate's changes during the trial count, each release on each cluster once", () => {
  expect(talliesOf(ROWS, trial, ANA)).toMatchObject({
    routine: 4,
    waived: 2,
    observed: [{ sequence: 5 }],
    lowerBounds: [],
  });
});

test("a visitor gets the figures of their own workspaces, and is told when a change reaches further", () => {
  expect(talliesOf(ROWS, trial, { may: (_, workspace) => workspace === "b" })).toMatchObject({
    ...{ routine: 2, waived: 0, observed: [] },
    lowerBounds: [expect.stringContaining("you may not see")],
  });
});

test.each([
  [1, true],
  [3, true],
  [8, false],
])("without entry %i, the figures are lower bounds: %s", (dropped, isBound) => {
  const rows = ROWS.filter(({ sequence }) => sequence !== dropped);
  expect(talliesOf(rows, trial, ANA).lowerBounds).toHaveLength(Number(isBound));
});

function entry(id, risk, found, clusters = ["a/1"]) {
  const plan = (cluster, release, more) => ({ cluster, release, risk, objects: [], unknowns: [], ...more });
  return observedIn({
    ...{ id, at: at(0), about: "upgrade", cause: `Commit ${id}` },
    items: clusters.map((cluster) => ({ releases: ["shop"], clusters: [cluster], risk })),
    plans: found
      ? clusters.flatMap((cluster) => [plan(cluster, "x/other", warning("other")), plan(cluster, "x/shop", found)])
      : [],
  });
}
const warning = (code, text = code) => ({ upgrade: { warnings: [{ code, text }] } });

test("changes are grouped by release and reason, worst first, with the words of the newest", () => {
  const observed = [
    entry("5", "outage", warning("selector", "Newer words"), ["a/1", "a/2"]),
    entry("4", "outage", warning("selector", "Older words")),
    entry("3", "outage", warning("port")),
    entry("2", "data-loss", { objects: [{ kind: "PersistentVolumeClaim", name: "data", outcome: "destroyed" }] }),
    entry("1", "unknown"),
  ];
  expect(wouldHoldRows(observed.flat())).toMatchObject([
    { risk: "data-loss", reason: "It destroys the data of PersistentVolumeClaim data." },
    { reason: "Newer words", cause: "Commit 5", changes: 3, clusterCount: 2, entries: [{ id: "5" }, { id: "4" }] },
    { reason: "port", changes: 1 },
    { risk: "unknown", reason: "Its plan is not stored, or you may not see it." },
  ]);
});
