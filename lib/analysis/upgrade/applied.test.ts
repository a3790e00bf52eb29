import { describe, expect, test } from "vitest";
import { MARK } from "@/lib/fleet/agent";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { parseManifest } from "@/lib/helm/manifest";
import { Renderer } from "@/lib/render/renderer";
import { object } from "../pending/world.fixture";
import { renderApplied } from "./applied";
import { appliedOn } from "./applied.fixture";
import { CHART, sourceOf } from "./staged.fixture";

const renderer = new Renderer();
const settings = object("ConfigMap", "shop/settings");
const claim = object("PersistentVolumeClaim", "shop/data");
const ON = { persistence: true };

function applied(management) {
  const source = sourceOf(management);
  return renderApplied(source, renderer, source.fleet(), source.fleet().all(BUNDLE_DEPLOYMENTS)[0]);
}
const namesIn = async (management) =>
  parseManifest((await applied(management)).record.manifest).objects.map(({ metadata }) => metadata.name);
const missing = (kind, name) => ({ apiVersion: "v1", kind, namespace: "shop", name, missing: true });

test("the record has the manifest, values, revision and marks of what was applied", async () => {
  const values = { motto: "yes", password: "hunter2-hunter2" };
  const { record, releaseSecrets } = await applied(appliedOn({ values, options: { keepResources: true } }));
  expect(record).toMatchObject({ namespace: "shop", name: "app", version: 3, config: values });
  expect(record.chart.metadata.annotations).toMatchObject({ [MARK.bundle]: "app", [MARK.keepResources]: "true" });
  expect(parseManifest(record.manifest).objects).toMatchObject([{ kind: "ConfigMap", data: { motto: "yes" } }]);
  expect(releaseSecrets.credentials).toContain("hunter2-hunter2");
});

test.each([
  ["its values are replaced", { values: ON, next: { values: { persistence: false } } }, /replaced the Helm values/],
  ["its files are purged", { next: { files: { ...CHART, "notes.txt": "" } } }, /removed the files/],
  ["its last deploy failed", { status: { release: "" } }, /reports no release/],
  ["it reads the cluster", { options: { helm: { valuesFrom: [{ secretKeyRef: { name: "v" } }] } } }, /cannot be read/],
  [
    "the agent resolved a range",
    { options: { helm: { chart: "app", version: "1.x" } }, spec: { helmChartOptions: {} } },
    /chose the chart's version/,
  ],
])("nothing is rendered when %s", async (_, scene, reason) => {
  await expect(applied(appliedOn(scene))).rejects.toThrow(reason);
});

describe("the agent's list", () => {
  test("refutes a render that lacks one of its objects, or has one more", async () => {
    await expect(applied(appliedOn({ objects: [settings, claim] }))).rejects.toThrow(/reports .*Claim shop\/data/);
    await expect(applied(appliedOn({ values: ON }))).rejects.toThrow(/renders .*Claim data/);
  });

  test.each([
    ["reported as missing", { status: { modifiedStatus: [missing("PersistentVolumeClaim", "data")] } }],
    ["past the end of the differences", { status: { modifiedStatus: Array(10).fill({ kind: "ConfigMap" }) } }],
    [
      "ignored",
      { options: { diff: { comparePatches: [{ kind: "PersistentVolumeClaim", operations: [{ op: "ignore" }] }] } } },
    ],
  ])("need not have an object that is %s", async (_, scene) => {
    expect((await namesIn(appliedOn({ values: ON, ...scene }))).sort()).toEqual(["data", "settings"]);
  });

  test("settles an object that depends on the cluster", async () => {
    const monitor = `{{ if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
{ apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: { name: metrics } }
{{ end }}`;
    const files = { ...CHART, "templates/monitor.yaml": monitor };
    const objects = [settings, object("ServiceMonitor", "shop/metrics")];
    expect(await namesIn(appliedOn({ files }))).toEqual(["settings"]);
    expect(await namesIn(appliedOn({ files, objects }))).toEqual(["settings", "metrics"]);
  });
});
