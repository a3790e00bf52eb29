import fc from "fast-check";
import { expect, it } from "vitest";
import { choiceFrom, openingChoice, paramsOf, selectedIn, withValues } from "./choice";

const item = (title, cluster) => ({ id: `${title} ${cluster}`, title, cluster });
const BARE = { clusters: null, releases: null, items: null };
const [webA, webB, dbA, dbB] = [item("web", "a"), item("web", "b"), item("db", "a"), item("db", "b")];
const only = (cluster, all) => withValues(choiceFrom(BARE, all), "clusters", new Set([cluster]), all);
const reloaded = (choice, before, now) => selectedIn(now, choiceFrom(paramsOf(choice, before), now));

it("reads back any selection of 200 clusters", () => {
  const all = Array.from({ length: 200 }, (_, index) => item("web", `fleet-default/store-${index}`));
  fc.assert(
    fc.property(fc.subarray(all), (chosen) => {
      const choice = withValues(choiceFrom(BARE, all), "clusters", new Set(chosen.map((it) => it.cluster)), all);
      expect(reloaded(choice, all, all)).toEqual(chosen);
    }),
  );
});

it.each(["", "garbage", "only:gone"])("does not widen %j to everything", (clusters) => {
  expect(selectedIn([webA], choiceFrom({ ...BARE, clusters }, [webA]))).toEqual([]);
});

it("does not select the spared cluster once the selected one has gone", () => {
  const choice = only("a", [webA, webB]);
  expect(selectedIn([webB], choice)).toEqual([]);
  expect(reloaded(choice, [webA, webB], [webB])).toEqual([]);
});

it("leaves out a cluster that joins, also after a reload, until it is ticked", () => {
  const choice = choiceFrom(BARE, [webA]);
  const all = [webA, webB];
  expect(selectedIn(all, choice)).toEqual([webA]);
  expect(reloaded(choice, all, all)).toEqual([webA]);
  expect(selectedIn(all, withValues(choice, "clusters", new Set(["a", "b"]), all))).toEqual(all);
});

it("never selects more than the admin did, whatever comes and goes", () => {
  const wide = Array.from({ length: 400 }, (_, index) => item("web", `fleet-default/store-${index}`));
  const some = fc.subarray([webA, webB, dbA, dbB]);
  fc.assert(
    fc.property(some, some, fc.constantFrom([], wide), (first, later, others) => {
      const [before, now] = [first.concat(others), later.concat(others)];
      const choice = choiceFrom(BARE, before);
      const selected = [...selectedIn(now, choice), ...reloaded(choice, before, now)];
      expect(selected.filter((one) => !before.includes(one))).toEqual([]);
    }),
  );
});

it("a page that is opened afresh leaves out one blocked release on one cluster", () => {
  const all = [{ ...webA, state: "blocked" }, webB, dbA, dbB];
  expect(selectedIn(all, openingChoice(BARE, all))).toEqual([webB, dbA, dbB]);
});

it("a page that is opened afresh leaves out the cluster that was spared, unless all were", () => {
  const none = { clusters: null, releases: null, items: null };
  const selected = (...states) => {
    const all = states.map((state, at) => ({ id: `${at}`, cluster: `prod-${at}`, title: "db", state }));
    return selectedIn(all, openingChoice(none, all)).map(({ cluster }) => cluster);
  };
  expect(selected("held", "blocked")).toEqual(["prod-0"]);
  expect(selected("blocked", "blocked")).toEqual(["prod-0", "prod-1"]);
});
