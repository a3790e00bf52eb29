// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Fleet's templates
import { expect, test } from "vitest";
import { renderTemplates } from "./values-template";

const context = {
  ClusterName: "edge-1",
  ClusterLabels: { env: "prod", "a.b/c": "x" },
  ClusterValues: { size: 3, none: null, off: false, zones: [{ name: "a" }, { name: "b" }], json: "[1]" },
};

const EXACT = {
  "no template {{ .x }}": "no template {{ .x }}",
  "a: ${ .ClusterName }\nb: {${ .ClusterLabels.env | upper }} {{ x }}": "a: edge-1\nb: {PROD} {{ x }}",
  '${ index .ClusterLabels "a.b/c" } ${ index .ClusterLabels "lacking" }': "x <no value>",
  "${ .ClusterValues.none } ${ .ClusterValues.off } ${ add .ClusterValues.size 1.5 }": "<no value> false 4",
  '${ if hasKey .ClusterLabels "tier" }${ .ClusterLabels.tier }${ else }none${ end }': "none",
  "${ range $i, $z := .ClusterValues.zones }${ $i }${ $z.name }${ .name }${ $.ClusterName } ${ end }":
    "0aaedge-1 1bbedge-1 ",
  '${ (split "-" .ClusterName)._1 } ${ (semver "1.2.3").Minor } ${ (first (.ClusterValues).zones).name }': "1 2 a",
  'a  ${- "} .x" -}  b${/* } */}': "a} .xb",
  "${ fromJson .ClusterValues.json | first }": "1",
  "${ if false }x${ end }": "",
};

test("templates give what Fleet's controller gives", async () => {
  expect(await renderTemplates(Object.keys(EXACT), context)).toEqual(Object.values(EXACT).map((text) => ({ text })));
});

const FAILING = {
  '${ .ClusterLabels.tier | default "x" }': 'reads the key "tier", which is missing',
  "${ .ClusterValues.lacking.below }": "which is missing",
  "${ toYaml .ClusterValues }": "calls toYaml, which Fleet does not have",
  "${ randAlpha 5 }": "uses randAlpha, so its result cannot be known",
  "password: pre${hunter2}": "calls a function that does not exist",
  '${ fail "hunter2" }': "fails when it is evaluated",
  "${ .ClusterName": "never closed",
};

test("each template fails by itself, and its text is not quoted", async () => {
  const results = await renderTemplates([...Object.keys(FAILING), "${ .ClusterName }"], context);
  const failures = Object.values(FAILING).map((words) => ({ failure: expect.stringContaining(words) }));
  expect(results).toEqual([...failures, { text: "edge-1" }]);
  expect(JSON.stringify(results)).not.toContain("hunter2");
});
