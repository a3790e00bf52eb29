import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/base/time";
import { REQUEST_REFUSED } from "@/lib/plan/causes/deployment";
import { labelOfPoint } from "@/lib/plan/retained-volumes";
import { timeOf } from "./phases";
import {
  afterwardsFor,
  canBeRestored,
  isDueToEnd,
  isDueToGo,
  isSavedAlready,
  pointNameFor,
  withPointEvent,
} from "./recovery-points";

const NOW = Date.UTC(2030, 0);
const point = (phase, daysLeft, metadata = {}) => ({
  metadata,
  status: { phase, expires: timeOf(NOW + daysLeft * DAY_MS), events: [] },
});

test.each([
  ["Making", 1, []],
  ["Making", 0, ["end"]],
  ["Ready", 1, ["restore"]],
  ["Ready", 0, ["restore", "end"]],
  ["Restoring", 1, ["restore"]],
  ["Restoring", 0, ["restore", "end"]],
  ["Restored", 1, ["restore"]],
  ["Ending", 1, ["end"]],
  ["Ending", -31, ["end"]],
  ["Ended", -30, []],
  ["Ended", -31, ["go"]],
])("a point that is %s, with %i days left, can %j", (phase, days, expected) => {
  const checks = Object.entries({ restore: canBeRestored, end: isDueToEnd, go: isDueToGo });
  expect(checks.flatMap(([name, holds]) => (holds(point(phase, days), NOW) ? name : []))).toEqual(expected);
});

test("a point that someone is deleting cannot be restored", () =>
  expect(canBeRestored(point("Ready", 1, { deletionTimestamp: "set" }))).toBe(false));

const PLAN = { cluster: "team/a", bundle: "db", release: "shop/db", action: "uninstall" };

test("each order and plan has its own name, which fits a label", () => {
  const name = pointNameFor("1", PLAN);
  const others = [pointNameFor("2", PLAN), pointNameFor("1", { ...PLAN, release: "shop/web" })];
  expect([pointNameFor("1", { ...PLAN, risk: "outage" }), others.includes(name)]).toEqual([name, false]);
  expect(labelOfPoint(name)).toMatch(/^[a-z.]+\/[a-z0-9-]{1,63}$/);
});

test("a point keeps its newest events", () => {
  let extended = point("Ready", 1);
  for (let at = 1; at <= 41; at++)
    extended = withPointEvent(extended, {}, { kind: "point-extended", text: `${at}` }, NOW);
  expect([extended.status.events[0].text, extended.status.events.at(-1).text]).toEqual(["2", "41"]);
});

test.each([
  [
    { cause: { code: "bundle-removed", remedy: "Put the folder back." } },
    "Put the folder back. Fleet then deploys shop/db",
  ],
  [{ cause: { code: "requested", remedy: REQUEST_REFUSED } }, "Create again what was deleted, so that the bundle db"],
  [{ action: "upgrade", cause: { code: "new-version" } }, "In git, revert the change to the bundle db."],
  [{ cause: { code: "guarded-uninstall" } }, "Install the release shop/db again under the same name"],
  [{ bundle: "", release: "", cause: { code: "guarded-deletion" } }, "If git or Helm made these objects"],
])("what to do after a restore (%#)", (more, text) => expect(afterwardsFor({ ...PLAN, ...more })).toContain(text));

const CLAIM = { kind: "PersistentVolumeClaim", namespace: "shop", name: "data", storage: { volume: "pv" } };
const SECRET = { kind: "Secret", namespace: "shop", name: "password" };
const ofShop = (minutesAgo) => ({ release: "shop/app", since: timeOf(NOW - minutesAgo * 60_000) });

test.each([
  ["its claim", [CLAIM], {}, undefined, true],
  ["its claim, while it is not whole", [CLAIM], { phase: "Making", events: [] }, undefined, false],
  ["its claim, after days", [CLAIM], { events: [{ at: timeOf(NOW - 6 * DAY_MS) }] }, undefined, false],
  ["a claim of that name on another volume", [{ ...CLAIM, storage: { volume: "new" } }], {}, undefined, false],
  ["the Secret of its release", [CLAIM, SECRET], {}, ofShop(5), true],
  ["the Secret of a later revision", [SECRET], {}, ofShop(0), false],
  ["another claim of its release", [{ ...CLAIM, name: "other" }, SECRET], {}, ofShop(5), false],
  ["a Secret of no release", [SECRET], {}, undefined, false],
])("whether a guard takes a point to have %s", (...[, objects, status, gates, has]) => {
  const at = timeOf(NOW - 60_000);
  const made = {
    metadata: { creationTimestamp: at },
    spec: { release: "shop/app" },
    status: { phase: "Ready", events: [{ at }], volumes: [{ claim: "shop/data", name: "pv" }], ...status },
  };
  expect(isSavedAlready(objects, [made], gates, NOW)).toBe(has);
});
