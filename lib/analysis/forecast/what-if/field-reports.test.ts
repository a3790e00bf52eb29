import { expect, test } from "vitest";
import { cluster, deployment, gitRepo, object, outcomesOf, PROD, release } from "@/lib/analysis/pending/world.fixture";
import {
  BOTH_GO,
  CLAIM,
  fileOf,
  PAGE,
  REPO,
  shop,
  sourceWith,
  stored,
  summaryOf,
  tried,
  VOLUME,
  web,
} from "./what-if.fixture";

const LOST = { "PersistentVolumeClaim data": "destroyed", "PersistentVolume pv-data": "destroyed" };
const selecting = (matchLabels) => [{ clusterSelector: { matchLabels } }];
const onlyOn = (labels) => ({ targets: selecting(labels), targetRestrictions: selecting(labels) });

test("a cluster that moves between two GitRepos with the same release is a replacement, never an upgrade", async () => {
  const helm = { releaseName: "store" };
  const source = sourceWith(
    [
      cluster("prod-1", { env: "prod", engine: "v1" }),
      shop({ helm, ...onlyOn({ engine: "v1" }) }),
      deployment("infra-shop", { objects: [CLAIM], options: { helm } }),
      stored("next-shop", { ...shop().spec, repo: "next", helm, ...onlyOn({ engine: "v2" }) }),
    ],
    { downstream: [release("shop/store", [CLAIM], { bundle: "infra-shop" }), CLAIM, VOLUME] },
  );
  const report = await tried([cluster("prod-1", { env: "prod", engine: "v2" })], source);
  expect(summaryOf(report)).toEqual(["uninstall infra-shop data-loss"]);
  expect(outcomesOf(report.plans[0])).toEqual(LOST);
  expect(report.plans[0].notes[0]).toMatch(
    /^Replace: uninstall then install\. next-shop .* without the gate .* The gate holds/,
  );
  expect(report.installs).toEqual([{ cluster: "fleet-default/prod-1", bundle: "next-shop" }]);
});

test("an edit of a ClusterGroup's selector is one cause, which names the edit", async () => {
  const group = (env) => object("ClusterGroup", "fleet-default/live", { spec: { selector: { matchLabels: { env } } } });
  const byGroup = { targets: [{ clusterGroup: "live" }], targetRestrictions: [{ clusterGroup: "live" }] };
  const report = await tried([group("production")], sourceWith([group("prod"), shop(byGroup), web(byGroup)]));
  expect(summaryOf(report)).toEqual(BOTH_GO);
  expect(new Set(report.plans.map(({ cause }) => cause.key)).size).toBe(1);
  expect(report.plans[0].cause.summary).toBe(
    "ClusterGroup fleet-default/live would change its selector (before: env=prod; after: env=production)",
  );
  expect(report.notes.join()).toMatch(/does not watch/);
});

test("wiped labels are shown before and after", async () => {
  const report = await tried([cluster("prod-1", {})]);
  expect(summaryOf(report)).toEqual(BOTH_GO);
  expect(report.headline).toBe("This change will delete infra-shop and infra-web");
  expect(report.plans[0].cause.text).toContain("its labels (before: env=prod; after: none)");
});

test.each([
  ["v0.16.1", "data-loss"],
  ["v0.13.7", "data-loss"],
  ["v0.11.5", "unknown"],
])("a label that newly matches doNotDeploy on %s is %s", async (version, risk) => {
  const targets = [{ ...selecting({ tier: "edge" })[0], doNotDeploy: true }, PROD];
  const report = await tried(
    [cluster("prod-1", { env: "prod", tier: "edge" })],
    sourceWith([shop({ targets })], { version }),
  );
  expect(summaryOf(report)).toEqual([`uninstall infra-shop ${risk}`]);
  expect(report.plans[0].cause.text).toContain("doNotDeploy");
});

test("a renamed folder loses the objects that both releases have, and is told how to pin its names", async () => {
  const report = await tried([stored("infra-store", shop().spec), web()]);
  expect(summaryOf(report)).toEqual(["uninstall infra-shop data-loss"]);
  expect(outcomesOf(report.plans[0])).toEqual(LOST);
  expect(report.plans[0].notes[0]).toMatch(
    /deleted and made again.*name: infra-shop, and helm.releaseName: infra-shop/,
  );
  expect(report.installs).toEqual([{ cluster: "fleet-default/prod-1", bundle: "infra-store" }]);
});

test("a claim that moves to another bundle's folder is lost on the way", async () => {
  const report = await tried([web({ resources: [fileOf(PAGE), fileOf(CLAIM)] }), shop({ resources: [fileOf(PAGE)] })]);
  expect(summaryOf(report)).toEqual(["upgrade infra-shop data-loss", "upgrade infra-web routine"]);
  expect(outcomesOf(report.plans[0])).toEqual(LOST);
});

test("a mistyped path prunes every bundle", async () => {
  const report = await tried([gitRepo("infra", { ...REPO, paths: ["typo"] })]);
  expect(summaryOf(report)).toEqual(BOTH_GO);
  expect(report.notes.join()).toContain("would keep 0 of its 2 bundles");
  expect(report.unknowns.join()).toContain("the new paths typo");
});

test("a pause does not protect a removed path", async () => {
  const paused = { ...REPO, paused: true };
  const source = sourceWith([gitRepo("infra", paused), shop({ paused: true }), web({ paused: true })]);
  const report = await tried([gitRepo("infra", { ...paused, paths: ["web"] })], source);
  expect(summaryOf(report)).toEqual(["uninstall infra-shop data-loss"]);
});

test("deleteNamespace empties that namespace on the management cluster, and no other", async () => {
  const source = sourceWith([
    gitRepo("infra", { ...REPO, deleteNamespace: true, targetNamespace: "app" }),
    object("Namespace", "app"),
    object("ConfigMap", "app/bystander"),
  ]);
  const { plans } = await tried({ delete: ["GitRepo/fleet-default/infra"] }, source);
  const upstream = plans.find((plan) => plan.cluster === "management");
  expect(outcomesOf(upstream)).toEqual({ "Namespace app": "deleted", "ConfigMap bystander": "deleted" });
  expect(upstream.notes.join()).toContain("Downstream namespaces of that name remain");
  expect(plans).toHaveLength(3);
});
