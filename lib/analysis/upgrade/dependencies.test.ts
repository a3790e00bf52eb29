import { expect, test } from "vitest";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { awaitedDependencies } from "@/lib/fleet/dependencies";
import { Fleet } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { cluster, deployment, object, release } from "../pending/world.fixture";
import { contentWith } from "./applied.fixture";
import { UpgradePlanner } from "./planner";
import { CHART, stagedOn } from "./staged.fixture";

const PROD_1 = "fleet-default/prod-1";
const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec: { group: example.com, scope: Namespaced, names: { kind: Widget, plural: widgets }, versions: [{ name: v1, served: true }] }`;

test.each([
  [[{ name: "crds" }], []],
  [[], ["unserved-api"]],
])("with dependsOn %j, a kind that another bundle brings gives the warnings %j", async (dependsOn, codes) => {
  const files = {
    ...CHART,
    "templates/widget.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: { name: a }",
  };
  const content = contentWith({ "crd.yaml": CRD });
  const crds = deployment("crds", { spec: { stagedDeploymentID: `${content.metadata.name}:1` } });
  const settings = object("ConfigMap", "shop/settings");
  const capabilities = { kubeVersion: "v1.34.0", apiVersions: ["v1", "v1/ConfigMap"] };
  const objects = [release("shop/app", [settings]), release("shop/crds", []), settings];
  const source = snapshotSource({
    management: { objects: [...stagedOn({ files, spec: { dependsOn } }), crds, content], gaps: [], exhaustive: true },
    clusters: new Map([[PROD_1, { objects, gaps: [], exhaustive: true, capabilities }]]),
  });
  const fleet = source.fleet();
  const app = fleet.find(BUNDLE_DEPLOYMENTS, "cluster-prod-1/app");
  const { plans } = await new UpgradePlanner(source).plan({
    fleet,
    deployment: app,
    read: source.cluster(PROD_1).read,
  });
  expect(plans[0].upgrade.warnings.map(({ code }) => code)).toEqual(codes);
});

const READY = { status: { ready: true } };
const behind = (it) => ({
  ...it,
  metadata: { ...it.metadata, labels: { ...it.metadata.labels, "fleet.cattle.io/commit": "old" } },
});

test.each([
  ["is ready", deployment("crds", READY), {}, []],
  ["is not ready", deployment("crds"), {}, ["crds"]],
  [
    "has a new version staged",
    deployment("crds", { ...READY, spec: { stagedDeploymentID: "s-next:1" } }),
    {},
    ["crds"],
  ],
  ["is still at the commit before", behind(deployment("crds", READY)), {}, ["crds"]],
  ["is missing", deployment("other", READY), {}, ["crds"]],
  ["need not be ready", deployment("crds"), { acceptedStates: ["NotReady"] }, []],
])("a dependency that %s", (_, other, more, awaited) => {
  const app = deployment("app", { spec: { dependsOn: [{ name: "crds", ...more }] } });
  expect(awaitedDependencies(new Fleet([cluster("prod-1"), app, other]), app, true)).toEqual(awaited);
});
