import { expect, test, vi } from "vitest";
import { object } from "@/lib/analysis/pending/world.fixture";
import { renderApplied } from "@/lib/analysis/upgrade/applied";
import { appliedOn, contentWith } from "@/lib/analysis/upgrade/applied.fixture";
import { COPY_LABEL, OPTIONS_COPY } from "@/lib/analysis/upgrade/applied-copies";
import { CHART, sourceOf } from "@/lib/analysis/upgrade/staged.fixture";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { Renderer } from "@/lib/render/renderer";
import { GATED_LABEL } from "../manifests";
import { CopyStore } from "./store";
import { CopySweeper, copyBeforeClearing } from "./sweeper";

const renderer = new Renderer();
const NEW_FILES = { ...CHART, "notes.txt": "" };
const FIRST = { values: { motto: "first" } };
const SECOND = { files: NEW_FILES, values: { motto: "second" } };
const ON_TO_SECOND = { ...FIRST, next: SECOND };
const ON_TO_THIRD = { ...SECOND, next: { files: CHART, values: { motto: "third" } } };

/** A lifted gate whose writes go to `stored`. `at` sets what Fleet has, and whether prod-1 can be read. */
function gate({ labels = { [GATED_LABEL]: "true" } } = {}) {
  const stored = new Map();
  const keyOf = ({ kind }, { name }) => `${kind} ${name}`;
  let seen;
  const source = {
    fleet: () => seen.fleet(),
    cluster: (id) => seen.cluster(id),
    all: ({ kind }) => (kind === "Namespace" ? [object(kind, "fleet-default", { metadata: { labels } })] : []),
    find: async (type, address) => stored.get(keyOf(type, address)) ?? seen.find(type, address),
  };
  const create = async (type, created) => stored.set(keyOf(type, created.metadata), created);
  const client = {
    find: source.find,
    create,
    apply: create,
    list: async ({ kind }) => [...stored.values()].filter((one) => one.kind === kind),
    delete: async (type, address) => stored.delete(keyOf(type, address)),
    async patch(type, address, { data }) {
      const secret = stored.get(keyOf(type, address));
      secret.data = Object.fromEntries(Object.entries({ ...secret.data, ...data }).filter(([, value]) => value));
    },
  };
  const context = { client, source, copies: new CopyStore(client, source), log: expect.unreachable };
  const steps = [];
  const sweeper = new CopySweeper(context, { once: (_, step) => steps.push(step()) });
  const deployment = () => seen.fleet().all(BUNDLE_DEPLOYMENTS)[0];
  const self = {
    stored,
    at(scene, { isRead = false } = {}) {
      seen = sourceOf(appliedOn(scene), isRead ? [object("Namespace", "shop")] : undefined);
      return self;
    },
    async sweep() {
      sweeper.sweep();
      await Promise.all(steps);
    },
    clear: () => copyBeforeClearing(context, { spec: { target: deployment().metadata } }),
    values: async () => (await renderApplied(source, renderer, source.fleet(), deployment())).record.config,
    counts: () => ({
      contents: [...stored.values()].filter(({ kind }) => kind === "Content").length,
      options: Object.keys(stored.get(`Secret ${OPTIONS_COPY}`)?.data ?? {}).length,
    }),
  };
  return self;
}

test("what was deployed before the gate came can be rendered after Fleet has purged it", async () => {
  const { at } = gate();
  await at(FIRST).sweep();
  expect(await at(ON_TO_SECOND).values()).toEqual(FIRST.values);
});

test("a version is copied before it is cleared, so no sweep need see it", async () => {
  const { at } = gate();
  await at(ON_TO_SECOND).clear();
  await at(ON_TO_SECOND).sweep();
  expect(await at(ON_TO_THIRD).values()).toEqual(SECOND.values);
});

test("a version with no values is copied with those that Helm reuses", async () => {
  const { at } = gate();
  await at(FIRST).sweep();
  await at({ ...FIRST, next: { values: undefined } }).clear();
  expect(await at({}).values()).toEqual(FIRST.values);
});

test("a return to a version with no values replaces its earlier copy", async () => {
  const { at } = gate();
  await at({}).sweep();
  await at({ next: FIRST }).clear();
  await at({ ...FIRST, next: { values: undefined } }).clear();
  expect(await at({}).values()).toEqual(FIRST.values);
});

test("what is needed is worked out once for all the copies that stay", async () => {
  const names = ["a", "b", "c"];
  const store = new CopyStore({ list: async () => names.map((name) => ({ metadata: { name } })) }, {});
  const needed = vi.fn(() => new Set(names));
  await store.relist();
  await store.pruneContents(needed);
  expect(needed).toHaveBeenCalledOnce();
});

test("a copy goes once the next version is applied, and all go once the cluster is read and nothing is held", async () => {
  const { at, counts, stored } = gate();
  await at(FIRST).sweep();
  await at(ON_TO_SECOND).clear();
  expect(counts()).toEqual({ contents: 2, options: 2 });
  await at(SECOND).sweep();
  expect(counts()).toEqual({ contents: 1, options: 1 });
  await at(ON_TO_THIRD, { isRead: true }).sweep();
  expect(counts()).toEqual({ contents: 1, options: 1 });
  await at(SECOND, { isRead: true }).sweep();
  expect(stored.size).toBe(0);
});

test("nothing is copied for a cluster that is read, until it no longer is", async () => {
  const { at, counts } = gate();
  await at(FIRST, { isRead: true }).sweep();
  await at(ON_TO_SECOND, { isRead: true }).clear();
  expect(counts()).toEqual({ contents: 0, options: 0 });
  await at(SECOND).sweep();
  expect(counts()).toEqual({ contents: 1, options: 1 });
});

test("a gate that is removed copies nothing", async () => {
  const { at, stored } = gate({ labels: {} });
  await at(FIRST).sweep();
  expect(stored.size).toBe(0);
});

test("files that an agent downloads are not copied", async () => {
  const { at, counts } = gate();
  await at({ ...FIRST, spec: { ociContents: true } }).sweep();
  expect(counts()).toEqual({ contents: 0, options: 1 });
});

test.each([
  ["files", (copy) => copy.kind === "Content" && Object.assign(copy, { content: contentWith(NEW_FILES).content })],
  ["values", (copy) => copy.kind === "Secret" && Object.assign(copy.metadata, { labels: { [COPY_LABEL]: "no" } })],
])("%s that someone else wrote are not used, and are replaced", async (_, forge) => {
  const [first, restarted] = [gate(), gate()];
  await first.at(FIRST).sweep();
  for (const [key, copy] of first.stored) {
    forge(copy);
    restarted.stored.set(key, copy);
  }
  await expect(restarted.at(ON_TO_SECOND).values()).rejects.toThrow("the gate has no copy");
  await restarted.at(FIRST).sweep();
  expect(await restarted.at(ON_TO_SECOND).values()).toEqual(FIRST.values);
});
