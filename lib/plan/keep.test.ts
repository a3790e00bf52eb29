import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { cluster, controller, deployment, object, release } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { ClusterIndex } from "./cluster-index";
import { keepRefusal } from "./keep";
import { uninstallsOf } from "./uninstall";

const contentWith = (...resources) => ({ content: gzipSync(JSON.stringify({ resources })).toString("base64") });
const template = (content) => ({ content: contentWith({ name: "templates/a.yaml", content }) });

function refusal({ version = "v0.16.1", status, live = [], content = contentWith(), ...more }) {
  const held = deployment("shop", { objects: live, ...more.deployment });
  const fleet = new Fleet([controller(version), cluster("prod-1"), held]);
  const reading = new ClusterIndex({
    objects: [release("shop/shop", [], { status }), ...live],
    gaps: [],
    exhaustive: true,
  });
  const [uninstall] = uninstallsOf({ fleet, cluster: "fleet-default/prod-1", installed: reading.installed }, held, {});
  return keepRefusal({
    fleet,
    uninstall,
    deployment: held,
    reading,
    content: content ?? undefined,
    optionsSecret: more.optionsSecret,
    plans: more.plans,
  });
}

const LOGIN = { kind: "Secret", namespace: "shop", name: "login" };
const planned = (plan, ...parts) => ({
  plans: [{ objects: [], unknowns: [], upgrade: { parts, warnings: [] }, ...plan }],
});

const adopted = object("ConfigMap", "shop/taken", {
  metadata: { annotations: { "meta.helm.sh/release-name": "store" } },
});
const packed = {
  name: "charts/db.tgz",
  encoding: "base64",
  content: gzipSync('{{ lookup "v1" "Secret" "a" "b" }}').toString("base64"),
};

test.each([
  [{ version: "v0.6.0" }, "has no keepResources"],
  [{ version: "latest" }, "version is unknown"],
  [{ status: "failed" }, 'the release is "failed"'],
  [{ live: [adopted] }, "taken over ConfigMap shop/taken"],
  [{ deployment: { status: { appliedDeploymentID: "older" } } }, "has not applied"],
  [{ deployment: { spec: { offSchedule: true } } }, "outside its Schedule"],
  [
    { deployment: { spec: { valuesHash: "abc" } }, optionsSecret: { data: { values: "e30=" } } },
    "missing or has changed",
  ],
  [{ deployment: { spec: { helmChartOptions: {} } } }, "download its chart again"],
  [{ deployment: { options: { helm: { valuesFrom: [{}] } } } }, "valuesFrom"],
  [{ deployment: { options: { helm: { force: true } } } }, "deploys with force"],
  [{ content: null }, "already removed the Content"],
  [{ content: { content: "AAAA" } }, "could not be unpacked"],
  [{ content: contentWith(packed) }, "charts/db.tgz uses lookup"],
  [template("password: {{ randAlphaNum 16 | b64enc }}"), "uses randAlphaNum"],
  [template("{{- if $.Release.IsUpgrade }}"), "uses Release.IsUpgrade"],
  [{ ...template("{{ lookup }}"), ...planned({ upgrade: undefined }) }, "uses lookup"],
  [planned({ objects: [{ ...LOGIN, outcome: "deleted" }] }), "would delete Secret shop/login"],
  [planned({}, { ...LOGIN, group: "object", change: "unknown" }), "could change Secret shop/login"],
  [planned({ unknowns: ["A kind could not be listed."] }), "A kind could not be listed"],
])("a keep is refused, case %#", (input, reason) => {
  expect(refusal(input)).toContain(reason);
});

test.each([
  [{}],
  [{ ...template("{{ lookup }}"), ...planned({}, { ...LOGIN, group: "hook", change: "changed" }) }],
  [{ deployment: { options: { helm: { valuesFrom: [{}] } } }, ...planned({}) }],
  [{ deployment: { spec: { deploymentID: "s-shop:1-keep3" }, status: { appliedDeploymentID: "s-shop:1" } } }],
  [template("# lookup\nname: {{ .Values.dns.lookup }} {{/* no lookup here */}}")],
  [{ ...template("{{ if .Release.IsInstall }}"), deployment: { status: { release: "shop/shop:2" } } }],
  [{ content: contentWith({ name: "README.md", content: "{{ lookup }}" }) }],
])("a keep is allowed, case %#", (input) => {
  expect(refusal(input)).toBeUndefined();
});
