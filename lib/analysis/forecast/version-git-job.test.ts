import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { defaultBundleName } from "@/lib/fleet/release-name";
import { versionMarkdown } from "@/lib/server/dashboard/versions-markdown";
import { bundle, deployment, gitRepo, longhorn, outcomesOf } from "../pending/world.fixture";
import { app, fleetYaml, KEPT, rancher, reportOn, sourceOn, threatsIn } from "./version.fixture";
import { versionReport } from "./version-report";

const withPaths = (paths, apps, status = {}) => {
  const repo = gitRepo("infra", { paths, paused: true });
  return { management: [{ ...repo, status: { ...repo.status, ...status } }], apps };
};
const above = (name, ...folders) =>
  app(name, { files: [fleetYaml(), ...folders.map((folder) => fleetYaml({}, `${folder}/fleet.yaml`))] });
const pinned = (name) => app(name, { files: [fleetYaml({ name })] });
const blind = (name, more = {}) => app(name, { files: null, ...more });

describe("rancher/rancher#38672", () => {
  const source = sourceOn("v0.3.9", {
    apps: [app("infra-monitoring")],
    objects: longhorn({ bundle: "infra-longhorn" }),
    management: [
      rancher("v2.6.6"),
      gitRepo("infra", { paths: ["longhorn", "monitoring"] }),
      bundle("infra-longhorn"),
      deployment("infra-longhorn", {
        options: { defaultNamespace: "longhorn-system", helm: { releaseName: "longhorn" } },
      }),
    ],
  });

  test("Rancher 2.6.7 will delete longhorn", async () => {
    const { headline, risk, impact, findings } = await versionReport(source, { product: "rancher", version: "2.6.7" });
    expect([headline, risk, impact.volumes]).toEqual([
      "This upgrade will delete longhorn and infra-monitoring",
      "data-loss",
      1,
    ]);
    const [plan] = findings[0].plans;
    expect(plan.cause.upgrade).toEqual({ from: "v0.3.9", to: "v0.3.10" });
    expect(outcomesOf(plan)).toMatchObject({
      "PersistentVolumeClaim data-postgres-0": "destroyed",
      "StatefulSet postgres": "broken",
    });
  });

  test("Rancher 2.6.8 jumps over it, and what only git could tell is no risk", async () => {
    const { risk, findings, unknowns, cleared } = await versionReport(source, { product: "rancher", version: "2.6.8" });
    expect([risk, findings]).toEqual(["routine", []]);
    expect(unknowns).toEqual([expect.stringContaining("check GitRepo infra")]);
    expect(cleared.map(({ id }) => id)).toEqual(["release-name-changed"]);
  });

  test("the export of that report says what its page says", async () => {
    const text = versionMarkdown(await versionReport(source, { product: "rancher", version: "2.6.8" }));
    expect(text).toContain("deletes anything in what could be read");
    expect(text).toContain("Risk: Partly unknown");
    expect(text).not.toContain("routine");
  });

  test("bundles that go for the same reason share one sentence", async () => {
    const { findings } = await versionReport(source, { product: "rancher", version: "2.6.7" });
    expect(findings[0].text).toMatch(
      /^[^(]*\(longhorn, monitoring\), which deletes bundle infra-longhorn of GitRepo infra. The same goes for infra-monitoring.$/,
    );
  });
});

test.each([
  ["two paths", ["a", "b"], [app("infra-a"), app("infra-b")], ["will infra-a", "will infra-b"]],
  [
    "a path whose name starts like another",
    ["a", "a-crd"],
    [blind("infra-a"), blind("infra-a-crd")],
    ["will infra-a", "will infra-a-crd"],
  ],
  ["one path with subfolders", ["a"], [above("infra-a", "x", "y"), app("infra-a-x"), app("infra-a-y")], []],
  ["the same, with the files unknown", ["a"], [blind("infra-a"), blind("infra-a-x"), blind("own")], []],
  ["no paths", [], [above("infra", "x"), app("infra-x")], []],
  ["one path spelt twice", ["a", "./a/"], [app("infra-a")], []],
  ["a second path that does not exist", ["a", "typo"], [app("infra-a")], []],
  [
    "nested paths",
    ["a", "a/x"],
    [above("infra-a", "x", "y"), app("infra-a-x"), app("infra-a-y")],
    ["will infra-a", "will infra-a-y"],
  ],
  ["a glob with two folders", ["a/*"], [app("infra-a-x"), app("infra-a-x-y")], ["will infra-a-x", "will infra-a-x-y"]],
  ["a glob with one folder", ["a/*"], [above("infra-a-x", "y"), app("infra-a-x-y")], []],
  [
    "a glob that may have two",
    ["a/*"],
    [blind("infra-a-x"), blind("infra-a-x-y")],
    ["may infra-a-x", "may infra-a-x-y"],
  ],
  ["two pinned names", ["a", "b"], [pinned("one"), pinned("two")], ["will one", "will two"]],
  [
    "a mark that this agent ignores",
    ["a", "b"],
    [app("infra-a", { record: KEPT }), app("infra-b")],
    ["will infra-a", "will infra-b"],
  ],
])("v0.3.10 with %s", async (_, paths, apps, threats) => {
  const found = threatsIn(await reportOn("v0.3.9", "0.3.10", withPaths(paths, apps)));
  expect(found.map((threat) => threat.replace(" pruned-per-path", ""))).toEqual(threats);
});

const OLD = { commit: "b".repeat(40) };
test.each([
  ["a removed path", "v0.3.9", [app("infra-a"), app("infra-old")], {}, ["will leftovers-pruned infra-old"]],
  ["a removed subfolder", "v0.3.9", [app("infra-a"), app("infra-a-x", OLD)], {}, ["will leftovers-pruned infra-a-x"]],
  [
    "a name that no path explains",
    "v0.3.9",
    [blind("infra-a"), blind("infra-old")],
    {},
    ["may leftovers-pruned infra-old"],
  ],
  ["an old commit", "v0.3.9", [blind("infra-a"), blind("infra-a-x", OLD)], {}, ["may leftovers-pruned infra-a-x"]],
  [
    "an old commit after a finished job",
    "v0.3.9",
    [blind("infra-a"), blind("infra-a-x", OLD)],
    { gitJobStatus: "Current" },
    ["will leftovers-pruned infra-a-x"],
  ],
  ["a version that prunes already", "v0.3.10", [app("infra-a"), app("infra-old")], {}, []],
])("v0.3.11 with %s", async (...[, from, apps, status, threats]) => {
  expect(threatsIn(await reportOn(from, "0.3.11", withPaths(["a"], apps, status)))).toEqual(threats);
});

const OF_53 = "b".repeat(47);
const AT_A_DASH = `${"b".repeat(40)}-and-then-some`;
const zipped = {
  name: "fleet.yaml",
  encoding: "base64+gz",
  content: gzipSync("name: infra-my-app").toString("base64"),
};
const JSON_ONLY = [{ name: "app.json" }, fleetYaml({}, "x/fleet.yaml"), { name: "x/app.yaml" }];

test.each([
  ["v0.3.7", "0.3.11", "a", { files: [fleetYaml({ name: "own" })] }, "will renamed-by-fleet-yaml"],
  ["v0.3.7", "0.3.9", "a", { files: [fleetYaml({ name: "own" })] }, undefined],
  ["v0.3.7", "0.3.11", "b".repeat(57), { releaseName: "b" }, "may renamed-by-fleet-yaml"],
  ["v0.3.7", "0.3.11", "a", {}, undefined],
  ["v0.3.11", "0.4.0", "My_App", {}, "will renamed-for-helm"],
  ["v0.3.9", "0.16.1", "v1.5", {}, "will renamed-for-helm"],
  ["v0.3.11", "0.4.0", "My_App", { releaseName: "app" }, "may renamed-for-helm"],
  ["v0.3.11", "0.4.0", "My_App", { files: null }, "may renamed-for-helm"],
  ["v0.3.11", "0.4.0", "My_App", { files: [zipped] }, undefined],
  ["v0.3.11", "0.4.0", "my-app", {}, undefined],
  ["v0.4.0", "0.6.0", "My_App", {}, undefined],
  ["v0.3.11", "0.5.2", OF_53, { releaseName: "b" }, "may renamed-for-helm"],
  ["v0.3.11", "0.5.3", OF_53, { releaseName: "b" }, undefined],
  ["v0.5.2", "0.5.3", OF_53, {}, "will renamed-at-53"],
  ["v0.5.2", "0.5.3", `${OF_53}b`, {}, undefined],
  ["v0.5.2", "0.7.1", AT_A_DASH, { releaseName: "b" }, "may renamed-at-a-dash"],
  ["v0.7.0", "0.7.1", AT_A_DASH, {}, "may renamed-at-a-dash"],
  ["v0.7.0", "0.7.1", AT_A_DASH, { record: KEPT }, undefined],
  ["v0.7.0", "0.7.1", `b${AT_A_DASH}`, {}, undefined],
  ["v0.6.0", "0.7.0", "a", { files: JSON_ONLY }, "will root-bundle-dropped"],
  ["v0.6.0", "0.7.0", ".", { files: JSON_ONLY }, "may root-bundle-dropped"],
  ["v0.6.0", "0.7.0", "a", { files: [...JSON_ONLY, { name: "y/app.yml" }] }, undefined],
  ["v0.6.0", "0.7.0", "a", { files: null }, undefined],
])("%s to %s, with the path %s and %j: %s", async (...[from, to, path, options, threat]) => {
  const name = defaultBundleName("infra", path, from);
  const report = await reportOn(from, to, withPaths([path], [app(name, options)]));
  expect(threatsIn(report)).toEqual(threat ? [`${threat} ${name}`] : []);
});

test("under a glob, a rename is certain where the path shows it, and otherwise only git can tell", async () => {
  const shown = await reportOn("v0.3.11", "0.6.0", withPaths(["Apps/*"], [app("infra-apps-x")]));
  expect(threatsIn(shown)).toEqual(["will renamed-for-helm infra-apps-x"]);
  const hidden = await reportOn("v0.3.11", "0.6.0", withPaths(["apps/*"], [app("infra-apps-x")]));
  expect([hidden.risk, hidden.unknowns]).toEqual(["routine", [expect.stringContaining("has a capital")]]);
});

test("a plan that is not certain claims no deletion", async () => {
  const report = await reportOn("v0.3.11", "0.4.0", withPaths(["A"], [app("infra-a", { releaseName: "shop" })]));
  expect([report.headline, report.risk]).toEqual(["This upgrade may delete shop", "unknown"]);
  expect(outcomesOf(report.findings[0].plans[0])).toEqual({ "Deployment shop": "unknown" });
});

test("on an unread cluster, what the agent last reported counts as deleted", async () => {
  const report = await reportOn("v0.3.9", "0.3.10", {
    ...withPaths(["a", "b"], [app("infra-a"), app("infra-b")]),
    unread: true,
  });
  const [plan] = report.findings[0].plans;
  expect([plan.basis, outcomesOf(plan)]).toEqual(["status", { "Deployment infra-a": "deleted" }]);
});
