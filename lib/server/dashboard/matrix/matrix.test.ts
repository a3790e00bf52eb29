import { describe, expect, test, vi } from "vitest";
import { labelled, reportOn } from "@/lib/analysis/drift-scan/drift.fixture";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import {
  bundle,
  cluster,
  controller,
  deployment,
  object,
  release,
  workload,
} from "@/lib/analysis/pending/world.fixture";
import { RunningVersions } from "@/lib/analysis/running/running";
import { contentWith } from "@/lib/analysis/upgrade/applied.fixture";
import { limitedSource } from "@/lib/cluster/limited-source";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { decodeRecord, encodeRecord } from "@/lib/helm/release";
import { Renderer } from "@/lib/render/renderer";
import { matrixSchema } from "../../views/matrix";
import { asCsv, asJson } from "./export";
import { MatrixPages } from "./pages";

const web = (image) => labelled(workload("Deployment", "shop/web", { containers: [{ name: "web", image }] }));
const contentOf = (version, image = `example/web:{{ .Values.tag | default "${version}" }}`) =>
  contentWith({
    "Chart.yaml": `apiVersion: v2\nname: web\nversion: ${version}\n`,
    "templates/web.yaml": `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec:\n  template:\n    spec:\n      containers:\n        - name: web\n          image: ${image}\n`,
  });
const CONTENTS = { "1.0.0": contentOf("1.0.0"), "2.0.0": contentOf("2.0.0") };
const idOf = (version, options = "o") => `${CONTENTS[version].metadata.name}:${options}`;

function record(version, { image = `example/web:${version}`, isFleets = true, ...more } = {}) {
  const annotations = isFleets ? { "fleet.cattle.io/bundle-id": "app" } : {};
  const secret = release("shop/app", [web(image)], more);
  const chart = { metadata: { name: "web", version, annotations } };
  return { ...secret, data: { release: encodeRecord({ ...decodeRecord(secret), chart }) } };
}

/** The bundle `app` on one cluster. With `records`, the cluster has a route. */
function site(name, { runs = "2.0.0", staged = runs, labels, paused, records, live, spec, status, ...more } = {}) {
  const own = cluster(name, labels, { paused });
  own.status.agent.lastSeen = "2030-01-01T00:00:00Z";
  const app = deployment("app", {
    on: name,
    objects: [web("")],
    spec: { deploymentID: idOf(runs), stagedDeploymentID: idOf(staged), paused, ...spec },
    status,
    ...more,
  });
  return { name, management: [own, app], downstream: records && [...records, ...(live ?? [])] };
}

function sourceOf(sites, more = Object.values(CONTENTS)) {
  const inventory = (objects) => ({ objects, gaps: [], exhaustive: true });
  return snapshotSource({
    management: inventory([controller("v0.16.1"), bundle("app"), ...sites.flatMap((one) => one.management), ...more]),
    clusters: new Map(
      sites.flatMap(({ name, downstream }) => (downstream ? [[`fleet-default/${name}`, inventory(downstream)]] : [])),
    ),
  });
}

const RENDERER = new Renderer();

async function matrixOf(source) {
  const driftScan = new DriftScan(source);
  await driftScan.settled();
  const render = vi.fn((input) => RENDERER.render(input));
  const running = new RunningVersions(source, { render }, driftScan);
  const pages = new MatrixPages(source, running);
  async function page(query = {}) {
    await pages.page(query);
    await running.worked();
    return matrixSchema.parse(await pages.page(query));
  }
  /** Of the first column, by the cluster's name. */
  async function cells(query) {
    const { rows, cells } = await page(query);
    return Object.fromEntries(rows.map(({ id, cells: [at] }) => [id.split("/")[1], cells[at]]));
  }
  return { pages, running, render, page, cells, names: async (query) => Object.keys(await cells(query)) };
}

const cellOf = async (one, more) => (await (await matrixOf(sourceOf([site("a", one)], more))).cells()).a;
const failedWith = (type) => [{ type, status: "False", message: "It quotes hunter2" }];
const textOf = async (chunks) => {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
};

describe("with a route", () => {
  test("what runs is the deployed revision, and neither the failed one nor what Fleet calls applied", async () => {
    const records = [record("1.0.0"), record("2.0.0", { revision: 2, status: "failed" })];
    const cell = await cellOf({ records, status: { release: "", conditions: failedWith("Installed") } });
    expect(cell).toMatchObject({
      from: "release",
      chart: { name: "web", version: "1.0.0" },
      images: ["example/web:1.0.0"],
      marks: ["failed", "behind"],
      why: "The agent could not deploy the new version.",
      unfinished: { status: "failed", chart: { version: "2.0.0" }, images: ["example/web:2.0.0"] },
    });
    expect(JSON.stringify(cell)).not.toContain("hunter2");
  });

  test.each([
    ["a first install that failed", [record("2.0.0", { status: "failed" })], /no revision/],
    ["a record that is gone", [object("ConfigMap", "shop/other")], /no record/],
    ["a corrupt record", [{ ...record("2.0.0"), data: { release: "AAAA" } }], /corrupt/],
  ])("%s has no version", async (_, records, unknown) => {
    const cell = await cellOf({ records });
    expect([cell.state, cell.chart, cell.images]).toEqual(["unknown", undefined, []]);
    expect(cell.unknown).toMatch(unknown);
  });

  test("a release that only has the bundle's name is not taken for it", async () => {
    const status = { appliedDeploymentID: "", release: "", resources: [] };
    const cell = await cellOf({ records: [record("1.0.0", { isFleets: false })], status });
    expect(cell).toMatchObject({ state: "not-installed", marks: ["behind"], wanted: { version: "2.0.0" } });
  });

  test("an upgrade by hand differs from the others, though it is newer", async () => {
    const byHand = [record("2.0.0", { status: "superseded" }), record("3.0.0", { revision: 2, isFleets: false })];
    const { cells } = await matrixOf(sourceOf([site("a", { records: byHand }), site("b")]));
    const { a, b } = await cells();
    expect(a).toMatchObject({ chart: { version: "3.0.0" }, marks: ["differs"], why: expect.stringMatching(/outside/) });
    expect(b.marks).toEqual([]);
  });

  test("an image that was changed by hand is marked, and found", async () => {
    const edited = site("a", { records: [record("2.0.0")], live: [web("example/web:hotfix")] });
    const { cells } = await matrixOf(sourceOf([edited, site("b")]));
    expect(await cells({ image: "web:hotfix" })).toEqual({
      a: expect.objectContaining({
        images: ["example/web:2.0.0"],
        driftedImages: ["example/web:hotfix"],
        marks: ["drifted"],
      }),
    });
  });

  test("a part of an image that came from a Secret is masked, also for a search", async () => {
    const records = [record("2.0.0", { image: "example/web:private-build", config: { tag: "private-build" } })];
    const options = { helm: { valuesFrom: [{ secretKeyRef: { name: "values" } }] } };
    const { pages, page, cells } = await matrixOf(sourceOf([site("a", { records, options })]));
    expect((await pages.page({})).cells).toMatchObject([{ images: [], isPending: true }]);
    expect((await cells()).a.images).toEqual([expect.stringMatching(/^example\/web:masked-/)]);
    expect(await page({ q: "private-build" })).toMatchObject({ matched: 0, unknown: 1 });
  });

  test("a revision that still runs after a failed deploy may have had a Secret that the new options lack", async () => {
    const earlier = record("1.0.0", { image: "example/web:Private-Build", config: { tag: "Private-Build" } });
    const records = [earlier, record("2.0.0", { revision: 2, status: "failed" })];
    const cell = await cellOf({ records, status: { release: "", conditions: failedWith("Installed") } });
    expect(cell.images).toEqual([expect.stringMatching(/^example\/web:masked-/)]);
  });
});

describe("with no route", () => {
  test("the applied version is rendered, once for all the clusters that share it", async () => {
    const behind = site("c", { runs: "1.0.0", staged: "2.0.0", paused: true });
    const { pages, cells, render } = await matrixOf(sourceOf([site("a"), site("b"), behind]));
    expect(await pages.page({})).toMatchObject({ isPending: true, pending: 3, unknown: 3 });
    const { a, c } = await cells();
    expect(a).toMatchObject({ from: "fleet", chart: { version: "2.0.0" }, images: ["example/web:2.0.0"], marks: [] });
    expect(c).toMatchObject({
      chart: { version: "1.0.0" },
      images: ["example/web:1.0.0"],
      wanted: { version: "2.0.0" },
      marks: ["behind"],
      why: "The cluster is paused.",
    });
    expect(await pages.page({})).toMatchObject({ isPending: false, unknown: 0 });
    expect(render).toHaveBeenCalledTimes(2);
  });

  test("a held version is not shown in the place of one whose files are gone", async () => {
    const metadata = { annotations: { [HELD_UPGRADE.entry]: "1", [HELD_UPGRADE.from]: idOf("1.0.0") } };
    const held = { staged: "2.0.0", spec: { deploymentID: "" }, status: { appliedDeploymentID: idOf("1.0.0") } };
    const { cells, page } = await matrixOf(sourceOf([site("a", { ...held, metadata })], [CONTENTS["2.0.0"]]));
    const { a } = await cells();
    expect([a.state, a.chart, a.images, a.wanted.version]).toEqual(["unknown", undefined, [], "2.0.0"]);
    expect(a).toMatchObject({ why: "Holdfast holds its new version.", unknown: expect.stringMatching(/removed/) });
    expect(await page({ q: "2.0.0" })).toMatchObject({ matched: 0, unknown: 1 });
  });

  test("a version that the agent gave up on does not run, though it is called applied", async () => {
    const cell = await cellOf({ status: { release: "", conditions: failedWith("Installed") } });
    expect([cell.state, cell.chart, cell.marks]).toEqual(["unknown", undefined, ["failed", "behind"]]);
  });

  test("while the agent fails at a new version, the earlier one runs, and perhaps a part of the new", async () => {
    const cell = await cellOf({ status: { appliedDeploymentID: idOf("1.0.0"), conditions: failedWith("Deployed") } });
    expect(cell).toMatchObject({
      chart: { version: "1.0.0" },
      wanted: { version: "2.0.0" },
      marks: ["failed", "behind"],
    });
    expect(cell.unknown).toMatch(/a part of the new/);
  });

  test("values on the cluster leave the chart known, and the images not", async () => {
    const cell = await cellOf({ options: { helm: { valuesFrom: [{ configMapKeyRef: { name: "values" } }] } } });
    expect(cell).toMatchObject({
      chart: { version: "2.0.0" },
      images: [],
      unknown: expect.stringMatching(/ConfigMap/),
    });
  });

  test("a pinned chart of a repository is known without its files", async () => {
    const helm = { repo: "oci://example.com/charts/web", version: "1.7.0" };
    expect((await cellOf({ options: { helm } }, [])).chart).toEqual({ name: "web", version: "1.7.0" });
  });

  test("an image that depends on the cluster is left out", async () => {
    const content = contentOf("2.0.0", "kubectl:{{ .Capabilities.KubeVersion.Minor }}");
    const id = `${content.metadata.name}:o`;
    const cell = await cellOf({ spec: { deploymentID: id, stagedDeploymentID: id } }, [content]);
    expect(cell).toMatchObject({ images: [], unknown: expect.stringMatching(/depend/) });
  });

  test("containers that Fleet reports as changed put the images in doubt", async () => {
    const { spec } = web("example/web:2.0.0");
    const cell = await cellOf({ status: { modifiedStatus: [reportOn(web(""), { patch: { spec } })] } });
    expect(cell).toMatchObject({ images: ["example/web:2.0.0"], unknown: expect.stringMatching(/another image/) });
  });
});

describe("the table", () => {
  const routed = (name, runs, more) => site(name, { runs, records: [record(runs, more)], ...more?.site });

  test("what is usual comes from the clusters that are not behind, and a registry is no version", async () => {
    const waiting = { site: { staged: "2.0.0" } };
    const mirrored = routed("d", "2.0.0", { image: "eu.example.com/mirror/web:2.0.0" });
    const tagged = routed("e", "2.0.0", { image: "example/web:1.9" });
    const behind = ["a", "b", "f", "g"].map((name) => routed(name, "1.0.0", waiting));
    const { page, cells } = await matrixOf(sourceOf([...behind, routed("c", "2.0.0"), mirrored, tagged]));
    expect((await page()).columns.rows).toMatchObject([{ usual: { version: "2.0.0" }, clusters: 7, odd: 5 }]);
    const { a, c, d, e } = await cells();
    expect([a.marks, c.marks, d.marks, e.marks]).toEqual([["behind"], [], [], ["differs"]]);
    expect([e.isChartOdd, e.oddImages]).toEqual([false, ["example/web:1.9"]]);
  });

  const fleet = () =>
    sourceOf([
      ...Array.from({ length: 60 }, (_, at) =>
        routed(`s${at}`, "2.0.0", { site: { labels: { region: at % 2 ? "north" : "south" } } }),
      ),
      routed("z", "1.0.0", { image: "nginx:1.25", site: { labels: { note: "=cmd()" } } }),
    ]);

  test("equal clusters are folded, odd ones first, and can be listed and grouped", async () => {
    const { page } = await matrixOf(fleet());
    const folded = await page();
    expect(folded).toMatchObject({ isFolded: true, total: 61, labels: ["note", "region"] });
    expect(folded.rows.map(({ clusterCount }) => clusterCount)).toEqual([1, 60]);
    expect((await page({ group: "region" })).rows.map(({ group }) => group)).toEqual([
      { value: "north", clusters: 30, odd: 0 },
      { value: "south", clusters: 30, odd: 0 },
      { clusters: 1, odd: 1 },
    ]);
    const second = await page({ group: "region", like: "fleet-default/s1", page: "9" });
    expect([second.matched, second.page, second.rows[0].id]).toEqual([30, 2, "fleet-default/s51"]);
    expect((await page({ group: "constructor" })).rows[0].group).toEqual({ clusters: 61, odd: 1 });
  });

  test("is searched by image as a scanner writes it, and by chart, label and mark", async () => {
    const { names, page } = await matrixOf(fleet());
    for (const query of [
      { image: " docker.io/library/NGINX:1.25 " },
      { q: "nginx app" },
      { q: "web-1.0.0" },
      { q: "note= web 1.0.0" },
      { only: "odd" },
      { cluster: "fleet-default/z", bundle: "fleet-default/app" },
    ])
      expect(await names(query), JSON.stringify(query)).toEqual(["z"]);
    expect(await names({ image: "north" })).toEqual([]);
    await expect(page({ q: Array.from({ length: 31 }, (_, at) => at).join(" ") })).rejects.toThrow(/at most 30 words/);
  });

  test("is exported with a line for each deployment, and no formula", async () => {
    const { pages } = await matrixOf(fleet());
    const lines = (await textOf(asCsv(await pages.lines({ group: "note", only: "odd" })))).split("\r\n");
    expect(lines).toHaveLength(3);
    expect(lines[1]).toContain(`"fleet-default/z","'=cmd()","fleet-default/app","chart","web","1.0.0","nginx:1.25"`);
    const exported = async (query) => JSON.parse(await textOf(asJson(await pages.lines(query)))).deployments;
    expect(await exported({})).toHaveLength(61);
    expect(await exported({ like: "fleet-default/s0" })).toHaveLength(60);
    expect(await exported({ q: "nothing" })).toEqual([]);
  });

  test("the agents' bundles share a column, unlike a bundle from git that takes such a name", async () => {
    const agentOn = (on) => {
      const own = deployment(`fleet-agent-${on}`, { on });
      delete own.metadata.labels["fleet.cattle.io/repo-name"];
      return own;
    };
    const more = [agentOn("a"), agentOn("b"), deployment("fleet-agent-x", { on: "a" })];
    const { columns, rows } = await (
      await matrixOf(sourceOf([routed("a", "2.0.0"), routed("b", "2.0.0")], more))
    ).page();
    expect(columns.rows.map(({ id }) => id)).toEqual([
      "fleet-agent",
      "fleet-default/app",
      "fleet-default/fleet-agent-x",
    ]);
    expect(rows[1].agentBundle).toBe("fleet-default/fleet-agent-b");
  });

  test("follows a change of the fleet", async () => {
    let now = sourceOf([routed("a", "1.0.0"), routed("b", "1.0.0")]);
    const { cells } = await matrixOf({ ...now, fleet: () => now.fleet(), cluster: (id) => now.cluster(id) });
    expect(Object.keys(await cells())).toEqual(["a", "b"]);
    now = sourceOf([routed("a", "2.0.0")]);
    expect(await cells()).toEqual({ a: expect.objectContaining({ images: ["example/web:2.0.0"] }) });
  });

  test("someone who is limited to a workspace learns nothing of another's clusters, not even what is usual", async () => {
    const elsewhere = ["x", "y"].map((name) => site(name, { labels: { hush: "1" } }));
    for (const { management } of elsewhere) management[0].metadata.namespace = "other";
    const source = sourceOf([routed("a", "1.0.0"), ...elsewhere]);
    const { running, cells } = await matrixOf(source);
    expect((await cells()).a.marks).toEqual(["differs"]);
    const limited = await new MatrixPages(limitedSource(source, ["fleet-default"]), running).page({});
    expect(limited).toMatchObject({ total: 1, cells: [{ marks: [] }] });
    expect(JSON.stringify(limited)).not.toMatch(/other|hush|2\.0\.0/);
  });
});
