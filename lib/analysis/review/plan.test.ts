import { describe, expect, it } from "vitest";
import { InputError } from "@/lib/base/errors";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { growth, planKey } from "@/lib/plan/coverage";
import { planScope, scopeOf } from "@/lib/plan/scope";
import { fileOf, PAGE, REPO, shop, sourceWith, stored, summaryOf, web } from "../forecast/what-if/what-if.fixture";
import { cluster, crd, gitRepo, object } from "../pending/world.fixture";
import { BUNDLE_GONE, NOT_TARGETED } from "./content";
import { planReview } from "./plan";
import { INFRA, PROD_1, printed, renamed, reviewed } from "./review.fixture";

const labelled = (bundle, labels) => ({ ...bundle, metadata: { ...bundle.metadata, labels } });
const page = (data) => [{ name: "page.yaml", content: JSON.stringify({ ...PAGE, metadata: { name: "page" }, data }) }];

describe("a review", () => {
  it("has no plan for a checkout that changes nothing", async () => {
    const { report, changes } = await reviewed();
    expect(report).toMatchObject({ headline: "Merging this alters no deployment", risk: "routine", plans: [] });
    expect(changes).toEqual([]);
  });

  it("shows a removed folder as the uninstall that the gate will plan", async () => {
    const source = sourceWith();
    const { report, changes } = await reviewed([web()], source);
    expect(report).toMatchObject({ headline: "Merging this deletes infra-shop on 1 cluster", risk: "data-loss" });
    expect(report.plans[0].cause.text).toBe(
      "The pull request takes the bundle infra-shop out of GitRepo infra, so Fleet uninstalls it",
    );
    const fleet = source.fleet();
    const deployment = fleet.all(BUNDLE_DEPLOYMENTS).find(({ metadata }) => metadata.name === "infra-shop");
    const bundle = "fleet-default/infra-shop";
    const { uid } = deployment.metadata;
    expect(changes).toMatchObject([
      { about: "deletion", cluster: PROD_1, bundle, gitRepo: INFRA, uid, contents: { [bundle]: BUNDLE_GONE } },
    ]);
    const reading = await source.cluster(PROD_1).read();
    const gates = planScope(fleet, scopeOf(fleet, deployment, report.plans[0].cause), () => reading).plans;
    expect(changes[0].plans.map(planKey)).toEqual(gates.map(planKey));
    expect(growth(changes[0].plans, gates, () => true)).toBeUndefined();
  });

  it("prunes everything when no bundle is left", async () => {
    const { report } = await reviewed([]);
    expect(report.headline).toBe("Merging this deletes infra-shop and infra-web on 1 cluster");
  });

  it("gives the names to pin for a renamed folder, and binds its deletion to the new bundle", async () => {
    const { report, changes } = await reviewed([renamed(shop(), "infra-store"), web()]);
    const { cause } = report.plans[0];
    expect(cause.text).toContain("and adds infra-store");
    expect(cause.remedy).toContain('"name: infra-shop" and "helm.releaseName: infra-shop"');
    const [deletion, install] = changes;
    expect(install).toMatchObject({ about: "upgrade", bundle: "fleet-default/infra-store", uid: undefined });
    expect(deletion.contents).toEqual({ "fleet-default/infra-shop": BUNDLE_GONE, ...install.contents });
  });

  it("shows a bundle that stops targeting a cluster", async () => {
    const elsewhere = [{ name: "other", clusterSelector: { matchLabels: { env: "none" } } }];
    const { report, changes } = await reviewed([shop({ targets: elsewhere, targetRestrictions: elsewhere }), web()]);
    expect(report.plans[0].cause.text).toContain("stops the bundle infra-shop from targeting this cluster");
    expect(changes[0].contents).toEqual({ "fleet-default/infra-shop": NOT_TARGETED });
  });

  it("gives a routine upgrade with its diff", async () => {
    const { report } = await reviewed([shop(), web({ resources: page({ title: "Hello", password: "hunter2-x" }) })]);
    expect(report.headline).toBe("Merging this upgrades infra-web on 1 cluster and deletes nothing");
    expect(report.diffs).toMatchObject([{ keys: [report.plans[0].upgrade.key] }]);
    expect(report.diffs[0].diff).toContain("+  password: [masked]\n+  title: Hello");
  });

  it("names the harm of an upgrade, and one that cannot be rendered", async () => {
    const headlineWith = async (resources) => (await reviewed([shop({ resources }), web()])).report.headline;
    expect(await headlineWith([fileOf(object("ConfigMap", "shop/other"))])).toBe(
      "Merging this upgrades infra-shop on 1 cluster, which will delete PersistentVolumeClaim data",
    );
    expect(await headlineWith([{ name: "a.yaml", content: "a: [" }])).toBe(
      "Merging this upgrades infra-shop on 1 cluster, which cannot be shown to be safe",
    );
  });

  it("doubts a bundle that moves between two GitRepos", async () => {
    const gitRepos = [
      { id: INFRA, bundles: printed([web()]) },
      { id: "fleet-default/apps", bundles: printed([labelled(shop(), {})]) },
    ];
    const { report } = await planReview(sourceWith([gitRepo("apps", REPO)]), { gitRepos });
    expect(summaryOf(report)).toEqual(["uninstall infra-shop unknown"]);
    expect(report.headline).toBe("Merging this may delete infra-shop on 1 cluster");
  });

  it("keeps the plan of a takeover that cannot be rendered", async () => {
    const successor = shop({ helm: { releaseName: "infra-shop" }, resources: [{ name: "a.yaml", content: "a: [" }] });
    const { report } = await reviewed([renamed(successor, "infra-store"), web()]);
    expect(summaryOf(report)).toEqual(["uninstall infra-shop data-loss", "upgrade infra-store unknown"]);
  });

  it.each([
    ["a changed bundle", "infra-shop", []],
    ["a new bundle", "infra-crds", []],
    ["no bundle", undefined, ["unserved-api"]],
  ])("plans a new kind after %s that it depends on", async (_, name, codes) => {
    const file = (it) => ({ name: `${it.kind}.yaml`, content: JSON.stringify(it) });
    const definition = crd("widgets", "example.com", "Widget");
    definition.spec.versions = [{ name: "v1", served: true }];
    const crds = [file(definition)];
    const widget = file({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" } });
    const bundles = [
      name === "infra-crds"
        ? [shop(), stored(name, { resources: crds })]
        : shop({ resources: [...shop().spec.resources, ...crds] }),
      web({ resources: [fileOf(PAGE), widget], dependsOn: name && [{ name }] }),
    ];
    const capabilities = { kubeVersion: "v1.34.0", apiVersions: ["v1", "v1/ConfigMap"] };
    const { report } = await reviewed(bundles.flat(), sourceWith([], { capabilities }));
    const { upgrade } = report.plans.find(({ bundle }) => bundle === "infra-web");
    expect(upgrade.warnings.map(({ code }) => code)).toEqual(codes);
  });

  const theirs = labelled(stored("apps-db"), { "fleet.cattle.io/repo-name": "apps" });
  it.each([
    ["another kind", cluster("prod-1"), "is not a Bundle"],
    ["another workspace", { ...shop(), metadata: { name: "x", namespace: "fleet-local" } }, "another workspace"],
    ["another GitRepo's label", labelled(shop(), theirs.metadata.labels), "another GitRepo"],
    ["another GitRepo's Bundle", renamed(shop(), "apps-db"), "would write over Bundle fleet-default/apps-db"],
    ["two folders with one name", renamed(shop(), "infra-web"), "Two folders"],
    ["no files", shop({ resources: [] }), "has no files"],
    ["a download", shop({ helmOpOptions: { helmOpSecretName: "login" } }), "spec.helmOpOptions"],
    ["files in a registry", shop({ contentsId: "s-1" }), "spec.contentsId"],
    ["stored values", shop({ valuesHash: "abc" }), "spec.valuesHash"],
  ])("refuses %s", async (_, bundle, message) => {
    const error = await reviewed([bundle, web()], sourceWith([theirs])).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });

  it("refuses a GitRepo that does not exist", async () => {
    const request = { gitRepos: [{ id: "fleet-default/infar", bundles: "" }] };
    await expect(planReview(sourceWith(), request)).rejects.toThrow("There is fleet-default/infra");
  });
});
