import { describe, expect, test, vi } from "vitest";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { controller, deployment, object, outcomesOf, release, storage, workload } from "../pending/world.fixture";
import { readInstalledRelease } from "./installed-release";
import { UpgradePlanner } from "./planner";
import { base64, CHART, sourceOf, stagedOn } from "./staged.fixture";

const settings = object("ConfigMap", "shop/settings", { data: { motto: "none" } });
const [claim, volume] = storage("shop/data");
const manifest = [
  { ...settings, metadata: { name: "settings", labels: { "objectset.rio.cattle.io/hash": "abc" } } },
  { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" } },
];
const installed = (record) => [
  release("shop/app", manifest, { config: { persistence: true }, ...record }),
  settings,
  claim,
  volume,
];
const PROD_1 = "fleet-default/prod-1";
const ON = { persistence: true };
const OFF = { persistence: false };

async function planned(management, downstream) {
  const source = sourceOf(management, downstream);
  const fleet = source.fleet();
  const read = vi.fn(() => source.cluster(PROD_1).read());
  const [staged] = fleet.all(BUNDLE_DEPLOYMENTS);
  const { plans, fromRevision } = await new UpgradePlanner(source).plan({ fleet, deployment: staged, read });
  return { ...plans[0], plans, fromRevision, reads: read.mock.calls.length };
}
const changesOf = ({ upgrade }) => upgrade.parts.map(({ change, name }) => `${change} ${name}`);

describe("values", () => {
  test("a change that drops the claim loses data", async () => {
    const plan = await planned(stagedOn({ values: OFF }), installed());
    expect(plan).toMatchObject({ action: "upgrade", risk: "data-loss", fromRevision: 1, reads: 1 });
    expect(changesOf(plan)).toEqual(["deleted data", "changed values"]);
  });

  test("a change that drops nothing is routine, and needs no reading of the whole cluster", async () => {
    const plan = await planned(stagedOn({ values: { ...ON, motto: "new" } }), installed());
    expect(plan).toMatchObject({ risk: "routine", reads: 0, upgrade: { unchanged: 1, toChart: "app 2.0.0" } });
    expect(changesOf(plan)).toEqual(["changed settings", "changed values"]);
  });

  test("with none at all, Helm reuses the last ones", async () => {
    const plan = await planned(stagedOn(), installed());
    expect(plan).toMatchObject({ risk: "routine", upgrade: { parts: [] }, notes: [expect.stringMatching(/reuses/)] });
  });

  test("a chart that refuses only upgrades will fail, and what it would then delete is shown", async () => {
    const files = { ...CHART, "templates/no.yaml": '{{ if .Release.IsUpgrade }}{{ fail "Migrate first" }}{{ end }}' };
    expect(await planned(stagedOn({ files, values: OFF }), installed())).toMatchObject({
      risk: "data-loss",
      upgrade: { warnings: [{ code: "chart-refuses", text: expect.stringMatching(/will fail.*Migrate first/) }] },
    });
  });

  test("a snapshot that lacks the objects in which the release shows harm does not make it routine", async () => {
    const service = (app) => object("Service", "shop/web", { spec: { selector: { app } } });
    const pods = workload("Deployment", "shop/web");
    const files = { "a.yaml": JSON.stringify(service("other")), "b.yaml": JSON.stringify(pods) };
    const source = sourceOf(stagedOn({ files }), [release("shop/app", [service("web"), pods])], false);
    const fleet = source.fleet();
    const request = { fleet, deployment: fleet.all(BUNDLE_DEPLOYMENTS)[0], read: source.cluster(PROD_1).read };
    expect((await new UpgradePlanner(source).plan(request)).plans[0].risk).toBe("outage");
  });

  test("inline values count as those in a Secret do", async () => {
    expect((await planned(stagedOn({ options: { helm: { values: OFF } } }), installed())).risk).toBe("data-loss");
  });

  test.each([
    ["their Secret is gone", (all) => all.filter(({ kind }) => kind !== "Secret"), /cannot be found/],
    ["their Secret lags", () => stagedOn({ values: ON, spec: { valuesHash: "other" } }), /does not hold/],
    ["Fleet has lost them", () => stagedOn({ spec: { waitingForValues: true } }), /waits for them/],
    ["the files are gone", (all) => all.filter(({ kind }) => kind !== "Content"), /no Content/],
    ["the chart is broken", () => stagedOn({ files: { ...CHART, "templates/bad.yaml": "{{ if }}" } }), /bad\.yaml/],
  ])("rancher/fleet#4227: when %s, the plan is unknown and never made from the defaults", async (_, spoil, reason) => {
    const plan = await planned(spoil(stagedOn({ values: ON })), installed());
    expect(plan).toMatchObject({ risk: "unknown", objects: [], unknowns: [expect.stringMatching(reason)] });
  });
});

describe("valuesFrom", () => {
  const map = (text, id = "shop/site") => object("ConfigMap", id, { data: { "values.yaml": text } });
  const secret = (text) => object("Secret", "shop/site", { data: { "values.yaml": base64(text) } });
  const both = { helm: { valuesFrom: [{ configMapKeyRef: { name: "site" }, secretKeyRef: { name: "site" } }] } };
  const fromMap = { helm: { valuesFrom: [{ configMapKeyRef: { name: "site" } }] } };

  test("lies over the inline values, a Secret over a ConfigMap", async () => {
    const management = stagedOn({ values: ON, options: both });
    const risk = async (...sources) => (await planned(management, [...installed(), ...sources])).risk;
    expect(await risk(map("persistence: off"), secret("motto: a"))).toBe("data-loss");
    expect(await risk(map("persistence: off"), secret("persistence: yes"))).toBe("routine");
  });

  test("one that Fleet copies is read where the agent will copy it from", async () => {
    const options = { ...fromMap, downstreamResources: [{ kind: "ConfigMap", name: "site" }] };
    const management = [...stagedOn({ options }), map("persistence: false", "cluster-prod-1/site")];
    expect((await planned(management, [...installed(), map("persistence: true")])).risk).toBe("data-loss");
  });

  test.each([
    [[], /does not exist/],
    [[object("ConfigMap", "shop/site")], /has no key values\.yaml/],
    [[map("- a list")], /not a YAML map/],
  ])("one that cannot be used gives unknown", async (sources, reason) => {
    const plan = await planned(stagedOn({ values: ON, options: fromMap }), [...installed(), ...sources]);
    expect(plan).toMatchObject({ risk: "unknown", unknowns: [expect.stringMatching(reason)] });
  });

  test.each([
    ["unknown", { stagedDeploymentID: "s-next:1" }],
    ["routine", { stagedDeploymentID: "s-next:1", paused: true }],
    ["routine", {}],
  ])("the plan is %s when the bundle that deploys it has %j", async (risk, spec) => {
    const writer = deployment("config", { objects: [map("")], spec });
    const management = [...stagedOn({ values: ON, options: fromMap }), writer];
    expect((await planned(management, [...installed(), map("persistence: true")])).risk).toBe(risk);
  });

  test.each([
    ["is yet to apply them", { appliedDeploymentID: "s-app:1" }],
    ["failed to apply them", { appliedDeploymentID: "s-new:2", release: "" }],
  ])("what a Secret gave stays masked when the new options lack it and the agent %s", async (_, status) => {
    const spec = { paused: false, deploymentID: "s-new:2" };
    const downstream = installed({ config: { ...ON, motto: "HIDDEN-from" } });
    const source = sourceOf(stagedOn({ values: ON, spec, status }), downstream);
    const { releaseSecrets } = await readInstalledRelease(source, source.fleet(), PROD_1, {
      namespace: "shop",
      name: "app",
    });
    expect(releaseSecrets.fromSecrets).toContain("HIDDEN-from");
  });

  test("no answer of the dashboard holds a secret value, from either version or from a lookup", async () => {
    const files = {
      ...CHART,
      "templates/more.yaml": `apiVersion: v1
kind: ConfigMap
metadata: { name: more }
data:
  url: db/{{ .Values.dbPassword }}
  found: x{{ (lookup "v1" "Secret" "shop" "login").data.word | b64dec }}
`,
    };
    const management = stagedOn({ files, options: both, values: { ...ON, dbPassword: "HIDDEN-inline" } });
    const login = object("Secret", "shop/login", { data: { word: base64("HIDDEN-looked-up") } });
    const downstream = [
      ...installed({ config: { apiToken: "HIDDEN-old" } }),
      map("{}"),
      secret("motto: HIDDEN-from"),
      login,
    ];
    const dashboard = new Dashboard({ source: sourceOf(management, downstream), name: "test" });
    await dashboard.monitor.upgrades.settledItems();
    const { rows } = await dashboard.upgrades(new URLSearchParams());
    const detail = await dashboard.upgrade(rows[0].id);
    const { key, parts } = detail.items[0].plans[0].upgrade;
    const comparisons = parts.map(({ id }) => dashboard.upgradePart(new URLSearchParams({ key, part: id })));
    dashboard.close();
    expect(detail.items).toMatchObject([{ actions: [], message: expect.stringMatching(/paused/) }]);
    expect(comparisons.map(({ right }) => right.match(/masked-/g)?.length)).toEqual([1, 2, 2]);
    expect(JSON.stringify([detail, comparisons])).not.toContain("HIDDEN");
  });
});

describe("releases", () => {
  test.each([
    ["name", { helm: { releaseName: "other" } }],
    ["namespace", { defaultNamespace: "other" }],
  ])("rancher/fleet#2169: a changed %s is an uninstall in disguise", async (_, options) => {
    const { plans } = await planned(stagedOn({ values: ON, options }), installed());
    expect(plans).toMatchObject([
      { action: "upgrade", upgrade: { warnings: [{ code: "release-renamed" }] } },
      { action: "uninstall", release: "shop/app", risk: "data-loss" },
    ]);
  });

  test("a renamed release that has keepResources deployed is only forgotten, and that is called out", async () => {
    const management = stagedOn({ values: ON, options: { defaultNamespace: "other" } });
    expect((await planned(management, installed({ marks: { "keep-resources": "true" } }))).plans).toMatchObject([
      { action: "upgrade", risk: "routine", objects: [], upgrade: { warnings: [{ code: "release-renamed" }] } },
    ]);
  });

  test("a rename is seen on an unreachable cluster, and when the chart is broken", async () => {
    const options = { helm: { releaseName: "other" } };
    const unread = await planned(stagedOn({ options, objects: [claim] }));
    const broken = await planned(stagedOn({ options, files: { ...CHART, "templates/a.yaml": "{{" } }), installed());
    for (const { plans } of [unread, broken]) expect(plans.map(({ risk }) => risk)).toEqual(["unknown", "data-loss"]);
  });

  test("a first install has no plan, unless it takes over a release", async () => {
    const fresh = stagedOn({ values: OFF, spec: { deploymentID: "" }, status: { release: undefined } });
    expect(await planned(fresh, [settings])).toMatchObject({ plans: [], fromRevision: 0 });
    expect((await planned(fresh, installed({ bundle: "earlier" }))).risk).toBe("data-loss");
  });

  test.each([
    [{}, undefined],
    [{ takeOwnership: true }, "unknown"],
    [{ releaseName: "chosen" }, "unknown"],
  ])("with no route, a first install with %j has the plan %s", async (helm, risk) => {
    const status = { release: undefined, appliedDeploymentID: undefined };
    const fresh = stagedOn({ values: OFF, options: { helm }, spec: { deploymentID: "" }, status });
    expect((await planned(fresh)).risk).toBe(risk);
  });

  test("a first install has a plan when its chart is broken, or a hook replaces a claim that is there", async () => {
    const fresh = (text) =>
      stagedOn({
        files: { ...CHART, "templates/a.yaml": text },
        spec: { deploymentID: "" },
        status: { release: undefined },
      });
    const asHook = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data, annotations: { helm.sh/hook: pre-install } }`;
    expect((await planned(fresh("{{"), [settings])).risk).toBe("unknown");
    expect((await planned(fresh(asHook), [settings, claim, volume])).risk).toBe("data-loss");
    expect((await planned(fresh(asHook), [settings])).plans).toEqual([]);
    expect(
      await planned(fresh("apiVersion: later.example.com/v1\nkind: A\nmetadata: { name: a }"), [settings]),
    ).toMatchObject({ plans: [], reads: 0 });
  });

  test("an old agent's release is found under the name that it gives it", async () => {
    const named = (it) => (it.metadata.name === "app" ? { ...it, metadata: { ...it.metadata, name: "my.app" } } : it);
    const management = stagedOn({ values: OFF, status: { release: "shop/my.app:1" } }).map(named);
    const downstream = [release("shop/my.app", manifest, { bundle: "my.app" }), claim, volume];
    expect((await planned([...management, controller("v0.3.9")], downstream)).plans).toMatchObject([
      { release: "shop/my.app", risk: "data-loss" },
    ]);
  });

  test("a version that the rollout had kept back is not routine", async () => {
    const heldWith = (more) =>
      stagedOn({ values: ON, spec: { deploymentID: "" } }).map((it) => ({
        ...it,
        metadata: {
          ...it.metadata,
          annotations: { [HELD_UPGRADE.entry]: "1", [HELD_UPGRADE.from]: "s-app:1", ...more },
        },
      }));
    expect((await planned(heldWith({}), installed())).risk).toBe("routine");
    expect((await planned(heldWith({ [HELD_UPGRADE.outOfTurn]: "true" }), installed())).risk).toBe("unknown");
  });

  test.each([
    ["uninstalling", "v0.16.1", "uninstall"],
    ["pending-install", "v0.14.3", "uninstall"],
    ["pending-install", "v0.14.4", "upgrade"],
  ])("a release in %s under Fleet %s gets an %s, even with keepResources", async (status, version, action) => {
    const downstream = installed({ status, marks: { "keep-resources": "true" } });
    const { plans } = await planned([...stagedOn({ values: ON }), controller(version)], downstream);
    expect(plans).toMatchObject([{ action, risk: action === "upgrade" ? "routine" : "data-loss" }]);
  });

  test("with a corrupt record, what the agent reported stands in for the manifest", async () => {
    const [record, ...live] = installed();
    const corrupt = { ...record, data: { release: base64("spoilt") } };
    const plan = await planned(stagedOn({ values: OFF, objects: [claim] }), [corrupt, ...live]);
    expect(outcomesOf(plan)).toMatchObject({ "PersistentVolume pv-data": "destroyed" });
    expect(plan.unknowns[0]).toMatch(/corrupt/);
  });
});
