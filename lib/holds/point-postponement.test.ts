import { expect, test } from "vitest";
import { deployment, release } from "@/lib/analysis/pending/world.fixture";
import { DAY_MS } from "@/lib/base/time";
import { summarize } from "@/lib/helm/release";
import { timeOf } from "./phases";
import { awaitsAgent, isLeftToGate, movedWhileAwaited, postponed } from "./point-postponement";

const day = (count) => Date.UTC(2030, 0) + count * DAY_MS;
const bound = { status: { phase: "Bound" } };
const releasedOn = (count) => ({ status: { phase: "Released", lastPhaseTransitionTime: timeOf(day(count)) } });

test.each([
  ["deleted at once", [releasedOn(0.01)], false, undefined],
  ["deleted on day 5", [releasedOn(5)], false, 12],
  ["deleted on days 2 and 5", [releasedOn(2), releasedOn(5)], false, 12],
  ["deleted on a cluster that does not say when", [{ status: { phase: "Released" } }], false, undefined],
  ["still to be deleted", [bound], true, 14],
  ["not deleted after all", [bound], false, undefined],
  ["deleted at once, whose release has a new version waiting", [releasedOn(0)], true, undefined],
  ["that was asked to end", [releasedOn(5)], true, undefined, "Ending"],
  ["deleted on day 5, on day 12", [releasedOn(5)], false, undefined, "Ready", 12],
])("on day 7, the end of a point %s", (...[, volumes, isAwaited, end, phase = "Ready", today = 7]) => {
  const point = { spec: { days: 7 }, status: { phase, volumes, events: [{ kind: "point-made", at: timeOf(day(0)) }] } };
  expect(postponed(point, volumes, isAwaited, day(today))?.status.expires).toBe(end && timeOf(day(end)));
});

test.each([
  ["that has lost its deployment", [release("shop/app", [])], [], true],
  [
    "with a new version to deploy",
    [release("shop/app", [])],
    [deployment("app", { status: { appliedDeploymentID: "old" } })],
    true,
  ],
  ["that is deployed as wanted", [release("shop/app", [])], [deployment("app")], false],
  ["that has gone", [release("shop/other", [])], [], false],
  ["that is not Fleet's", [release("shop/app", [], { bundle: "" })], [], false],
])("whether a release %s waits for the agent", (...[, records, deployments, waits]) =>
  expect(awaitsAgent("shop/app", records.map(summarize), deployments)).toBe(waits),
);

test.each([
  [[], true, 3, 10],
  [[], true, 0.01, undefined],
  [[], false, 3, undefined],
  [[bound], true, 3, undefined],
])("the end of a point with the volumes %j, awaited %j, on day %d", (...[volumes, isAwaited, today, end]) => {
  const point = { spec: { days: 7 }, status: { phase: "Ready", volumes, expires: timeOf(day(7)) } };
  expect(movedWhileAwaited(point, () => isAwaited, day(today))?.status.expires).toBe(end && timeOf(day(end)));
});

test.each([
  [bound, 7, true],
  [bound, 7.1, false],
  [releasedOn(0), 7, false],
])("whether a guard leaves a point with %j to the gate on day %d", (volume, today, leaves) =>
  expect(isLeftToGate({ status: { expires: timeOf(day(7)) } }, [volume], day(today))).toBe(leaves),
);
