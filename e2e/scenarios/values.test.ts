import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openLive } from "@/lib/cluster/open";
import { inEffect } from "@/lib/drift/values/merge";
import { parseValues } from "@/lib/helm/yaml";
import { PROBES, REFUSED } from "@/lib/helm/yaml/probes.fixture";
import { ReleasePages } from "@/lib/server/dashboard/releases/pages";
import { startSandbox } from "@/sandbox";
import { eventually } from "./support/admin";

let sandbox;
let source;
let releases;

beforeAll(async () => {
  sandbox = await startSandbox({ clusters: [{ name: "local", labels: {}, route: "local" }] });
  ({ source } = await openLive({ kubeconfig: sandbox.kubeconfig }, []));
  await source.connected();
  releases = new ReleasePages(source);
});

afterAll(async () => {
  source?.close();
  await sandbox?.stop();
});

const helm = (...args) => sandbox.management.helm(args);

function write(path, text) {
  const file = join(sandbox.dir, "values", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

function chart(name, files) {
  for (const [path, text] of Object.entries(files)) write(`${name}/${path}`, text);
  return dirname(write(`${name}/Chart.yaml`, `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`));
}

async function rendered(files, ...flags) {
  const echo = chart("echo", {
    "values.yaml": "",
    "templates/echo.yaml": "json: {{ toJson .Values | b64enc }}",
    ...files,
  });
  return JSON.parse(Buffer.from((await helm("template", echo, ...flags)).match(/json: (\S+)/)[1], "base64"));
}

/** Each text is the values file of a subchart, so that one run of Helm reads them all. */
async function readByHelm(texts) {
  const files = texts.flatMap((text, index) => [
    [`charts/c${index}/Chart.yaml`, `apiVersion: v2\nname: c${index}\nversion: 1.0.0\n`],
    [`charts/c${index}/values.yaml`, text],
  ]);
  const template =
    '{{ $all := dict }}{{ range $name, $sub := .Subcharts }}{{ $_ := set $all $name (omit $sub.Values "global") }}{{ end }}json: {{ toJson $all | b64enc }}';
  const folder = chart("probes", { ...Object.fromEntries(files), "templates/echo.yaml": template });
  const all = JSON.parse(Buffer.from((await helm("template", folder)).match(/json: (\S+)/)[1], "base64"));
  return texts.map((_, index) => all[`c${index}`]);
}

test("Helm reads the probes as the table says", async () => {
  // Helm 4 drops a null from a chart's own values, so those go in a list below.
  const probes = PROBES.filter(([, { a }]) => a !== null);
  expect(await readByHelm(probes.map(([text]) => text))).toEqual(probes.map(([, expected]) => expected));
  const nulls = PROBES.filter((probe) => !probes.includes(probe));
  const file = write("nulls.yaml", `all:\n${nulls.map(([text]) => `- ${text}\n`).join("")}`);
  expect(await rendered({}, "--values", file)).toEqual({ all: nulls.map(([, expected]) => expected) });
});

test("Helm refuses the files that Holdfast refuses", async () => {
  for (const [text] of REFUSED)
    await expect(rendered({}, "--values", write("refused.yaml", text)), text).rejects.toThrow(/failed to parse/);
});

test("Helm reads generated scalars and keys as Holdfast does", async () => {
  const piece = fc.constantFrom(..."00011789__..+-eExob:", "0x", "0b", "e3", "123456789", "n", "y", "On", "f");
  const scalar = fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => pieces.join(""));
  const isPlain = (text) => text !== "-" && !text.endsWith(":");
  const scalars = fc.sample(scalar.filter(isPlain), { seed: 34, numRuns: 2_000 });
  // Helm takes no key of 2^63 or more.
  const text = `all:\n${scalars.map((one) => `- ${one.length < 17 ? one : "key"}: ${one}\n`).join("")}`;
  const ours = parseValues(text).all;
  expect(ours.filter((entry) => typeof Object.values(entry)[0] === "number").length).toBeGreaterThan(200);
  const theirs = await rendered({}, "--values", write("generated.yaml", text));
  // Through JSON again, since Go writes a negative zero.
  expect(JSON.parse(JSON.stringify(theirs.all))).toEqual(ours);
});

test("Helm merges generated values over defaults as Holdfast does", async () => {
  const treeOf = (...leaves) =>
    fc.letrec((tie) => ({
      map: fc.dictionary(
        fc.constantFrom("a", "b", "c"),
        fc.oneof({ maxDepth: 2 }, fc.constantFrom(...leaves), tie("map")),
      ),
    })).map;
  // What becomes of a null in the defaults depends on Helm's version.
  const [defaults, given] = [treeOf(1, [1], []), treeOf(2, [2], null)].map((tree, seed) =>
    JSON.parse(JSON.stringify({ ...fc.sample(tree, { seed, numRuns: 300 }) })),
  );
  const file = write("given.json", JSON.stringify(given));
  expect(await rendered({ "values.yaml": JSON.stringify(defaults) }, "--values", file)).toEqual(
    inEffect(given, defaults),
  );
});

const hook = (kind, name, annotations, rest = "") =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n  annotations: ${JSON.stringify(annotations)}\n${rest}\n`;
const BOTH = { "helm.sh/hook": "pre-install, pre-upgrade" };

const idOf = (name) => eventually(() => releases.list(new URLSearchParams({ q: name })).rows[0].id);
const hooksOf = async (name) => releases.hooks(new URLSearchParams({ id: await idOf(name) }));
const lines = ({ differences }) => differences.map(({ verdict, path }) => `${verdict} ${path}`).sort();

test("a release with one hook and no manifest is valid", async () => {
  await helm("install", "lonely", chart("lonely", { "templates/hook.yaml": hook("ServiceAccount", "operator", BOTH) }));
  expect((await hooksOf("lonely")).hooks).toMatchObject([
    {
      kind: "ServiceAccount",
      events: ["pre-install", "pre-upgrade"],
      weight: 0,
      deletePolicies: ["before-hook-creation"],
      stays: true,
      lastRun: { phase: "Succeeded" },
      change: "unchanged",
    },
  ]);
  expect(await releases.values({ right: { id: await idOf("lonely") } })).toMatchObject({ differences: [] });
});

test("two revisions differ in their values and hooks, and no answer holds a secret value", async () => {
  const fleeting = { ...BOTH, "helm.sh/hook-delete-policy": "hook-succeeded", "helm.sh/hook-weight": "-1" };
  const folder = chart("shop", {
    "values.yaml": "size: 1\ncolour: red\n",
    "templates/login.yaml": hook("Secret", "login", BOTH, "data: { key: {{ b64enc .Values.password }} }"),
    "templates/plan.yaml": hook(
      "ConfigMap",
      "plan",
      fleeting,
      'data: { run: "{{ .Values.size }} {{ .Values.password }}" }',
    ),
    "templates/check.yaml": `{{ if .Release.IsUpgrade }}\n${hook("ConfigMap", "check", { "helm.sh/hook": "test" })}{{ end }}`,
  });
  await helm("install", "shop", folder, "--values", write("first.yaml", "password: hunter2-one\ndebug: on\nsize: 2"));
  const second = "size: 3\ndebug: true\npassword: hunter2-two\ncolour: red";
  await helm("upgrade", "shop", folder, "--values", write("second.yaml", second));

  const right = { id: await idOf("shop") };
  const answers = {
    detail: await releases.detail(new URLSearchParams(right)),
    revisions: await releases.values({ left: { ...right, revision: 1 }, right, noise: true }),
    printed: await releases.values({ left: { text: await helm("get", "values", "shop") }, right }),
    defaults: await releases.values({ right }),
    hooks: (await hooksOf("shop")).hooks,
  };
  expect(answers.detail).toMatchObject({ origin: "helm", revisions: [{ revision: 2 }, { status: "superseded" }] });
  expect(lines(answers.revisions)).toEqual(["drift /password", "drift /size", "equivalent /colour"]);
  expect(lines(answers.printed)).toEqual([]);
  expect(answers.hooks.map((one) => [one.name, one.change, one.lastRun?.phase, ...lines(one.comparison)])).toEqual([
    ["plan", "changed", "Succeeded", "drift /data/run"],
    ["login", "changed", "Succeeded", "drift /data/key"],
    ["check", "added", undefined, "drift "],
  ]);
  const left = await sandbox.management.kubectl(["get", "configmaps,secrets", "--output=name"]);
  for (const { name, stays, lastRun } of answers.hooks)
    expect(left.includes(`/${name}\n`)).toBe(stays && Boolean(lastRun));
  expect(JSON.stringify(answers)).not.toMatch(new RegExp(`hunter2|${btoa("hunter")}`));
});
