import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { archive, CAPABILITIES, chart, chartYaml, failureOf, inputOf, manifest, rendered } from "./render.fixture";
import { Renderer } from "./renderer";
import { Runner } from "./runner";

const LOOP = "{{ range $a := until 99999 }}{{ range $b := until 99999 }}{{ end }}{{ end }}";
const MIB = Buffer.alloc(2 ** 20);
const packed = (more) => archive({ "db/Chart.yaml": chartYaml("db"), ...more });
const withArchive = (content) => chart("", { "charts/db.tgz": content });

test.each([
  ["a broken chart", chart("{{ if }}"), {}, /^helm failed: parse error at \(shop\/templates\/all.yaml:1\)/],
  ["an endless loop", chart(LOOP), { seconds: 0.3 }, /did not finish within the limit of 0.3 s/],
  ["endless output", chart('a: {{ repeat 2000000 "x" }}'), { outputMib: 1 }, /wrote more than the limit of 1 MiB/],
  ["a huge archive", withArchive(packed({ "db/a": MIB, "db/b": MIB })), { unpackedMib: 1 }, /unpacks to more than/],
  [
    "archives that add up",
    withArchive(packed({ "db/a": MIB, "db/charts/b.tgz": packed({ "db/a": MIB }) })),
    { unpackedMib: 2 },
    /unpacks to more/,
  ],
  ["deep archives", withArchive(packed({ "db/charts/b.tgz": packed({}) })), { nesting: 1 }, /nested deeper/],
  ["many files", withArchive(packed({ "db/a": "", "db/b": "" })), { files: 4 }, /limit of 4 files/],
  ["an archive that is packed twice", withArchive(gzipSync(packed({}))), {}, /damaged: charts\/db.tgz/],
  ["no archive", withArchive(gzipSync("text".repeat(999))), {}, /damaged: charts\/db.tgz/],
  ["a name that climbs", { "a/../../b.yaml": "" }, {}, /leads out of the bundle/],
  ["a name in an archive that climbs", withArchive(packed({ "db/../../a": "" })), {}, /leads out of the bundle/],
])("%s is a failure", async (_, files, limits, words) => {
  expect(await failureOf(files, {}, limits)).toMatch(words);
});

test("a compressed file counts by what it unpacks to", async () => {
  const files = [
    { name: "a.txt", encoding: "base64+gz", content: gzipSync(Buffer.concat([MIB, MIB])).toString("base64") },
  ];
  expect(await failureOf({}, { files }, { unpackedMib: 1 })).toBe(
    "The bundle unpacks to more than the limit of 1 MiB.",
  );
});

test.runIf(process.platform === "linux")("a chart that wants too much memory is a failure", async () => {
  expect(await failureOf(chart('{{ repeat 2000000000 "x" | len }}'))).toContain("limit of 1024 MiB of memory");
});

test("a failure quotes no secret value, in whatever form", async () => {
  const values = { db: { password: "Tr0ub4dor&3" }, token: "x9", given: "correct horse" };
  const forms = "(upper .db.password) (trunc 6 .db.password) (b64enc .db.password) .token .given";
  const files = chart(`{{ with .Values }}{{ fail (cat "refused" ${forms}) }}{{ end }}`);
  const failure = await failureOf(files, { values, secrets: ["correct horse"] });
  expect(failure).toContain("refused (hidden)");
  expect(failure).not.toMatch(/tr0u|VHIw|x9|horse/i);
});

test("nothing is fetched, for a kustomization or for a schema", async () => {
  const answer = vi.fn((_, response) => response.end("{}"));
  const server = createServer(answer);
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/a.yaml`;
  const plugin = { apiVersion: "builtin", kind: "PatchTransformer", metadata: { name: "a" }, path: url };
  for (const settings of [
    { resources: [url] },
    { Bases: ["base"] },
    { resources: ["../beside"] },
    { patches: [{ path: url }] },
    { configMapGenerator: [{ name: "a", files: [`key=${url}`] }] },
    { transformers: ["plugin.yaml"] },
    { transformers: [JSON.stringify(plugin)] },
  ]) {
    const files = {
      "kustomization.yaml": JSON.stringify(settings),
      "base/Kustomization": `components: ["${url}"]`,
      "plugin.yaml": JSON.stringify(plugin),
    };
    expect(await failureOf(files)).toContain("not in the bundle, and nothing is fetched");
  }
  const { objects } = await rendered(chart(manifest("a"), { "values.schema.json": JSON.stringify({ $ref: url }) }));
  expect(objects).toHaveLength(1);
  expect(answer).not.toHaveBeenCalled();
});

test("values are checked against the chart's own schema, unless the bundle says not to", async () => {
  const files = chart("", { "values.schema.json": '{"required": ["size"]}' });
  expect(await failureOf(files)).toContain("size");
  expect(await failureOf(files, { options: { helm: { skipSchemaValidation: true } } })).toBeUndefined();
});

test("clusters share a render unless the chart can tell them apart", async () => {
  const run = vi.spyOn(Runner.prototype, "run");
  onTestFinished(() => run.mockRestore());
  const renderer = new Renderer();
  const files = chart(manifest('a-{{ .Capabilities.APIVersions.Has "example.com/v1" }}'));
  const inputs = Array.from({ length: 200 }, (_, index) => {
    const apiVersions = [...CAPABILITIES.apiVersions, `crd${index}.io/v1`, ...(index % 2 ? ["example.com/v1"] : [])];
    return inputOf(files, { revision: index + 2, capabilities: { kubeVersion: `v1.30.${index}`, apiVersions } });
  });
  const results = await Promise.all(inputs.map((input) => renderer.render(input)));
  expect(results.map(({ objects }) => objects[0].metadata.name)).toEqual(
    inputs.map((_, index) => `a-${index % 2 === 1}`),
  );
  await renderer.render(inputs[0]);
  expect(run).toHaveBeenCalledTimes(2);
});

test("with no helm, and nothing to fetch it with, the failure says what to install", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of ["PATH", "KUBEBUILDER_ASSETS", "XDG_CACHE_HOME"]) vi.stubEnv(name, `${import.meta.dirname}/none`);
  expect(await failureOf(chart(""))).toMatch(/needs helm 3 or 4.* PATH.* micromamba/);
  expect(await failureOf({ "a.yaml": manifest("a") })).toBeUndefined();
});
