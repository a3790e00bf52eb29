import { expect, test } from "vitest";
import { tried } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { headlineOf } from "./headline";

const ref = (id) => ({ apiVersion: "apps/v1", kind: id.split(" ")[0], namespace: "shop", name: id.split(" ")[1] });
const planned = (outcome, id, because) => ({ ...ref(id), outcome, reason: "", because: because && ref(because) });
const plan = (name, risk, more) => ({
  cluster: "fleet-default/prod-1",
  bundle: name,
  release: `shop/${name}`,
  action: "uninstall",
  cause: { code: "pruned" },
  risk,
  objects: [],
  ...more,
});
const outages = (names) => [...names].map((name) => plan(name, "outage"));

test.each([
  ["will delete a and b", outages("ab")],
  ["will delete a, b and c", outages("abc")],
  ["will delete a, b and 3 more releases", outages("abcde")],
  ["will delete a", [...outages("aa"), plan("kept", "routine")]],
  ["will delete a, and may delete b", [...outages("a"), plan("b", "unknown")]],
  ["takes a and b out of Fleet and deletes nothing", [plan("a", "routine"), plan("b", "routine")]],
  ["will delete Cluster prod-1, and with it a", [plan("a", "outage", { cause: { code: "cluster-deleted" } })]],
])("This change %s", (text, plans) => {
  expect(headlineOf(plans)).toBe(`This change ${text}`);
});

test("a release that is only upgraded is not said to be deleted", () => {
  const plans = [plan("a", "data-loss"), plan("b", "outage", { action: "upgrade" })];
  expect(headlineOf(plans)).toBe("This upgrade will delete a");
});

test("what-if names a Cluster that would be deleted", async () => {
  const { headline } = await tried({ delete: ["cluster/fleet-default/prod-1"] });
  expect(headline).toBe("This change will delete Cluster prod-1, and with it infra-shop and infra-web");
});

const HARMLESS = [planned("deleted", "ConfigMap old"), planned("deleted", "CronJob renamed")];
const upgrade = (risk, objects, warnings = []) =>
  headlineOf([plan("db", risk, { action: "upgrade", objects, upgrade: { warnings } })]);

test.each([
  ["immutable-field", "will fail"],
  ["stored-version", "will fail"],
  ["unserved-api", "will fail"],
  ["dry-run-fails", "will fail"],
  ["field-conflict", "will fail"],
  ["data-version", "will leave StatefulSet db unable to use its data"],
  ["data-moved", "will cut StatefulSet db off from its data"],
  ["secret-changed", "will change a secret that StatefulSet db depends on"],
  ["rights-lost", "will take rights from StatefulSet db"],
  ["pods-fail", "will stop the pods of StatefulSet db from working"],
  ["traffic-blocked", "will block traffic of StatefulSet db"],
  ["broken-reference", "will break StatefulSet db"],
])("an upgrade with the warning %s %s, whatever else it drops", (code, text) => {
  const objects = [...HARMLESS, planned("broken", "StatefulSet db")];
  expect(upgrade("outage", objects, [{ code, object: ref("StatefulSet db") }])).toBe(`This upgrade of db ${text}`);
});

test("an upgrade that will fail says so, although what the failure leaves behind is unknown", () => {
  expect(upgrade("unknown", [], [{ code: "dry-run-fails" }])).toBe("This upgrade of db will fail");
});

test("a warning that is only a doubt is not given as certain", () => {
  const warnings = [{ code: "data-version", object: ref("StatefulSet db") }];
  const objects = [planned("unknown", "StatefulSet db")];
  expect(upgrade("unknown", objects, warnings)).toBe("This upgrade of db cannot be shown to be safe");
  expect(upgrade("outage", [...objects, planned("deleted", "Service db")], warnings)).toMatch(
    /will delete Service db$/,
  );
});

test("of what an upgrade drops, the headline names what is needed", () => {
  const objects = [
    HARMLESS[0],
    planned("deleted", "Secret login"),
    planned("broken", "Deployment app", "Secret login"),
  ];
  expect(upgrade("outage", objects)).toBe("This upgrade of db will delete Secret login");
});
