import { expect, onTestFinished, test } from "vitest";
import { CLAIM, PAGE, sourceWith, VOLUME } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { cluster, holdOn, object, release } from "@/lib/analysis/pending/world.fixture";
import { UPGRADE_HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { Dashboard } from "../dashboard";
import { pendingRows, restoreRows, worstFirst } from "./rows";

const ALL = new URLSearchParams();
const RUNNING = [release("shop/infra-shop", [CLAIM]), CLAIM, VOLUME, release("web/infra-web", [PAGE]), PAGE];
const GATE = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingWebhookConfiguration",
  metadata: { name: GATE_NAME },
};

function dashboardOf(source, reviews) {
  const dashboard = new Dashboard({ source, name: "test" });
  if (reviews) dashboard.monitor.reviews = { all: () => [], problem() {}, close() {}, ...reviews };
  onTestFinished(() => dashboard.close());
  return dashboard;
}

const reviewIn = (workspace) => ({
  metadata: { name: "review-a" },
  spec: { at: new Date().toISOString(), workspaces: [workspace] },
});

test("a quiet fleet that was read whole has nothing waiting", async () =>
  expect(await dashboardOf(sourceWith()).inbox.list(ALL)).toMatchObject({ total: 0, isComplete: true }));

test.each([
  ["a cluster has no route", sourceWith([cluster("edge")]), undefined, "fleet-default/edge"],
  [
    "the watch is lost",
    { ...sourceWith(), sync: () => ({ state: "stale", message: "No etcd" }) },
    undefined,
    "No etcd",
  ],
  [
    "held upgrades cannot be listed",
    { ...sourceWith(), problemWith: (type) => (type === UPGRADE_HOLDS ? "Forbidden" : undefined) },
    undefined,
    "Forbidden",
  ],
  ["reviews cannot be listed", sourceWith(), { problem: () => "Forbidden" }, "Forbidden"],
  [
    "a review's plans have not arrived",
    sourceWith(),
    { all: () => [reviewIn("fleet-default")], contentsOf: () => ({}) },
    "still being read",
  ],
])("an empty inbox is not complete while %s", async (_, source, reviews, reason) => {
  const { total, isComplete, unread, problems } = await dashboardOf(source, reviews).inbox.list(ALL);
  expect([total, isComplete]).toEqual([0, false]);
  expect(JSON.stringify([unread, problems])).toContain(reason);
});

test("a review in another workspace leaves no trace", async () => {
  const whole = dashboardOf(sourceWith(), { all: () => [reviewIn("lab")], contentsOf: () => ({}) });
  const { inbox } = whole.within({ user: "a", may: (_, workspace) => workspace === "fleet-default" });
  expect(await inbox.list(ALL)).toMatchObject({ total: 0, isComplete: true });
  expect(inbox.changeKey()).toEqual(dashboardOf(sourceWith()).inbox.changeKey());
});

test("a hold and a half-finished uninstall are listed, and a filter leaves the total alone", async () => {
  const stuck = release("old/legacy", [], { status: "uninstalling", marks: { "bundle-id": "" } });
  const held = holdOn(object("CustomResourceDefinition", "clusters.fleet.cattle.io"));
  const { inbox } = dashboardOf(sourceWith([GATE, held], { downstream: [...RUNNING, stuck] }));
  const { rows } = await inbox.list(ALL);
  expect(rows.map(({ kind, state }) => `${kind} ${state}`).sort()).toEqual(["deletion held", "uninstall unfinished"]);
  expect(await inbox.list(new URLSearchParams({ kind: "uninstall" }))).toMatchObject({
    total: 2,
    rows: [{ subject: "legacy", clusters: ["fleet-default/prod-1"] }],
  });
});

test("an uninstall that is a pending deletion is listed once", async () => {
  const orphan = release("old/legacy", [object("ConfigMap", "old/a")], { status: "uninstalling" });
  const downstream = [...RUNNING, orphan, object("ConfigMap", "old/a")];
  const dashboard = dashboardOf(sourceWith([], { downstream }));
  await dashboard.tracker.settledItems();
  expect((await dashboard.inbox.list(ALL)).rows).toMatchObject([{ kind: "deletion", state: "not-held" }]);
});

const HALF = { given: 1, needed: 2, items: 1 };
const rowsOf = (...details) =>
  pendingRows(
    details.map((detail) => ({ id: "a", items: [], ...detail })),
    "upgrade",
  );

test.each([
  [{ state: "held" }, "upgrade held"],
  [{ state: "halted" }, "upgrade halted"],
  [{ state: "held", items: [{ guarded: true }] }, "guard held"],
  [{ state: "held", approvals: HALF }, "upgrade half-approved"],
  [{ state: "blocked", approvals: HALF }, "upgrade half-approved"],
  ...["blocked", "approved", "frozen", "queued", "failed", "passing", "harmless"].map((state) => [{ state }, ""]),
])("%j is listed as %j", (detail, listed) =>
  expect(
    rowsOf(detail)
      .map(({ kind, state }) => `${kind} ${state}`)
      .join(),
  ).toBe(listed),
);

test("the worst comes first, and a halted rollout is not taken for routine", () => {
  const details = [
    { id: "most", risk: "data-loss", state: "held", impact: { bytes: 9 } },
    { id: "less", risk: "data-loss", state: "held", impact: { bytes: 1 } },
    { id: "unheld", risk: "outage", state: "not-held" },
    { id: "halted", risk: "routine", state: "halted" },
    { id: "unknown", risk: "unknown", state: "held" },
    { id: "routine", risk: "routine", state: "held" },
  ];
  expect(worstFirst(rowsOf(...details).reverse()).map(({ subject }) => subject)).toEqual(details.map(({ id }) => id));
});

test.each([
  [["restore-started", "restore-stopped", "point-extended"], "Ready", 1],
  [["restore-stopped", "restore-started"], "Restoring", 0],
  [["restore-stopped", "point-ended"], "Ended", 0],
  [["point-made"], "Ready", 0],
])("a point with the events %j in the phase %s makes %i rows", (kinds, phase, length) => {
  const status = { phase, events: kinds.map((kind) => ({ kind, text: "" })) };
  const point = { metadata: { name: "point-a" }, spec: { title: "db" }, status };
  expect(restoreRows([{ cluster: "a/b", point }])).toHaveLength(length);
});
