// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Fleet's templates
import { expect, test } from "vitest";
import { bundle, cluster, controller, PROD } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "./fleet";
import { mergedOptions } from "./options";
import { templatingOf } from "./options-templating";
import { chosenTargets } from "./targeting";

const merged = (base, custom, version = "v0.16.1") => mergedOptions({ spec: base }, [custom], version);

test("a target sets what it names, and can unset nothing", () => {
  const base = {
    defaultNamespace: "a",
    keepResources: true,
    yaml: { overlays: ["x"] },
    kustomize: { dir: "base" },
    helm: { releaseName: "r", version: "1", values: { deep: { a: 1, list: [1] }, flag: true } },
  };
  const custom = {
    clusterName: "prod-1",
    defaultNamespace: "",
    keepResources: false,
    deleteCRDResources: true,
    yaml: { overlays: ["y"] },
    kustomize: {},
    helm: { version: "2", maxHistory: 9, values: { deep: { b: null, list: [] }, flag: false } },
  };
  expect(merged(base, custom)).toEqual({
    ...base,
    yaml: { overlays: ["x", "y"] },
    helm: { releaseName: "r", version: "2", values: { deep: { a: 1, b: null, list: [] }, flag: false } },
  });
});

test.each([
  ["v0.15.6", ["a", "b", "a"]],
  ["v0.16.0", ["a", "b"]],
])("valuesFrom on %s comes to %j", (version, expected) => {
  const from = (...names) => ({ helm: { valuesFrom: names.map((name) => ({ secretKeyRef: { name } })) } });
  expect(merged(from("a", "b"), from("a"), version)).toEqual(from(...expected));
});

test.each([
  ["v0.13.7", "AllMatches", { base: 1, first: 1 }],
  ["v0.16.1", undefined, { base: 1, first: 1 }],
  ["v0.16.1", "AllMatches", { base: 1, first: 1, second: 1 }],
])("on %s in the mode %s, stored values come to %j", (version, targetCustomizationMode, values) => {
  const targets = [{ name: "first", ...PROD }, { name: "second", ...PROD }, PROD];
  const app = bundle("app", { targets, targetRestrictions: [PROD], targetCustomizationMode });
  const stored = new Map(Object.entries({ "values.yaml": { base: 1 }, first: { first: 1 }, second: { second: 1 } }));
  const chosen = chosenTargets(new Fleet([controller(version)]), app, cluster("prod-1"));
  expect(mergedOptions(app, chosen, version, stored)).toEqual({ helm: { values } });
});

const REFERENCE = "global.fleet.clusterLabels.env";

test("a label's reference is replaced in maps, and not in a list of texts", () => {
  const values = { env: REFERENCE, absent: `${REFERENCE}2`, list: [REFERENCE, { env: REFERENCE }] };
  const { texts, finish } = templatingOf({ helm: { values } }, cluster("prod-1"), "v0.16.1");
  expect(finish(texts).helm.values).toEqual({ env: "prod", absent: "", list: [REFERENCE, { env: "prod" }] });
});

test.each([
  ["the cluster has no label that Fleet passes on", {}, { "provider.cattle.io/x": "y" }, "v0.16.1"],
  ["preprocessing is off", { disablePreProcess: true }, { env: "prod" }, "v0.16.1"],
  ["Fleet is too old", {}, { env: "prod" }, "v0.5.3"],
])("no template runs when %s", (_, helm, labels, version) => {
  const options = { helm: { ...helm, values: { name: "${ .ClusterName }" } } };
  const { texts, finish } = templatingOf(options, cluster("prod-1", labels), version);
  expect([texts, finish([])]).toEqual([[], options]);
});

test("a result is typed unless Go would quote its template, and templateValues replace whole keys", () => {
  const helm = { values: { plain: "${ x }", quoted: "*${ x }", map: { a: 1 } }, templateValues: { map: "b: ${ x }" } };
  const { texts, finish } = templatingOf({ helm }, cluster("prod-1"), "v0.16.1");
  const { values } = finish(texts.map((text) => text.replaceAll("${ x }", "no"))).helm;
  expect(values).toEqual({ plain: false, quoted: "*no", map: { b: false } });
});
