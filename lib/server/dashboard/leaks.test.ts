import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { base64, fleetWith, labelled, pagesOf, reportIn, writtenBy } from "@/lib/analysis/drift-scan/drift.fixture";
import { editableText } from "@/lib/analysis/forecast/what-if/editable";
import { object, release, workload } from "@/lib/analysis/pending/world.fixture";
import { unpacked } from "@/lib/analysis/snapshot/planted.fixture";
import { takeSnapshot } from "@/lib/analysis/snapshot/take";
import { sourceOf, stagedOn } from "@/lib/analysis/upgrade/staged.fixture";
import { telemetryOf } from "@/lib/cli/telemetry";
import { afterFailure } from "@/lib/holds/requests";
import { causeFor, holdOn } from "@/lib/reporting/audit/holds.fixture";
import { messageOf } from "@/lib/reporting/notifications/message";
import { Dashboard } from "./dashboard";
import { ReleasePages } from "./releases/pages";

/** Plants a secret where Holdfast can know it for one, repeats it elsewhere, and searches every output for it. */

const ID = "fleet-default/prod-1/shop/shop";
const secretWith = (name, data) => object("Secret", `shop/${name}`, { data: { conf: base64(data) } });
const own = (data) => labelled(secretWith("own", data));

/** Each gives the text that is repeated, and what makes it known as a secret. */
const ORIGINS = {
  "a value named like a credential": (word) => ({ text: word, config: { dbPassword: word } }),
  "a value that is part of a Secret's key": (word) => ({
    text: word,
    config: { motto: word },
    desired: [own(`word=${word}`)],
  }),
  "a Secret that was rotated by hand": (word) => ({ text: word, desired: [own("before")], live: [own(word)] }),
  "a Secret of someone else's": (word) => ({ text: word, others: [secretWith("theirs", word)] }),
  "a password in a Secret's file": (word) => ({
    text: word,
    others: [secretWith("env", `A=b\nDB_PASSWORD=${word}\n`)],
  }),
  "a password in a Secret's JSON": (word) => ({
    text: word,
    others: [secretWith("json", `{"password": "${word}", "a": 1}`)],
  }),
  "a password in a Secret's URL": (word) => ({ text: word, others: [secretWith("url", `redis://app:${word}@cache`)] }),
  "a token as a URL's user": (word) => ({ text: `https://${word}@git.example.com/shop` }),
  "a URL's password with an @": (word) => ({ text: `postgres://app:a@${word}@db/app` }),
  "a URL's password with a /": (word) => ({ text: `postgres://app:${word}/a@db/app` }),
  "a Slack webhook": (word) => ({ text: `https://hooks.slack.com/services/T000/B000/${word}` }),
  "a GitHub token": (word) => ({ text: `ghp_${word.padEnd(36, "0")}` }),
};

/** These can be recognised where nothing is known of a cluster. */
const SHAPES = Object.entries(ORIGINS).filter(([, origin]) => origin("a").text !== "a");

const FORMS = [(text) => text, (text) => `--notify=${text}`, (text) => JSON.stringify({ to: text }), base64];
const PLACES = ["env", "args", "annotation", "file", "values", "path", "rules", "storage", "name"];

function objectsWith(text, places) {
  const at = (place) => (places.includes(place) ? text : "plain");
  const containers = [
    {
      name: "main",
      env: [{ name: "GREETING", value: at("env") }],
      args: [at("args")],
      livenessProbe: { httpGet: { path: at("path") } },
    },
  ];
  const metadata = { annotations: { note: at("annotation") }, ...writtenBy("kubectl-edit", {}) };
  const spec = { rules: [{ to: at("rules") }], storage: { s3: { login: at("storage") } }, userName: at("name") };
  return [
    labelled(object("Widget", "shop/custom", { apiVersion: "example.com/v1", spec })),
    labelled(workload("Deployment", "shop/app", { containers })),
    labelled(object("ConfigMap", "shop/files", { metadata, data: { "app.ini": `[main]\nnote = ${at("file")}` } })),
  ];
}

async function outputsOf(source) {
  const pages = await pagesOf(source);
  const { rows } = await pages.list();
  const details = await Promise.all(rows.map((row) => pages.detail(row, { noise: "true" })));
  const values = await new ReleasePages(source).values({ right: { id: ID } });
  const { snapshot } = await takeSnapshot(source);
  return { report: await reportIn(source), rows, details, values, saved: [snapshot.management, ...snapshot.clusters] };
}

const words = fc.stringMatching(/^[a-z0-9]{8,20}$/).map((rest) => `Zq${rest}`);
const cases = fc.record({
  word: words,
  form: fc.constantFrom(...FORMS),
  places: fc.subarray(PLACES, { minLength: 1 }),
  isDeclared: fc.boolean(),
});

test.each(Object.entries(ORIGINS))("no output has %s, wherever it is repeated", async (_, origin) => {
  const check = async ({ word, form, places, isDeclared }) => {
    const { text, config = {}, desired = [], live = desired, others = [] } = origin(word);
    const [repeating, plain] = [objectsWith(form(text), places), objectsWith("", [])];
    const source = fleetWith({
      "prod-1": {
        desired: [...desired, ...(isDeclared ? repeating : plain)],
        live: [...live, ...others, ...(isDeclared ? objectsWith("edited", PLACES) : repeating)],
        record: { config: { ...config, note: places.includes("values") ? form(text) : "plain" } },
      },
    });
    const outputs = await outputsOf(source);
    expect(outputs.details.length > 0 || places.join() === "values").toBe(true);
    for (const [name, output] of Object.entries(outputs))
      expect(unpacked(JSON.stringify(output)).includes(word), `in ${name}`).toBe(false);
  };
  await fc.assert(fc.asyncProperty(cases, check), { seed: 1, numRuns: 15 });
});

test.each(SHAPES)("Fleet's own objects do not have %s in a snapshot or a what-if", async (_, origin) => {
  const { text } = origin("Zqplanted0");
  const inWorkspace = (kind, fields) =>
    object(kind, "fleet-default/extra", { apiVersion: "fleet.cattle.io/v1alpha1", ...fields });
  const objects = [
    inWorkspace("GitRepo", { spec: { repo: text } }),
    inWorkspace("Cluster", {
      metadata: { annotations: { note: text } },
      spec: { agentEnvVars: [{ name: "PROXY", value: text }] },
    }),
  ];
  const { snapshot } = await takeSnapshot(sourceOf(objects, []));
  expect(snapshot.management.objects.filter(({ metadata }) => metadata.name === "extra")).toHaveLength(2);
  const outputs = [snapshot.management, objects.map(editableText)];
  expect(unpacked(JSON.stringify(outputs))).not.toContain("Zqplanted");
});

test.each(SHAPES)("a log, a notification and a stored failure do not have %s", (_, origin) => {
  const text = `Cannot reach ${origin("Zqplanted0").text}`;
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  for (const format of ["text", "json"]) telemetryOf({ "log-format": format }, "gate").log(text, { cause: text });
  const hold = { cause: { ...causeFor("a/1"), text }, releases: ["shop"], clusters: ["a/1"], workspaces: ["a"] };
  const outputs = [
    ...write.mock.calls,
    messageOf({ path: "/deletions/a", holds: [hold] }, [], "id", "https://holdfast.example.com"),
    afterFailure(holdOn("a/1"), { text }, 0),
  ];
  expect(outputs).toHaveLength(4);
  for (const output of outputs) expect(JSON.stringify(output)).toMatch(/^(?!.*Zqplanted).*Cannot reach/);
});

test("a first install's values do not have what a Secret of its namespace holds", async () => {
  const management = stagedOn({
    files: { "Chart.yaml": "apiVersion: v2\nname: app\nversion: 2.0.0\n" },
    values: { note: "Zqplanted0" },
  });
  const withoutFiles = management.filter(({ kind }) => kind !== "Content");
  const { snapshot } = await takeSnapshot(
    sourceOf(withoutFiles, [release("other/other", []), secretWith("theirs", "Zqplanted0")]),
  );
  expect(unpacked(JSON.stringify(snapshot.management))).toMatch(/"note":\s*"masked-/);
  expect(unpacked(JSON.stringify(snapshot.management))).not.toContain("Zqplanted");
});

test("nor has an upgrade's page, or the saved copy of its bundle", async () => {
  const planted = Object.values(ORIGINS).map((origin, at) => origin(`Zqplanted${at}`));
  const files = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 2.0.0\n",
    "templates/all.yaml": `apiVersion: v1
kind: Secret
metadata: { name: own }
stringData: { conf: "word={{ .Values.motto }}" }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data: { notes: {{ join " " .Values.notes | quote }} }
`,
  };
  const values = Object.assign({ notes: planted.map(({ text }) => text) }, ...planted.map(({ config }) => config));
  const secrets = planted.flatMap(({ live = [], others = [] }) => [...live, ...others]);
  const source = sourceOf(stagedOn({ files, values }), [release("shop/app", []), ...secrets]);
  const dashboard = new Dashboard({ source, name: "test" });
  await dashboard.monitor.upgrades.settledItems();
  const detail = await dashboard.upgrade((await dashboard.upgrades(new URLSearchParams())).rows[0].id);
  const { key, parts } = detail.items[0].plans[0].upgrade;
  const comparisons = parts.map(({ id }) => dashboard.upgradePart(new URLSearchParams({ key, part: id })));
  const { snapshot } = await takeSnapshot(source);
  dashboard.close();
  expect(comparisons).toHaveLength(3);
  const all = JSON.stringify([detail, comparisons, snapshot.management, ...snapshot.clusters]);
  expect(unpacked(all).match(/Zqplanted\d/g)).toBeNull();
});
