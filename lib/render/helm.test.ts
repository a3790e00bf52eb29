import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { hooksOf } from "@/lib/helm/hooks";
import { archive, chart, chartYaml, manifest, namesOf, rendered } from "./render.fixture";

test("a chart and its subcharts see the release, and exactly the cluster's version and APIs", async () => {
  const facts = (name) =>
    manifest(
      name,
      `data:
  release: {{ .Release.Namespace }}/{{ .Release.Name }} {{ .Release.Revision }} {{ .Release.IsUpgrade }} {{ .Release.IsInstall }}
  version: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.GitVersion }} {{ .Capabilities.KubeVersion.Minor }}
  apis: {{ .Capabilities.APIVersions.Has "policy/v1" }} {{ .Capabilities.APIVersions.Has "policy/v1beta1" }}
  value: {{ .Values.global.text | toJson }}`,
    );
  const inner = archive({ "inner/Chart.yaml": chartYaml("inner"), "inner/templates/deep/a.yaml": facts("inner") });
  const packed = archive({
    "db/Chart.yaml": chartYaml("db"),
    "db/templates/a.yaml": facts("db"),
    "db/charts/i.tgz": inner,
  });
  const { objects } = await rendered(chart(facts("top"), { "charts/db-1.0.0.tgz": packed }), {
    revision: 7,
    values: { global: { text: "é\u2028yes" } },
  });
  expect(namesOf(objects)).toEqual(["db", "inner", "top"]);
  for (const object of objects)
    expect(object).toHaveProperty("data", {
      release: "web/shop 7 true false",
      version: "v1.30.2+k3s1 v1.30.2+k3s1 30",
      apis: "true false",
      value: "é\u2028yes",
    });
});

const sum = createHash("sha256").update("shop:https://charts.example:1.0.0").digest("hex");

test.each([
  ["charts/shop", { chart: "./charts/shop/" }],
  [`.chart/${sum}/shop`, { chart: "shop", repo: "https://charts.example", version: "1.0.0" }],
])("the chart in %s is rendered, and nothing beside it", async (folder, helm) => {
  const files = { [`${folder}/Chart.yaml`]: chartYaml(), [`${folder}/templates/a.yaml`]: manifest("a") };
  const { objects } = await rendered({ ...files, "loose.yaml": manifest("loose") }, { options: { helm } });
  expect(namesOf(objects)).toEqual(["a"]);
});

test("like the agent, it overlooks a missing dependency and .helmignore, and keeps crds apart", async () => {
  const crd = (name) => manifest(name, "", "CustomResourceDefinition");
  const dependencies = "dependencies:\n- {name: gone, version: 1.0.0}\n- {name: off, version: 1.0.0, condition: on}";
  const result = await rendered({
    "Chart.yaml": chartYaml(
      "shop",
      `appVersion: 1.10\n${dependencies.replaceAll("off", "db").replace(" on}", " db.enabled}")}`,
    ),
    "values.yaml": "db: {enabled: false}",
    ".helmignore": "a.yaml",
    "templates/a.yaml": manifest("v{{ .Chart.AppVersion }}"),
    "templates/.b.yaml": manifest("hidden"),
    "crds/two.yaml": `${crd("one")}---\n${crd("two")}`,
    "charts/db/Chart.yaml": chartYaml("db"),
    "charts/db/crds/db.yaml": crd("disabled"),
  });
  expect(namesOf(result.objects)).toEqual(["hidden", "v1.1"]);
  expect(namesOf(result.installedCrds)).toEqual(["one", "two"]);
  expect(result.chart).toMatchObject({
    metadata: { name: "shop", version: "1.0.0" },
    values: { db: { enabled: false } },
  });
});

const hook = (name, events) =>
  manifest(
    name,
    `  annotations: {helm.sh/hook: "${events}", helm.sh/hook-weight: "-5", helm.sh/hook-delete-policy: hook-succeeded}`,
  );

test.each([
  ["v0.14.3", undefined],
  ["v0.15.0", "forced"],
])("hooks are as in a record, and agent %s gives them the namespace %s", async (agentVersion, namespace) => {
  const files = chart(
    [hook("migrate", "pre-upgrade, Post-Install"), hook("old", "crd-install"), manifest("a")].join("---\n"),
  );
  const result = await rendered(files, { agentVersion, options: { namespace: "forced" } });
  expect(result.objects).toEqual([
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "forced" } },
  ]);
  expect(hooksOf(result)).toMatchObject([
    {
      name: "migrate",
      namespace,
      events: ["pre-upgrade", "post-install"],
      weight: -5,
      deletePolicies: ["hook-succeeded"],
    },
  ]);
});
