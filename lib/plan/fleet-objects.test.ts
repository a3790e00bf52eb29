import { describe, expect, test } from "vitest";
import { fileOf, PAGE, tried } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import {
  bundle,
  cluster,
  gitRepo,
  object,
  orphanPlan,
  outcomesOf,
  plansIn,
  release,
} from "@/lib/analysis/pending/world.fixture";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { growth } from "./coverage";
import { readAndFollowFleetObjects } from "./fleet-objects";
import { INFRA, localBundle, ON_PROD, rootShipping } from "./fleet-objects.fixture";
import { headlineOf } from "./headline";
import { refOf } from "./object-outcomes";

const summaryOf = (plans) => plans.map(({ action, bundle, cluster, risk }) => `${action} ${bundle} ${cluster} ${risk}`);
const ROOT_GOES = "uninstall root fleet-local/local outage";
const SHOP_GOES = "uninstall shop fleet-default/prod-1 data-loss";

const GROUP = object("ClusterGroup", "fleet-default/prod", { spec: { selector: { matchLabels: { env: "prod" } } } });
const helmOpLabel = { labels: { "fleet.cattle.io/fleet-helm-name": "shop" } };

test.each([
  ["GitRepo fleet-default/infra", INFRA, undefined],
  ["HelmOp fleet-default/shop", object("HelmOp", "fleet-default/shop"), bundle("shop", { metadata: helmOpLabel })],
  ["Bundle fleet-default/shop", bundle("shop"), undefined],
  ["ClusterGroup fleet-default/prod", GROUP, bundle("shop", { targets: [{ clusterGroup: "prod" }] })],
])("uninstalling what ships the %s destroys a claim on another cluster", (name, shipped, shop) => {
  const plans = plansIn(rootShipping([shipped], { shop }));
  expect(summaryOf(plans)).toEqual([ROOT_GOES, SHOP_GOES]);
  expect(plans[1].cause).toMatchObject({
    key: plans[0].cause.key,
    text: expect.stringContaining(`root deletes ${name}`),
  });
  expect(headlineOf(plans)).toBe("This change will delete shop and root");
});

test("a ClusterGroup that no bundle needs sets nothing off", () => {
  expect(summaryOf(plansIn(rootShipping([GROUP])))).toEqual([ROOT_GOES]);
});

test("a GitRepo that a resource policy keeps sets nothing off", () => {
  const kept = { ...INFRA, metadata: { ...INFRA.metadata, annotations: { "helm.sh/resource-policy": "keep" } } };
  expect(summaryOf(plansIn(rootShipping([kept])))).toEqual(["uninstall root fleet-local/local routine"]);
});

test("a shipped Cluster takes its releases, and is named", () => {
  const more = [object("Namespace", "cluster-prod-1")];
  const plans = plansIn(rootShipping([cluster("prod-1")], { more }));
  expect(summaryOf(plans)).toEqual([ROOT_GOES, SHOP_GOES, "uninstall root management outage"]);
  expect(headlineOf(plans)).toBe("This change will delete Cluster prod-1, and with it shop and root");
});

test("a shipped GitRepo's deleteNamespace is followed on the management cluster", () => {
  const purging = gitRepo("infra", { deleteNamespace: true, targetNamespace: "tools" });
  const more = [object("Namespace", "tools"), object("ConfigMap", "tools/notes")];
  const plans = plansIn(rootShipping([purging], { more }));
  expect(outcomesOf(plans.at(-1))).toEqual({
    "Bundle shop": "deleted",
    "ConfigMap notes": "deleted",
    "Namespace tools": "deleted",
  });
});

test("GitRepos that ship GitRepos are followed to the end, and a cycle only once", () => {
  const [first, second] = ["first", "second"].map((name) => object("GitRepo", `fleet-local/${name}`));
  const [one, two] = [localBundle("one", [second], "first"), localBundle("two", [INFRA, first], "second")];
  const more = [second, ...Object.values(one), ...Object.values(two)];
  expect(summaryOf(plansIn(rootShipping([first], { more })))).toEqual([
    ROOT_GOES,
    "uninstall one fleet-local/local outage",
    "uninstall two fleet-local/local outage",
    SHOP_GOES,
  ]);
});

test("on a cluster that cannot be read, what follows is in doubt", () => {
  const [, shop] = plansIn(rootShipping([INFRA], { onProd: null }));
  expect(shop).toMatchObject({ basis: "status", unknowns: [expect.stringContaining("No route")] });
});

test("a GitRepo on another cluster belongs to another Fleet, although this one has a namesake", () => {
  const management = [cluster("prod-1"), INFRA, bundle("shop")];
  const plan = orphanPlan([release("shop/nested", [INFRA]), INFRA], { management });
  expect(plan.unknowns).toEqual([expect.stringMatching(/another Fleet .* GitRepo fleet-default\/infra is unknown/)]);
});

const ROOT = localBundle("root", []).bundle;
const EMPTIED = { ...ROOT, spec: { ...ROOT.spec, defaultNamespace: "shop", resources: [fileOf(PAGE)] } };

test.each([
  ["uninstall", { delete: ["bundle/fleet-local/root"] }],
  ["upgrade", [EMPTIED]],
])("what-if follows them from an %s", async (action, change) => {
  const { management, root } = rootShipping([INFRA]);
  const inventory = (objects) => ({ objects, gaps: [], exhaustive: true });
  const source = snapshotSource({
    management: inventory([...management, root.bundle]),
    clusters: new Map([
      ["fleet-local/local", inventory(management)],
      ["fleet-default/prod-1", inventory(ON_PROD)],
    ]),
  });
  const { risk, plans } = await tried(change, source);
  expect([risk, summaryOf(plans)]).toEqual(["data-loss", [SHOP_GOES, expect.stringContaining(`${action} root`)]]);
});

describe("an upgrade", () => {
  const dropping = (dropped, world, cluster = "fleet-local/local") => {
    const objects = [{ ...refOf(dropped), outcome: "deleted", reason: "The new version lacks it" }];
    const [uninstall] = plansIn(world);
    const plan = { ...uninstall, cluster, action: "upgrade", risk: "routine", objects, upgrade: { warnings: [] } };
    return readAndFollowFleetObjects(world.fleet, [plan], world.read);
  };

  test("that drops a GitRepo has the uninstalls of its releases", async () => {
    const plans = await dropping(INFRA, rootShipping([INFRA]));
    expect(summaryOf(plans)).toEqual(["upgrade root fleet-local/local routine", SHOP_GOES]);
    expect(headlineOf(plans)).toBe("This upgrade will delete shop");
  });

  test("that drops one on another cluster is not routine", async () => {
    const plans = await dropping(INFRA, rootShipping([INFRA]), "fleet-default/prod-1");
    expect(summaryOf(plans)).toEqual(["upgrade root fleet-default/prod-1 unknown"]);
  });

  test("that drops the GitRepo which it came from uninstalls itself, in a plan that an approval can cover", async () => {
    const own = object("GitRepo", "fleet-local/bootstrap");
    const plans = await dropping(own, rootShipping([own, INFRA], { more: [localBundle("root", []).bundle] }));
    expect(summaryOf(plans)).toEqual([ROOT_GOES, SHOP_GOES]);
    expect(growth(plans, plans, () => true)).toBeUndefined();
  });
});
