import { expect, test } from "vitest";
import { object, release, storage, workload } from "@/lib/analysis/pending/world.fixture";
import { decodeRevisions } from "@/lib/helm/release";
import { baselineOf } from "./baseline";
import { upgrade } from "./upgrade.fixture";

const app = (container) => workload("Deployment", "shop/app", { containers: [{ name: "main", ...container }] });
const given = (variables) => ({ env: Object.entries(variables).map(([name, value]) => ({ name, value })) });

function withValues(values, [oldDefaults, newDefaults], [from, to]) {
  const baseline = baselineOf(decodeRevisions([release("shop/app", [from], { config: values })]).records);
  baseline.record.chart = { metadata: { version: "1.0.0" }, values: oldDefaults };
  const rendered = { chart: { metadata: { version: "2.0.0" }, values: newDefaults } };
  return upgrade({ from: [from], to: [to], baseline, rendered, values }).findings.map(({ code, field }) => [
    code,
    field,
  ]);
}

const [FLAT, NESTED] = [{ auth: { on: false, user: "" } }, { auth: { client: { on: false, user: "" } } }];
const named = app(given({ NAME: "carol" }));

test.each([
  ["a switch that is renamed", { auth: { on: true } }, [app(), app()], "auth.on"],
  ["a text that reaches no object any more", { auth: { user: "carol" } }, [named, app()], "auth.user"],
  ["a subchart's text that reaches no object any more", { db: { user: "carol" } }, [named, app()], "db.user"],
  ["an old name that the chart still honours", { auth: { user: "carol" } }, [named, named], undefined],
  ["a renamed switch that was at its default", { auth: { on: false } }, [app(), app()], undefined],
])("values with %s", (_, values, sides, field) =>
  expect(withValues(values, [FLAT, NESTED], sides)).toEqual(field ? [["setting-ignored", field]] : []),
);

test("a ConfigMap that stays, and that its program is no longer told to read", () => {
  const pools = object("ConfigMap", "shop/pools", { data: { config: "a" } });
  const told = (...args) => [pools, app({ args })];
  expect(upgrade({ from: told("--config=pools"), to: told() }).warnings).toEqual(["setting-ignored"]);
  expect(upgrade({ from: told("--config=pools"), to: told("--settings", "pools") }).warnings).toEqual([]);
});

const store = (image, variables = {}) =>
  workload(
    "StatefulSet",
    "shop/db",
    { containers: [{ name: "db", image, volumeMounts: [{ name: "data", mountPath: "/data" }], ...given(variables) }] },
    { volumeClaimTemplates: [{ metadata: { name: "data" } }] },
  );

test.each([
  [{ POSTGRES_USER: "shop" }, { POSTGRES_USER: "app" }, ["data-account"]],
  [{}, { POSTGRES_DB: "orders" }, ["data-account"]],
  [{ POSTGRESQL_USERNAME: "shop" }, { POSTGRES_USER: "shop" }, []],
  [{}, { POSTGRES_USER: "postgres" }, []],
])("a database that goes from %j to %j", (before, after, warnings) =>
  expect(upgrade({ from: [store("postgres:16", before)], to: [store("postgres:16", after)] }).warnings).toEqual(
    warnings,
  ),
);

test.each(
  [
    ["made its data", {}, {}, "7.0.14", "routine"],
    ["has been changed since", { generation: 2 }, {}, "7.0.14", "unknown"],
    ["found an older claim", {}, { creationTimestamp: "2029-01-01T00:00:00Z" }, "7.0.14", "unknown"],
    ["made its data, and would skip a release", {}, {}, "6.0.9", "outage"],
  ].map(([name, ofStore, ofClaim, version, risk]) => ({ name, ofStore, ofClaim, version, risk })),
)("MongoDB goes to 8.0 from a version that $name", ({ ofStore, ofClaim, version, risk }) => {
  const made = (it, more) => ({
    ...it,
    metadata: { ...it.metadata, creationTimestamp: "2030-01-01T00:00:00Z", ...more },
  });
  const [claim, volume] = storage("shop/data-db-0");
  const old = store(`mongo:${version}`);
  const live = [
    made(old, ofStore),
    made(claim, ofClaim),
    made(volume, { annotations: { "pv.kubernetes.io/provisioned-by": "disk" } }),
  ];
  expect(upgrade({ from: [old], to: [store("mongo:8.0.1")], live }).risk).toBe(risk);
});
