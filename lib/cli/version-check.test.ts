import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { app, rancher, sourceOn } from "@/lib/analysis/forecast/version.fixture";
import { versionReport, versionsOf } from "@/lib/analysis/forecast/version-report";
import { gitRepo, workload } from "@/lib/analysis/pending/world.fixture";
import { entryOf, TABLES } from "@/lib/plan/hazards/known-versions";
import { owner } from "@/lib/policy/visitor";
import { apiOf } from "@/lib/server/api/serve";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { reportVersion } from "./version-check";

afterEach(() => vi.restoreAllMocks());

const repo = (paths = ["a", "b"]) => gitRepo("infra", { paths });
const apps = [app("infra-a"), app("infra-b")];
const onRancher = (version, fleet, more = {}) =>
  sourceOn(fleet, { apps, management: [rancher(version), repo()], ...more });
const source = onRancher("v2.6.6", "v0.3.9");

async function check(from, product, version, output = {}) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const status = reportVersion(await versionReport(from, { product, version }), output);
  return { status, text: log.mock.lastCall[0] };
}

function ask(query, from = source) {
  const dashboard = new Dashboard({ source: from, name: "test" });
  onTestFinished(() => dashboard.close());
  const api = apiOf(dashboard, { visitorOf: async () => owner("admin"), routes: [] });
  return api(new Request(`http://localhost/api/versions/report?${new URLSearchParams(query)}`));
}

test("every Fleet that a Rancher pins exists", () => {
  expect(TABLES.rancher.known.filter(({ fleet }) => !entryOf(TABLES.fleet, fleet))).toEqual([]);
});

test("the running versions come from the images, and the targets follow them", () => {
  const running = (name, image) => workload("Deployment", `cattle-system/${name}`, { containers: [{ image }] });
  const management = [
    running("webhook", "rancher/rancher-webhook:v0.2.6"),
    running("prime", "registry:5000/rancher/rancher:v2.6.6-rc1"),
  ];
  const { running: versions, targets } = versionsOf(sourceOn("v0.3.11", { management }));
  expect(versions).toEqual({ rancher: "v2.6.6", fleet: "v0.3.11" });
  expect([targets.rancher[0], targets.fleet[0].version]).toEqual([{ version: "v2.6.7", fleet: "v0.3.11" }, "v0.4.0"]);
});

describe("the command line", () => {
  test.each([
    ["rancher", "2.6.7"],
    ["rancher", " V2.6.7\n"],
    ["rancher", "v 2.6.7"],
    ["fleet", "v0.3.10"],
    ["fleet", "100.0.4+up0.3.10"],
  ])("reads %s %j", async (product, version) => {
    expect(await check(source, product, version)).toEqual({
      status: 1,
      text: expect.stringMatching(/^This upgrade will delete infra-a and infra-b\n/),
    });
  });

  test.each([
    ["a clean upgrade", source, "rancher", "2.6.8", [], 0],
    ["a Fleet that is past Rancher's minimum", onRancher("v2.6.6", "v0.3.11"), "rancher", "2.6.7", [], 0],
    ["an unread cluster", onRancher("v2.6.6", "v0.3.9", { unread: true }), "rancher", "2.6.8", [], 2],
    ["a Fleet newer than the table", source, "fleet", "0.17.0", ["management unknown"], 1],
    ["a later patch of a maintained line", source, "rancher", "2.14.9", ["management unknown"], 1],
    [
      "a Rancher that takes Fleet back",
      onRancher("v2.14.3", "v0.15.6"),
      "rancher",
      "2.14.4",
      ["management unknown"],
      1,
    ],
  ])("with %s", async (...[, from, product, version, plans, status]) => {
    const result = await check(from, product, version, { json: true });
    const report = JSON.parse(result.text);
    expect([report.plans.map(({ cluster, risk }) => `${cluster} ${risk}`), result.status]).toEqual([plans, status]);
    expect(report.risk).toBe(status ? "unknown" : "routine");
  });

  test.each([
    ["2.6.8", "routine", true],
    ["2.6.7", "outage", false],
  ])("says in the JSON for %s whether the page calls it partly unknown", async (version, risk, partlyUnknown) => {
    const { text } = await check(source, "rancher", version, { json: true });
    expect(JSON.parse(text)).toMatchObject({ risk, partlyUnknown });
  });

  test("a release that two hazards strike has one plan", async () => {
    const leftover = onRancher("v2.6.6", "v0.3.9", { apps: [...apps, app("infra-old")] });
    const { plans, findings } = JSON.parse((await check(leftover, "rancher", "2.6.7", { json: true })).text);
    expect([findings.length, plans.map(({ bundle }) => bundle)]).toEqual([2, ["infra-a", "infra-b", "infra-old"]]);
  });
});

describe("the API", () => {
  test.each([
    [{ rancher: "2.6.99" }, "Rancher v2.6.99 does not exist"],
    [{ fleet: "0.3.50" }, "Fleet v0.3.50 does not exist"],
    [{ fleet: "0.9.7" }, "Fleet v0.9.7 does not exist"],
    [{ fleet: "banana" }, '"banana" is not a version of Fleet'],
    [{ fleet: "2.6.7" }, "Rancher has a version v2.6.7"],
    [{ rancher: "0.3.10" }, "Fleet has a version v0.3.10"],
    [{ rancher: "2.7" }, "Give three numbers"],
    [{ rancher: " " }, "Give three numbers"],
    [{ fleet: `0.3.${"9".repeat(500)}` }, '…" is not a version'],
    [{ rancher: "2.6.7-rc1" }, "knows only releases, such as v2.6.7"],
    [{ rancher: "2.5.9" }, "older than Holdfast's table"],
    [{ rancher: "2.6.5" }, "is a downgrade"],
    [{ fleet: "0.3.9" }, "is already running"],
    [{}, "Name one version"],
    [{ fleet: "0.3.10", rancher: "2.6.7" }, "Name one version"],
    [{ fleet: "0.3.10", format: "pdf" }, '"json"|"markdown"'],
    [{ fleet: "0.3.10" }, "running version of Fleet is unknown", sourceOn("latest")],
    [{ rancher: "2.6.7" }, "Rancher v2.6.7 comes with Fleet v0.3.10", sourceOn("v0.3.9")],
  ])("refuses case %#", async (query, message, from) => {
    const response = await ask(query, from);
    expect([response.status, await response.json()]).toEqual([400, { error: expect.stringContaining(message) }]);
  });

  test("gives Markdown as a file, the same as the command line prints", async () => {
    const response = await ask({ rancher: "2.6.7", format: "markdown" });
    expect(response.headers.get("content-disposition")).toBe('attachment; filename="upgrade-to-rancher-v2.6.7.md"');
    const markdown = await response.text();
    expect(markdown).toMatch(
      /^# This upgrade will delete infra-a and infra-b\n[\s\S]*\| deleted \| Deployment \| shop\/infra-b \|/,
    );
    expect(`${(await check(source, "rancher", "2.6.7", { markdown: true })).text}\n`).toBe(markdown);
  });

  test("keeps text from a cluster as text in Markdown", async () => {
    const management = [repo(["a", "b", "<img src=x> | ![x](www.example.com)\n# `y`"])];
    const markdown = await (
      await ask({ fleet: "0.3.10", format: "markdown" }, sourceOn("v0.3.9", { apps, management }))
    ).text();
    expect(markdown).toContain("\\<img src=x\\> \\| !\\[x\\](www\\.example.com) \\# \\`y\\`");
  });
});
