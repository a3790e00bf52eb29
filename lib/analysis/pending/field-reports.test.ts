import { expect, test } from "vitest";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { defaultReleaseName } from "@/lib/fleet/release-name";
import { headlineOf } from "@/lib/plan/headline";
import { impactOf } from "@/lib/plan/impact";
import { clusterRows } from "@/lib/server/dashboard/inventory-rows";
import {
  bundle,
  cluster,
  controller,
  crd,
  deployment,
  gitRepo,
  longhorn,
  object,
  orphanPlan,
  outcomesOf,
  PROD,
  pendingIn,
  plansIn,
  release,
  storage,
  workload,
} from "./world.fixture";

// Each test is a public report of an uninstall that nobody wanted. Numbers are issues of rancher/fleet unless another project is named.

const [claim, volume] = storage("shop/data");
const app = workload("Deployment", "shop/app");
const shopWith = (options, name = "shop") => [release(`shop/${name}`, [app, claim], options), app, claim, volume];
const shop = shopWith();
const shopDeployment = (more) => deployment("shop", { objects: [app, claim], ...more });
const LOSES_CLAIM = {
  "Deployment app": "deleted",
  "PersistentVolumeClaim data": "destroyed",
  "PersistentVolume pv-data": "destroyed",
};
const onShop = (management, more = {}) => plansIn({ management, clusters: { "prod-1": shop }, ...more });

test("rancher/rancher#38672: an upgrade prunes sibling bundles at an unchanged commit", () => {
  const held = deployment("longhorn", { options: { defaultNamespace: "longhorn-system" } });
  const rest = [cluster("prod-1"), gitRepo("infra"), bundle("monitoring"), held];
  const plans = plansIn({
    before: [controller("v0.3.9"), ...rest],
    management: [controller("v0.3.10"), ...rest],
    clusters: { "prod-1": longhorn() },
    held: [held],
  });
  expect(headlineOf(plans)).toBe("This upgrade will delete longhorn");
  expect(plans[0].cause.text).toBe(
    "Bundle longhorn was probably pruned by the git job, with no new commit, after Fleet went from v0.3.9 to v0.3.10",
  );
  expect(outcomesOf(plans[0])).toMatchObject({
    "PersistentVolumeClaim data-postgres-0": "destroyed",
    "StatefulSet postgres": "broken",
  });
  expect(impactOf(plans)).toMatchObject({ volumes: 1, bytes: 50 * 2 ** 30, workloads: 2 });
});

test.each([
  ["pending-install", "v0.14.3", ["pending-install"]],
  ["pending-install", "v0.13.9", ["pending-install"]],
  ["pending-install", "v0.14.4", []],
  ["pending-install", "v0.13.1", []],
  ["uninstalling", "v0.16.1", ["stuck-uninstalling"]],
  ["uninstalling", "v0.3.9", ["stuck-uninstalling"]],
])(
  "#4572: the next deploy of a release in %s, on %s, uninstalls first despite keepResources: %j",
  (status, version, codes) => {
    const plans = plansIn({
      management: [controller(version), cluster("prod-1"), bundle("shop"), shopDeployment()],
      clusters: { "prod-1": shopWith({ status, marks: { "keep-resources": "true" } }) },
    });
    expect(plans.map(({ cause, risk }) => [cause.code, risk])).toEqual(codes.map((code) => [code, "data-loss"]));
  },
);

test("#5406, rancher/backup-restore-operator#74: an agent can uninstall with no DELETE, so unprotected releases are counted", () => {
  const kept = release("web/web", [], { marks: { "keep-resources": "true" } });
  const inventory = (objects) => ({ objects, gaps: [], exhaustive: true });
  const source = snapshotSource({
    management: inventory([cluster("prod-1"), cluster("edge-1")]),
    clusters: new Map([["fleet-default/prod-1", inventory([...shop, kept])]]),
  });
  expect(clusterRows(source, []).map(({ name, unprotectedReleases }) => [name, unprotectedReleases])).toEqual([
    ["edge-1", undefined],
    ["prod-1", 1],
  ]);

  const halfRestored = plansIn({ management: [cluster("prod-1")], clusters: { "prod-1": [...shop, kept] } });
  expect(halfRestored.map(({ release, cause }) => [release, cause.code])).toEqual([["shop/shop", "deployment-gone"]]);
});

test("#4144: a deployment is deleted though its bundle still targets the cluster", () => {
  const held = shopDeployment();
  const [plan] = onShop([cluster("prod-1"), bundle("shop"), held], { held: [held] });
  expect(plan.cause.text).toContain("still targeted: no cause found");
  expect(outcomesOf(plan)).toEqual(LOSES_CLAIM);
});

test.each([
  ["v0.14.3", 1],
  ["v0.15.6", 0],
  ["v0.16.0", 1],
  ["v0.16.1", 0],
])("#5261: on %s, a shortened release name sets off %i loop", (version, count) => {
  const name = "a-bundle-with-a-name-that-is-longer-than-fifty-three-characters";
  const plans = plansIn({
    management: [controller(version), cluster("prod-1"), bundle(name), deployment(name)],
    clusters: { "prod-1": shopWith({ bundle: name }, defaultReleaseName(name)) },
  });
  expect(plans.map(({ cause }) => cause.remedy)).toEqual(
    Array(count).fill(expect.stringContaining(`Set helm.releaseName to ${defaultReleaseName(name)}`)),
  );
});

test("#935: a cluster moves between two GitRepos with the same chart, which is a replace", () => {
  const engine = (version) => [{ clusterSelector: { matchLabels: { engine: version } } }];
  const sameChart = { spec: { deploymentID: "s-same:1" } };
  const [plan, ...others] = onShop([
    cluster("prod-1", { engine: "v2" }),
    bundle("shop", { targets: engine("v1") }),
    bundle("next", { repo: "other", targets: engine("v2") }),
    shopDeployment(sameChart),
    deployment("next", { repo: "other", ...sameChart }),
  ]);
  expect(others).toEqual([]);
  expect(plan.action).toBe("uninstall");
  expect(plan.notes).toEqual([expect.stringContaining("This is a replace, not an upgrade")]);
  expect(outcomesOf(plan)).toEqual(LOSES_CLAIM);
});

test("#2126: a ClusterGroup's selector is edited, which is one cause on every cluster", () => {
  const group = (env) => object("ClusterGroup", "fleet-default/live", { spec: { selector: { matchLabels: { env } } } });
  const rest = [
    cluster("prod-1"),
    cluster("prod-2"),
    bundle("shop", { targets: [{ clusterGroup: "live" }] }),
    shopDeployment(),
    shopDeployment({ on: "prod-2" }),
  ];
  const [first, second] = onShop([group("production"), ...rest], { before: [group("prod"), ...rest] });
  expect(first.cause.text).toBe("ClusterGroup live changed its selector from env=prod to env=production");
  expect([second.cluster, second.cause.key]).toEqual(["fleet-default/prod-2", first.cause.key]);
});

test("#669: a cluster's labels are wiped, and the cause shows them before and after", () => {
  const rest = [bundle("shop"), shopDeployment()];
  const [{ cause }] = onShop([cluster("prod-1", {}), ...rest], {
    before: [cluster("prod-1", { env: "prod", zone: "a" }), ...rest],
  });
  expect(cause.text).toBe("Cluster prod-1 lost the label env=prod (before: env=prod, zone=a; now: none)");
  expect(cause.remedy).toContain("edit the cluster in Rancher");
});

test("rancher/rancher#40176: a label disappears and returns", () => {
  const rest = [bundle("shop"), shopDeployment()];
  expect(onShop([cluster("prod-1", {}), ...rest])).toHaveLength(1);
  expect(onShop([cluster("prod-1"), ...rest], { before: [cluster("prod-1", {}), ...rest] })).toEqual([]);
});

test.each([
  ["v0.16.1", /doNotDeploy target of bundle shop$/],
  ["v0.11.4", /leaves it in place, and v0.12.1 or newer removes it$/],
])("#3580: on %s a cluster comes to match doNotDeploy", (version, text) => {
  const targets = [{ clusterSelector: { matchLabels: { frozen: "yes" } }, doNotDeploy: true }, PROD];
  const [plan] = onShop([
    controller(version),
    cluster("prod-1", { env: "prod", frozen: "yes" }),
    bundle("shop", { targets, targetRestrictions: [PROD] }),
    shopDeployment(),
  ]);
  expect(plan.cause.text).toMatch(text);
  expect(outcomesOf(plan)).toEqual(LOSES_CLAIM);
});

test("#502: a directory is renamed, and the two bundles are paired", () => {
  const moved = deployment("store", { spec: { deploymentID: "s-shop:2" }, status: { release: "" } });
  const [plan] = onShop([
    cluster("prod-1"),
    gitRepo("infra", {}, "b".repeat(40)),
    bundle("store"),
    moved,
    shopDeployment(),
  ]);
  expect(plan.cause.text).toBe("Bundle shop was pruned by the git job, at the new commit bbbbbbb");
  expect(plan.notes).toEqual([expect.stringContaining('pin "name: shop" and "helm.releaseName: shop"')]);
});

test("#4157: the old bundle's uninstall deletes objects that the new one has taken over", () => {
  const annotations = { "meta.helm.sh/release-name": "store", "meta.helm.sh/release-namespace": "shop" };
  const plan = orphanPlan([shop[0], app, ...storage("shop/data", { metadata: { annotations } })]);
  expect(outcomesOf(plan)).toEqual(LOSES_CLAIM);
  expect(plan.notes).toEqual([expect.stringContaining("taken over: PersistentVolumeClaim shop/data")]);
});

test("#4157: a bundle whose moved object is missing uninstalls itself to install it again", () => {
  const overwriting = shopDeployment({
    options: { overwrites: [{ kind: "Deployment", name: "app" }] },
    status: { modifiedStatus: [{ kind: "Deployment", name: "app", missing: true }] },
  });
  expect(onShop([cluster("prod-1"), bundle("shop"), overwriting])).toMatchObject([
    { cause: { code: "overwrites" }, risk: "data-loss" },
  ]);
});

test.each([[{ helm: { releaseName: "store" } }], [{ defaultNamespace: "store" }], [{ namespace: "store" }]])(
  "#2169: the options change to %j, which is a delayed uninstall",
  (options) => {
    const management = [
      cluster("prod-1"),
      bundle("shop"),
      shopDeployment({ options, status: { release: "shop/shop:1" } }),
    ];
    expect(onShop(management)).toMatchObject([
      { release: "shop/shop", cause: { code: "release-renamed" }, risk: "data-loss" },
    ]);
    expect(plansIn({ management })).toMatchObject([
      { release: "shop/shop", cause: { code: "release-renamed" }, basis: "status" },
    ]);
  },
);

test("rancher/rancher#39776: a mistyped path prunes every bundle", () => {
  const rest = [cluster("prod-1"), shopDeployment(), deployment("web")];
  const plans = onShop([gitRepo("infra", { paths: ["typo"] }), ...rest], {
    before: [gitRepo("infra", { paths: ["apps"] }), ...rest],
  });
  expect(plans.map(({ cause }) => cause.summary)).toEqual(
    Array(2).fill(
      "Bundles of GitRepo infra were pruned by the git job, after the GitRepo's paths changed. The source produced 0 bundles, and had 2",
    ),
  );
});

test("#639: a pause is no protection", () => {
  const [plan] = onShop([
    cluster("prod-1", { env: "prod" }, { paused: true }),
    gitRepo("infra"),
    shopDeployment({ spec: { paused: true } }),
  ]);
  expect(outcomesOf(plan)).toEqual(LOSES_CLAIM);
  expect(plan.notes).toEqual(["Fleet's pause does not stop a deletion."]);
});

test("#1539: keepResources is set upstream, and the release does not have it", () => {
  const [plan] = onShop([cluster("prod-1", {}), bundle("shop"), shopDeployment({ options: { keepResources: true } })]);
  expect(outcomesOf(plan)).toEqual(LOSES_CLAIM);
  expect(plan.notes).toEqual([expect.stringContaining("requested, not yet in effect")]);
});

test("#1978: a templated CRD takes its objects in every namespace, unless the manifest keeps it", () => {
  const instances = [object("Certificate", "shop/web"), object("Certificate", "blog/www")];
  const planWith = (metadata) => {
    const definition = crd("certificates", "cert-manager.io", "Certificate", metadata);
    return orphanPlan([release("certs/certs", [definition]), definition, ...instances]);
  };
  expect(outcomesOf(planWith({}))).toEqual({
    "CustomResourceDefinition certificates.cert-manager.io": "deleted",
    "Certificate web": "destroyed",
    "Certificate www": "destroyed",
  });
  expect(planWith({ annotations: { "helm.sh/resource-policy": "keep" } })).toMatchObject({
    risk: "routine",
    objects: [{ outcome: "kept" }],
  });
});

test("#5800: deleteNamespace empties that namespace on the management cluster only", () => {
  const repo = gitRepo("infra", { deleteNamespace: true, targetNamespace: "shop" });
  const management = [
    controller("v0.16.1"),
    repo,
    cluster("prod-1"),
    bundle("shop"),
    shopDeployment(),
    object("Namespace", "shop"),
  ];
  const [{ plans }] = pendingIn({
    management,
    held: [repo],
    clusters: {
      "prod-1": [...shop, object("Namespace", "shop")],
      management: [...management, object("Secret", "shop/upstream")],
    },
  });
  expect(plans.map(outcomesOf)).toEqual([
    LOSES_CLAIM,
    { "GitRepo infra": "deleted", "Bundle shop": "deleted", "Namespace shop": "deleted", "Secret upstream": "deleted" },
  ]);
  expect(plans[1].notes).toEqual([expect.stringContaining("Downstream namespaces of that name remain")]);
});

test("helm/helm#8132: a keep annotation on the live claim alone does not survive an uninstall", () => {
  const plan = orphanPlan([
    shop[0],
    app,
    ...storage("shop/data", { metadata: { annotations: { "helm.sh/resource-policy": "keep" } } }),
  ]);
  expect(outcomesOf(plan)).toEqual(LOSES_CLAIM);
  expect(plan.objects.find(({ name }) => name === "data").reason).toContain("ignores a keep annotation");
});
