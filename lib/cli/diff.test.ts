import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { InputError } from "@/lib/base/errors";
import { holdfast } from "./main";

const folder = mkdtempSync(join(tmpdir(), "holdfast-diff-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function run(desired, live, ...flags) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    const status = await holdfast(["diff", file("desired.yaml", desired), file("live.yaml", live), ...flags]);
    return { status, text: log.mock.calls.join("\n") };
  } finally {
    log.mockRestore();
  }
}

async function json(...args) {
  const { status, text } = await run(...args, "--json");
  return { status, ...JSON.parse(text) };
}

const DESIRED = `apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  publishNotReadyAddresses: no
  ports:
    - port: 80
`;
const LIVE = stringify({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "web", namespace: "shop" },
  spec: { type: "ClusterIP", ports: [{ port: 80, protocol: "TCP" }] },
});
const EDITED = LIVE.replace("type:", "publishNotReadyAddresses: true\n  type:");
const PATH = "/spec/publishNotReadyAddresses";
const rules = (entry) => ["--fleet-yaml", file("fleet.yaml", stringify({ diff: { comparePatches: [entry] } }))];

test("no drift exits with 0, and drift with 1", async () => {
  expect(await json(DESIRED, LIVE)).toMatchObject({ status: 0, drift: false });
  const { status, drift, differences } = await json(DESIRED, EDITED);
  expect([status, drift]).toEqual([1, true]);
  const object = { apiVersion: "v1", kind: "Service", namespace: "shop", name: "web" };
  expect(differences[0]).toEqual({
    object,
    path: PATH,
    place: "publishNotReadyAddresses",
    verdict: "drift",
    reason: expect.any(String),
  });
  expect((await run(DESIRED, EDITED)).text).toContain(
    `Drift:\n  publishNotReadyAddresses: false → true\n    desired  false\n    live     true\n`,
  );
});

test("only an unknown difference exits with 2", async () => {
  const masked = "a: masked-0123456789abcdef";
  expect(await json(masked, "a: b", "--values")).toMatchObject({ status: 2, drift: false });
  expect(await json(masked, "a: b\nc: d", "--values")).toMatchObject({ status: 1, drift: true });
});

test.each([
  ["CRLF and a byte-order mark", `\uFEFF${DESIRED.replaceAll("\n", "\r\n")}`],
  ["comments and separators", `# web\n---\n${DESIRED}---\n# the end\n`],
  ["an anchor", DESIRED.replace("- port: 80", "- <<: &http { port: 80 }")],
  ["JSON", JSON.stringify(parse(DESIRED, { version: "1.1" }), null, "\t")],
  ["a List of one", stringify({ apiVersion: "v1", kind: "List", items: [parse(DESIRED, { version: "1.1" })] })],
  ["its namespace", DESIRED.replace("name: web", "name: web\n  namespace: shop")],
])("a file with %s gives the same answer", async (_, text) => {
  expect(await json(text, EDITED)).toEqual(await json(DESIRED, EDITED));
});

test("an empty values file has no values", async () => {
  expect(await json("", "{}", "--values")).toMatchObject({ status: 0, differences: [] });
});

test("a rule hides drift, and one that can never match is pointed out", async () => {
  const service = { apiVersion: "v1", kind: "Service" };
  const hidden = await json(DESIRED, EDITED, ...rules({ ...service, namespace: "shop", jsonPointers: [PATH] }));
  expect(hidden).toMatchObject({ status: 0, ruleProblems: [] });
  expect(hidden.differences).toContainEqual(expect.objectContaining({ path: PATH, verdict: "ignored" }));
  const nameless = rules({ ...service, operations: [{ op: "remove", path: PATH }] });
  expect(await json(DESIRED, EDITED, ...nameless)).toMatchObject({ status: 1, ruleProblems: [{ index: 0 }] });
});

test("long texts are shown where they part", async () => {
  const config = (word) => stringify({ a: `${"line\n".repeat(100)}${word}\n` });
  expect((await run(config("before"), config("after"), "--values")).text).toMatch(/desired {2}….*before.*\n.*after/);
});

const secret = (word) =>
  stringify({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "login", annotations: { "kubectl.kubernetes.io/last-applied-configuration": `old-${word}-2` } },
    data: { a: btoa(word) },
    stringData: { b: `${word}-1` },
  });
const values = (word) => stringify({ db: { password: word }, env: [{ name: "TOKEN", value: word }], args: [word] });
const pod = (word) =>
  stringify({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "web" },
    spec: {
      containers: [
        { name: "web", env: [{ name: "TOKEN", value: `a-${word}` }], args: [`a-${word}`, `--password=${word}`] },
      ],
    },
  });

test.each([
  ["a Secret", secret, []],
  ["a Secret given as values", secret, ["--values"]],
  ["values", values, ["--values"]],
  ["a Pod", pod, []],
])("no secret value of %s is printed", async (_, textOf, flags) => {
  for (const format of [[], ["--json"]]) {
    const { status, text } = await run(textOf("hunter2"), textOf("hunter3"), ...flags, ...format);
    expect(status).toBe(1);
    expect(text).not.toMatch(new RegExp(`hunter|${btoa("hunter")}`));
  }
});

test.each(
  [
    ["kind: Service\nspec: a: hunter2\n", /desired\.yaml: line 2 is not valid YAML(?!.*hunter)/],
    [Buffer.from(`# für\n${DESIRED}`, "latin1"), /desired\.yaml: .*save it as UTF-8/],
    [Buffer.from(DESIRED, "utf16le"), /desired\.yaml: .*UTF-16/],
    [Buffer.alloc(9 * 2 ** 20, "#"), /limit of 8 MiB/],
    ["# nothing\n", /holds no object/],
    ["replicas: 1\n", /add --values/],
    [DESIRED.replace("Service", "Pod"), /different kinds/],
    [DESIRED.replace("web", "api"), /different names/],
    [DESIRED.replace("web", "web\n  namespace: other"), /different namespaces/],
  ].map(([content, message]) => [message, content]),
)("a wrong file is refused with %s", async (message, content) => {
  await expect(run(content, LIVE)).rejects.toMatchObject({
    constructor: InputError,
    message: expect.stringMatching(message),
  });
});

test.each([
  ["- a", /is a map/],
  ["comparePatches: []", /under "diff"/],
  ["diff: []", /"diff" must be a map/],
  ["diff: { patches: [] }", /no "comparePatches"/],
  ["diff: { comparePatches: { kind: Pod } }", /must be a list/],
  ["diff: { comparePatches: [{ jsonPointers: /spec }] }", /entry 1 .* jsonPointers/],
  [DESIRED, /not a fleet\.yaml/],
])("the fleet.yaml %j is refused", async (text, message) => {
  await expect(run(DESIRED, LIVE, "--fleet-yaml", file("fleet.yaml", text))).rejects.toThrow(message);
});

test.each([
  [[folder, folder], /is a folder/],
  [[join(folder, "none"), folder], /none: there is no such file/],
  [[folder], /got 1, need at least 2/],
  [["-", "/dev/stdin"], /Only one/],
  [["a", "b", "--values", "--field-manager", "helm"], /no meaning with --values/],
])("wrong arguments are refused: case %#", (args, message) =>
  expect(holdfast(["diff", ...args])).rejects.toThrow(message),
);

const configMap = (name, word, namespace) =>
  stringify({ apiVersion: "v1", data: { word }, kind: "ConfigMap", metadata: { name, namespace } });

test.each([
  ["UTF-16, as PowerShell's > writes it", (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["a byte order mark after ---", (text) => `---\n\uFEFF${text}`],
])("a file in %s gives the result of a clean one", async (_, saved) => {
  for (const flags of [[], ["--values"]]) {
    const text = configMap("a", "grüße");
    expect(await json(saved(text), text, ...flags)).toMatchObject({ status: 0, differences: [] });
  }
});

test("an annotation with no value equals an empty one, and no other", async () => {
  const annotated = (value) => configMap("a", "b").replace("metadata:", `metadata:\n  annotations:\n    note:${value}`);
  expect(await json(annotated(""), annotated(' ""'))).toMatchObject({ status: 0, differences: [] });
  expect((await json(annotated(""), annotated(" set"))).status).toBe(1);
});

test.each([
  ["separated by ---", "---\n"],
  ["joined with >>", ""],
])("several objects %s are paired, in any order", async (_, separator) => {
  const desired = [configMap("same", "a"), configMap("edited", "a"), configMap("gone", "a")].join(separator);
  const live = ["extra", "edited", "same"].map((name) => configMap(name, name === "same" ? "a" : "b", "shop"));
  const { status, differences } = await json(desired, live.join(separator));
  expect([status, differences.map(({ object, path, verdict }) => [object.name, path, verdict])]).toEqual([
    1,
    [
      ["edited", "/data/word", "drift"],
      ["gone", "", "drift"],
      ["extra", "", "added"],
    ],
  ]);
  expect((await run(desired, live.join(separator))).text).toMatch(/== ConfigMap shop\/edited.*Drift in 2 places/s);
});

test("an object that could be in either of two namespaces is refused", async () => {
  const live = configMap("a", "b", "shop") + configMap("a", "b", "blog");
  await expect(run(configMap("a", "b"), live)).rejects.toThrow("could be ConfigMap shop/a or ConfigMap blog/a");
});

test("the data of a Secret in one of the files is masked in the other objects", async () => {
  const secret = stringify({ apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, data: { a: btoa("hunter2") } });
  const { status, text } = await run(configMap("a", "b"), configMap("a", "hunter2") + secret);
  expect([status, text]).toEqual([1, expect.not.stringMatching(/hunter|aHVudGVy/)]);
});

test("a hook that helm template prints is not missing", async () => {
  const hook = configMap("test", "a").replace("metadata:", "metadata:\n  annotations: { helm.sh/hook: test }");
  expect((await json(configMap("a", "b") + hook, configMap("a", "b"))).status).toBe(0);
});

test("values files that were joined keep no byte order mark in a key", async () => {
  expect((await json("\uFEFFa: 1\n\uFEFFb: 2\n", "a: 1\nb: 2\n", "--values")).differences).toEqual([]);
});
