import { expect, test } from "vitest";
import { sourceWith } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { cluster, deployment, release } from "@/lib/analysis/pending/world.fixture";
import { limitedSource } from "@/lib/cluster/limited-source";
import { searchIn } from "./search";

const NOTHING = { deletions: [], upgrades: [], reviews: [] };
const far = cluster("far-1");
const source = sourceWith(
  [
    ...["eu-prod-1", "prod-10", "edge"].map((name) => cluster(name)),
    cluster("c-m-abc12", { "management.cattle.io/cluster-display-name": "Oslo", tier: "gold" }),
    deployment("infra-shop", { on: "edge" }),
    { ...far, metadata: { ...far.metadata, namespace: "lab" } },
  ],
  {
    downstream: [
      release("shop/infra-shop", []),
      release("ops/cache", [], { chart: "redis" }),
      ...Array.from({ length: 9 }, (_, at) => release(`many/big-cache-${at}`, [])),
    ],
  },
);

const found = (query, changes = NOTHING, within = source) =>
  searchIn(within, changes, query).groups.flatMap(({ hits }) => hits.map(({ kind, id }) => `${kind} ${id}`));

test.each([
  ["prod-1", "cluster fleet-default/prod-1"],
  ["  PROD-1 ", "cluster fleet-default/prod-1"],
  ["fleet-default/prod-1", "cluster fleet-default/prod-1"],
  ["oslo", "cluster fleet-default/c-m-abc12"],
  ["tier=gold", "cluster fleet-default/c-m-abc12"],
  ["infra-shop", "bundle fleet-default/infra-shop"],
  ["shop prod-1", "release fleet-default/prod-1/shop/infra-shop"],
  ["fleet-default/prod-1/ops/cache", "release fleet-default/prod-1/ops/cache"],
  ["redis", "release fleet-default/prod-1/ops/cache"],
  ["edge shop", "deployment fleet-default/infra-shop"],
])("%s leads to %s", (query, first) => expect(found(query)[0]).toBe(first));

test("the whole name comes before one that begins so, and that before one that only has it", () =>
  expect(found("prod-1").slice(0, 3)).toEqual(
    ["prod-1", "prod-10", "eu-prod-1"].map((name) => `cluster fleet-default/${name}`),
  ));

test("it gives the best few, and counts all", () => {
  const [{ hits, matched }] = searchIn(source, NOTHING, "cache").groups;
  expect([hits[0].name, hits.length, matched]).toEqual(["cache", 6, 10]);
});

test.each(["", " / ", ".*", "shop nowhere"])("%j finds nothing", (query) => expect(found(query)).toEqual([]));

test("too many words are refused", () =>
  expect(() => found([..."abcdefghijklmnopqrstu"].join(" "))).toThrow("at most 20 words"));

test("a hold is found by its id, or by any of its releases and clusters", () => {
  const hold = {
    id: "0a1b",
    headline: "Deletes wiki",
    cause: "Pruned",
    releases: ["wiki", "docs"],
    clusters: ["a/b7"],
  };
  for (const query of ["0a1b", "docs b7"])
    expect(found(query, { ...NOTHING, deletions: [hold] })).toEqual(["deletion 0a1b"]);
});

test("nothing of another workspace is found or counted", () => {
  expect(found("far")).toEqual(["cluster lab/far-1"]);
  expect(searchIn(limitedSource(source, ["fleet-default"]), NOTHING, "far").groups).toEqual([]);
  expect(found("1", NOTHING, limitedSource(source, ["lab"]))).toEqual(["cluster lab/far-1"]);
});
