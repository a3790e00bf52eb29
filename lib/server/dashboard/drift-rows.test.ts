import { expect, test } from "vitest";
import { fleetWith, labelled, login, pagesOf, reportIn, reportOn } from "@/lib/analysis/drift-scan/drift.fixture";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { foundIn } from "@/lib/analysis/drift-scan/found";
import { object } from "@/lib/analysis/pending/world.fixture";
import { driftText } from "@/lib/cli/drift-text";
import { currentRowId, groupsOf, searchWordsOf } from "./drift-rows";

const env = (variables) => Object.entries(variables).map(([name, value]) => ({ name, value }));
const web = (api = {}, before = [], metadata = {}) =>
  labelled({
    ...object("Deployment", "shop/web", { metadata }),
    apiVersion: "apps/v1",
    spec: { template: { spec: { containers: [...before, { name: "api", image: "shop/api:1.4", ...api }] } } },
  });
const EDITED = { image: "shop/api:1.5" };

const fleetOf = (desired, ...lives) =>
  fleetWith(Object.fromEntries(lives.map((live, at) => [`prod-${at + 1}`, { desired: [desired], live: [live] }])));

async function groupsIn(source) {
  const scan = new DriftScan(source);
  await scan.settled();
  return groupsOf(foundIn(scan));
}
const idsOf = async (desired, ...lives) => [...(await groupsIn(fleetOf(desired, ...lives))).keys()];
const said = ({ differences }) =>
  differences.filter(({ verdict }) => verdict !== "equivalent").map(({ place, change }) => `${place}: ${change}`);

test("a row, its page and the command say the same changes, and count them alike", async () => {
  const source = fleetOf(web(), web({ ...EDITED, env: env({ A: "1", B: "2" }) }, [], { annotations: { note: "x" } }));
  const pages = await pagesOf(source);
  const [row] = (await pages.list()).rows;
  expect(row.summary).toBe(
    "image of container api: 1.4 → 1.5; annotation note: added (x); env A of container api: added (1); and 1 more",
  );
  const { reason, comparison } = await pages.detail(row);
  expect(reason).toBe("It differs from its release in 4 places: 1 changed, 3 added.");
  expect(said(comparison)).toHaveLength(4);
  expect(comparison.differences[0]).toMatchObject({ path: "/spec/template/spec/containers/0/image" });
  expect(driftText(await reportIn(source))).toContain("\n    env B of container api: added (2)\n");
  const [group] = (await groupsIn(source)).values();
  expect(searchWordsOf(group[0])).toEqual(
    expect.arrayContaining(["/spec/template/spec/containers/0/image", "env B of container api: added (2)"]),
  );
});

test("a changed password is said without its value or its mask", async () => {
  const pages = await pagesOf(fleetOf(login("first-secret"), login("second-secret"), login("third-secret")));
  expect((await pages.list()).rows).toMatchObject([
    { summary: "key password: a secret value changed", clusterCount: 2 },
  ]);
});

test("with no route, the items of Fleet's list are named, and none is blamed", async () => {
  const reports = [reportOn(web(), { patch: { spec: web({}, [{ name: "proxy" }]).spec } })];
  const pages = await pagesOf(fleetWith({ edge: { desired: [web()], reports } }));
  expect((await pages.list()).rows[0].summary).toBe(
    "containers of the pods: should be proxy, api as declared (Fleet does not say which part differs)",
  );
});

test("two clusters' variables are compared by name", async () => {
  const desired = web({ env: env({ A: "1", B: "2" }) });
  const pages = await pagesOf(fleetOf(desired, web({ env: env({ B: "3", C: "4" }) }), desired));
  const [row] = (await pages.list()).rows;
  for (const noise of ["false", "true"])
    expect(said((await pages.detail(row, { against: "fleet-default/prod-2", noise })).comparison)).toEqual([
      "env B of container api: 3 → 2",
      "env C of container api: removed (was 4)",
      "env A of container api: added (1)",
    ]);
});

test("an id does not depend on the order of keys or items, or on the time of a deletion", async () => {
  const desired = web({ env: env({ A: "1" }) });
  const extra = { name: "B", value: "2" };
  const ids = await idsOf(desired, web({ env: [...env({ A: "1" }), extra], workingDir: "/a" }));
  expect(ids).toHaveLength(1);
  expect(await idsOf(desired, web({ workingDir: "/a", env: [{ value: "2", name: "B" }, ...env({ A: "1" })] }))).toEqual(
    ids,
  );
  const deleted = ["01", "02"].map((day) => web({}, [], { deletionTimestamp: `2030-01-${day}T00:00:00Z` }));
  expect(await idsOf(web(), ...deleted)).toHaveLength(1);
});

test("the id of a row that has changed again leads to the object's row on that cluster", async () => {
  const [id] = await idsOf(web(), web(EDITED));
  const groups = await groupsIn(fleetOf(web(), web({ image: "shop/api:1.6" }), web({ image: "shop/api:1.7" })));
  expect(groups.has(id)).toBe(false);
  expect(groups.get(currentRowId(groups, id, ["fleet-default/prod-2"]))).toMatchObject([
    { cluster: "fleet-default/prod-2" },
  ]);
  expect(currentRowId(groups, id, ["fleet-default/mended"])).toBe(id);
  const others = await groupsIn(fleetOf(login("first-secret"), login("second-secret")));
  expect(currentRowId(others, id)).toBe(id);
});
