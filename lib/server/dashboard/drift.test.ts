import { describe, expect, test } from "vitest";
import {
  base64,
  fleetWith,
  labelled,
  login,
  pagesOf,
  reportIn,
  reportOn,
  settings,
  writtenBy,
} from "@/lib/analysis/drift-scan/drift.fixture";
import { object, release, workload } from "@/lib/analysis/pending/world.fixture";

const app = (container, spec = {}) =>
  labelled(workload("Deployment", "shop/app", { containers: [{ name: "main", ...container }] }, spec));
const changedLines = ({ left, right }) => {
  const only = (a, b) =>
    a
      .split("\n")
      .filter((line) => !b.split("\n").includes(line))
      .map((line) => line.trim());
  return [only(left, right), only(right, left)];
};

test("the same drift on 200 clusters is one row, and another value is another row", async () => {
  const on = (image, password) => ({
    desired: [app({ image: "app:1" }), login(password)],
    live: [app({ image }), login(`${password}!`)],
  });
  const same = Array.from({ length: 200 }, (_, index) => [`prod-${index}`, on("app:2", `password-${index}`)]);
  const pages = await pagesOf(fleetWith({ ...Object.fromEntries(same), odd: on("app:3", "password") }));
  const { rows, coverage } = await pages.list();
  expect(coverage).toMatchObject({ checked: 201, objects: 402 });
  expect(rows.map(({ name, clusterCount }) => `${name} ${clusterCount}`).sort()).toEqual([
    "app 1",
    "app 200",
    "login 201",
  ]);
  expect((await pages.list({ cluster: "fleet-default/prod-150" })).matched).toBe(2);
  expect((await pages.detail(rows.find(({ clusterCount }) => clusterCount === 200))).clusters).toHaveLength(200);
});

test("without noise the texts differ only in the drift, and each difference has its line", async () => {
  const env = (names) => names.map((name) => ({ name, value: "1" }));
  const desired = app({ image: "app:1", env: env(["A", "B", "C"]), resources: { limits: { cpu: "1000m" } } });
  const live = app({
    image: "app:1",
    env: [...env(["B"]), { name: "C", value: "2" }],
    resources: { limits: { cpu: "1" } },
    imagePullPolicy: "IfNotPresent",
  });
  const pages = await pagesOf(fleetWith({ "prod-1": { desired: [desired], live: [live] } }));
  const [row] = (await pages.list()).rows;
  const { comparison } = await pages.detail(row);
  expect(changedLines(comparison)).toEqual([["- name: A"], ['value: "2"']]);
  const edit = comparison.differences.find(({ path }) => path.endsWith("/env/2/value"));
  expect([
    comparison.left.split("\n")[edit.leftLine - 1].trim(),
    comparison.right.split("\n")[edit.rightLine - 1].trim(),
  ]).toEqual(['value: "1"', 'value: "2"']);
  expect(changedLines((await pages.detail(row, { noise: "true" })).comparison)[1]).toEqual(
    expect.arrayContaining(['cpu: "1"', "imagePullPolicy: IfNotPresent"]),
  );
});

test("any two clusters can be compared, also a clean one, and an unreachable one says why not", async () => {
  const service = (port, clusterIP) =>
    labelled(object("Service", "shop/web", { spec: { clusterIP, ports: [{ name: "http", port }] } }));
  const on = (live) => ({ desired: [service(80)], live: [live] });
  const pages = await pagesOf(fleetWith({ a: on(service(81, "10.0.0.1")), b: on(service(80, "10.0.0.2")), c: {} }));
  const [row] = (await pages.list()).rows;
  const { comparison, comparable } = await pages.detail(row, { against: "fleet-default/b" });
  expect(comparable).toEqual(["fleet-default/b", "fleet-default/c"]);
  expect(changedLines(comparison)).toEqual([["port: 81"], ["port: 80"]]);
  const noisy = (await pages.detail(row, { against: "fleet-default/b", noise: "true" })).comparison;
  expect(noisy.differences.find(({ path }) => path === "/spec/clusterIP").verdict).toBe("controller");
  await expect(pages.detail(row, { against: "fleet-default/c" })).rejects.toThrow(/holds nothing/);
  await expect(pages.detail(row, { against: "fleet-default/z" })).rejects.toMatchObject({ status: 400 });
});

describe("no secret value is in any answer", () => {
  async function everythingOf(source) {
    const pages = await pagesOf(source);
    const rows = [...(await pages.list()).rows, ...(await pages.list({ state: "false-alarm" })).rows];
    const queries = [
      {},
      { noise: "true" },
      { against: "fleet-default/b" },
      { against: "fleet-default/b", noise: "true" },
    ];
    const details = await Promise.all(
      rows.flatMap((row) => queries.map((query) => pages.detail(row, query).catch(String))),
    );
    const text = JSON.stringify([rows, details, await reportIn(source)]);
    expect(text).not.toMatch(new RegExp(`LEAK|${base64("LEAK-LEAK").slice(0, 5)}`));
    return { rows, text };
  }

  test("a Secret shows which keys changed", async () => {
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "LEAK-applied" };
    const live = login("LEAK-new");
    const edited = { ...live, metadata: { ...live.metadata, annotations } };
    const reports = [reportOn(live, { patch: { data: { password: base64("LEAK-old") } } })];
    const desired = [{ ...login(""), data: undefined, stringData: { user: "app", password: "LEAK-old" } }];
    const { rows } = await everythingOf(
      fleetWith({ a: { desired, live: [edited], reports }, b: { desired, live: [login("LEAK-old")] }, c: { reports } }),
    );
    expect(rows.map(({ summary }) => summary).sort()).toEqual([
      "key password: a secret value changed",
      "key password: should be [masked]",
    ]);
  });

  test("a credential is masked wherever a chart put it, and so is what was typed in its place", async () => {
    const file = (password, size) => settings("a", { "app.ini": `pool = ${size}\nlogin = ${password}\n` });
    const world = (live) => ({
      desired: [file("LEAK-old", 5), app({ args: ["--login=LEAK-old"] })],
      record: { config: { db: { password: "LEAK-old" } } },
      live,
    });
    const { text } = await everythingOf(
      fleetWith({
        a: world([
          file("LEAK-new", 5),
          app({ args: ["--login=LEAK-new"], env: [{ name: "API_TOKEN", value: "LEAK" }] }),
        ]),
        b: world([file("LEAK-old", 77)]),
        c: {
          reports: [
            reportOn(file(), { patch: { data: file("LEAK-old", 5).data } }),
            reportOn(app(), { patch: { spec: app({ args: ["LEAK-old"] }).spec } }),
          ],
        },
      }),
    );
    expect(text).toContain("pool = 77");
  });

  test.each([
    ["only its keys, while it is as it was at the deploy", "2029-12-31T00:00:00Z", true],
    ["every value, once it has changed", "2030-01-02T00:00:00Z", false],
  ])("a valuesFrom Secret masks %s", async (_, time, showsOthers) => {
    const desired = [settings("a", { host: "LEAK-host", colour: "orange" })];
    const info = { status: "deployed", last_deployed: "2030-01-01T00:00:00Z" };
    const values = object("Secret", "shop/values", {
      data: { "values.yaml": base64("host: LEAK-host") },
      metadata: writtenBy("kubectl", {}, time),
    });
    const { text } = await everythingOf(
      fleetWith({
        a: {
          records: [release("shop/shop", desired, { info, config: { host: "LEAK-host", colour: "orange" } })],
          live: [values, settings("a", { host: "LEAK-host", colour: "purple" })],
          options: { helm: { valuesFrom: [{ secretKeyRef: { name: "values" } }] } },
        },
      }),
    );
    expect(text.includes("orange")).toBe(showsOthers);
  });
});
