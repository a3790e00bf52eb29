import { expect, onTestFinished, test, vi } from "vitest";
import { sourceWith, textOf, web } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { cluster } from "@/lib/analysis/pending/world.fixture";
import { owner } from "@/lib/policy/visitor";
import { apiOf } from "@/lib/server/api/serve";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { FleetMonitor } from "@/lib/server/dashboard/fleet-monitor";
import { clientOfApi } from "./api-client";
import { serverChecker } from "./checker";
import { printReport, workspacesSeenBy } from "./limited-view";

const FAR = cluster("far-1");
/** prod-1 has lost its label, so both of its bundles are about to go. The workspace `lab` has nothing pending. */
const losing = () =>
  sourceWith([cluster("prod-1", { env: "test" }), { ...FAR, metadata: { ...FAR.metadata, namespace: "lab" } }]);

function apiFor(visitor, source = losing()) {
  const monitor = new FleetMonitor(source, undefined);
  onTestFinished(() => monitor.close());
  const authenticator = { visitorOf: async () => visitor, routes: [], hasSignIn: true };
  return clientOfApi(apiOf(new Dashboard({ source, name: "test" }, monitor), authenticator, monitor), async () => {});
}

test("a token of one workspace is told nothing of another, and that it was not", async () => {
  const [whole, own] = [apiFor(owner("a")), apiFor({ user: "b", may: (_, workspace) => workspace === "lab" })];
  const reportsOf = (api) =>
    Promise.all([api.get("/reports/pending"), api.get("/reports/holds"), api.post("/reports/drift", {})]);
  const [pending, { holds }, { report }] = await reportsOf(whole);
  expect([pending.plans.length, holds[0].waitsForDecision, report.checked]).toEqual([2, false, 2]);
  expect(JSON.stringify(await reportsOf(own))).not.toMatch(/prod-1|infra/);

  expect(await workspacesSeenBy(whole)).toBeUndefined();
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  printReport({}, "Nothing is pending.", { workspaces: await workspacesSeenBy(own) });
  expect(log.mock.calls.join()).toContain("only what the token may view: lab.");
});

test.each(["pending", "holds", "recovery"])("stale data is no answer for the report on %s", async (name) => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const source = { ...losing(), sync: () => ({ state: "stale", message: "It timed out" }) };
  await expect(apiFor(owner("a"), source).get(`/reports/${name}`)).rejects.toThrow("It timed out");
});

test("a change that was tried through a server has its diffs", async () => {
  const checker = serverChecker(apiFor(owner("a"), sourceWith()));
  const content = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: page }\ndata: { title: Welcome }\n";
  const text = textOf(web({ resources: [{ name: "page.yaml", content }] }));
  const { plans } = await checker.whatIf({ files: [{ text }], deletions: [] });
  expect(await checker.diffs(plans)).toMatchObject([{ diff: expect.stringContaining("+  title: Welcome") }]);
});
