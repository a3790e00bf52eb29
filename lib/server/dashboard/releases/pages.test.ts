import { expect, test } from "vitest";
import { cluster, deployment, hook, object } from "@/lib/analysis/pending/world.fixture";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { encodeRecord } from "@/lib/helm/release";
import { ReleasePages } from "./pages";

const FLEETS = { "fleet.cattle.io/bundle-id": "shop", "catalog.cattle.io/certified": "rancher" };
const RANCHERS = { "catalog.cattle.io/certified": "rancher" };

const stored = (name, revision, release) =>
  object("Secret", `apps/sh.helm.release.v1.${name}.v${revision}`, { type: "helm.sh/release.v1", data: { release } });

function revision(name, version, { annotations, defaults, ...record } = {}) {
  const chart = { metadata: { name, version: `1.0.${version}`, annotations }, values: defaults };
  const info = { status: "deployed" };
  return stored(name, version, encodeRecord({ name, namespace: "apps", version, info, chart, ...record }));
}

const job = (name, image) => hook(object("Job", name, { spec: { image } }), ["pre-upgrade"]);
const login = (password) => hook(object("Secret", "login", { stringData: { password } }), ["pre-upgrade"]);
const logs = (clusterId) =>
  revision("logs", 1, { annotations: RANCHERS, config: { global: { cattle: { clusterId } } } });
const inventory = (...objects) => ({ objects, gaps: [], exhaustive: true });
const ranchers = (name, id) => cluster(name, { "management.cattle.io/cluster-name": id });

const releases = new ReleasePages(
  snapshotSource({
    management: inventory(ranchers("prod-1", "c-1"), ranchers("prod-2", "c-2"), cluster("edge"), deployment("shop")),
    clusters: new Map([
      [
        "fleet-default/prod-1",
        inventory(
          revision("shop", 1, {
            annotations: FLEETS,
            defaults: { tag: "v1", size: 1 },
            config: { size: 2, password: "first-secret" },
            hooks: [job("migrate", "v1"), job("old", "v1"), login("first-hook-secret")],
          }),
          revision("shop", 2, {
            annotations: FLEETS,
            defaults: { tag: "v2", size: 1 },
            config: { size: 3, password: "second-secret" },
            hooks: [job("migrate", "v2"), job("new", "v1"), login("second-hook-secret")],
          }),
          logs("c-1"),
          revision("twins", 1, { hooks: [job("same", "a"), job("same", "b"), { ...job("bad"), manifest: "[" }] }),
          revision("broken", 1),
          stored("broken", 2, "AAAA"),
        ),
      ],
      ["fleet-default/prod-2", inventory(logs("c-2"))],
    ]),
  }),
);

const idOf = (name, on = "prod-1") => `fleet-default/${on}/apps/${name}`;
const query = (fields) => new URLSearchParams(fields);
const lines = ({ differences }) => differences.map(({ verdict, path }) => `${verdict} ${path}`).sort();
const SHOP = { id: idOf("shop") };

test("the list has every release, with its origin", () => {
  const rows = releases.list(query({ cluster: "fleet-default/prod-1" })).rows;
  expect(rows.map(({ name, origin, status, bundle }) => [name, origin, status, bundle])).toEqual([
    ["broken", "helm", "corrupt", undefined],
    ["logs", "rancher", "deployed", undefined],
    ["shop", "fleet", "deployed", "fleet-default/shop"],
    ["twins", "helm", "deployed", undefined],
  ]);
});

test("the detail has the revisions, corrupt ones too, and the peers", async () => {
  expect(await releases.detail(query({ id: idOf("broken") }))).toMatchObject({
    status: "corrupt",
    revisions: [{ revision: 2, problem: expect.stringContaining("not gzipped") }, { chart: "broken 1.0.1" }],
  });
  expect((await releases.detail(query({ id: idOf("logs") }))).peers).toMatchObject([{ id: idOf("logs", "prod-2") }]);
});

test("two revisions differ in their values and in a default, and a changed password is masked", async () => {
  const comparison = await releases.values({ left: { ...SHOP, revision: 1 }, right: SHOP });
  expect(lines(comparison)).toEqual(["drift /password", "drift /size", "drift /tag"]);
  expect(comparison.right).toMatch(/^password: masked-\w+\nsize: 3\ntag: v2\n$/);
  expect(JSON.stringify(comparison)).not.toContain("-secret");
});

test("without a left side, the defaults are compared with what is in effect", async () => {
  const { differences, right } = await releases.values({ right: SHOP });
  expect(differences.find(({ path }) => path === "/size")).toMatchObject({ desired: "1", live: "3" });
  expect(right).toContain("tag: v2");
});

test("between clusters, Rancher's keys show only as noise", async () => {
  const request = { left: { id: idOf("logs", "prod-2") }, right: { id: idOf("logs") } };
  const [quiet, noisy] = [await releases.values(request), await releases.values({ ...request, noise: true })];
  expect(lines(quiet)).toEqual(["injected /global/cattle/clusterId"]);
  expect(quiet.left).toBe(quiet.right);
  expect(noisy.right).toContain("c-1");
});

test("a pasted file is held against the chart's defaults, and its own secrets are masked", async () => {
  const text = "size: 3\ntag: v2\npassword: pasted-secret\nargs: [--login=pasted-secret]";
  const comparison = await releases.values({ left: { text }, right: SHOP, noise: true });
  expect(lines(comparison)).toEqual(["drift /args", "drift /password", "equivalent /tag"]);
  expect(JSON.stringify(comparison)).not.toContain("-secret");
});

test("hooks are compared with the revision before", async () => {
  const answer = await releases.hooks(query(SHOP));
  expect(answer).toMatchObject({ revision: 2, from: 1 });
  expect(answer.hooks.map(({ name, change, comparison }) => [name, change, ...lines(comparison)])).toEqual([
    ["login", "changed", "drift /stringData/password"],
    ["migrate", "changed", "drift /spec/image"],
    ["new", "added", "drift "],
    ["old", "removed", "drift "],
  ]);
  expect(JSON.stringify(answer)).not.toContain("-secret");
});

test("hooks that share a name are all listed, and one that cannot be read is unknown", async () => {
  const { from, hooks } = await releases.hooks(query({ id: idOf("twins") }));
  expect(from).toBeUndefined();
  expect(hooks.map(({ comparison }) => lines(comparison))).toEqual([["unknown "], [], []]);
  expect(new Set(hooks.map(({ key }) => key)).size).toBe(3);
});

test.each([
  [undefined, 400, /body/],
  [{ right: { id: "shop" } }, 400, /right\.id/],
  [{ right: { id: "fleet-default/prod-1/../shop" } }, 400, /right\.id/],
  [{ right: { ...SHOP, revision: 1.5 } }, 400, /right\.revision/],
  [{ right: SHOP, left: { text: "a: 1\nb: c: d" } }, 400, /line 2/],
  [{ right: SHOP, left: { text: "[".repeat(1_000) } }, 413, /limit/],
  [{ right: { ...SHOP, revision: 9 } }, 404, /Revision 9 is not stored/],
  [{ right: { id: idOf("none") } }, 404, /no release/],
  [{ right: { id: idOf("shop", "none") } }, 404, /no cluster/],
  [{ right: { id: idOf("shop", "edge") } }, 0, /holds nothing of the cluster/],
  [{ right: { id: idOf("broken") } }, 0, /corrupt/],
])("values: case %# fails with its cause", async (body, status, message) => {
  await expect(releases.values(body)).rejects.toMatchObject({ status, message: expect.stringMatching(message) });
});

test("a revision in a query must be a number", async () => {
  await expect(releases.hooks(query({ ...SHOP, from: "x" }))).rejects.toMatchObject({ status: 400 });
});

test("the filter offers each cluster that has a release", () => {
  expect(releases.clusters()).toEqual({ clusters: ["fleet-default/prod-1", "fleet-default/prod-2"] });
});
