import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { bundle, deployment } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { Burst, beginsBurst } from "./burst";

beforeEach(() => vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => vi.useRealTimers());

function isUnderWayAfter(gapsMs) {
  const burst = new Burst();
  burst.begin();
  for (const gap of gapsMs) {
    burst.goOn();
    vi.advanceTimersByTime(gap);
  }
  return burst.isUnderWay;
}

test.each([
  ["has not begun before the first deletion", [], false],
  ["lasts while deletions keep coming", Array(50).fill(100), true],
  ["ends with a lull", [100, 100, 300], false],
  ["ends after 20 seconds, although they keep coming", Array(201).fill(100), false],
])("a burst %s", (_, gapsMs, expected) => {
  expect(isUnderWayAfter(gapsMs)).toBe(expected);
});

test.each([
  ["is gone from many clusters", [], 21, true],
  ["is gone from a few", [], 20, false],
  ["stays", [bundle("shop")], 21, false],
])("whether a deletion begins a burst, when its Bundle %s", (_, bundles, clusters, expected) => {
  const deployments = Array.from({ length: clusters }, (_, at) => deployment("shop", { on: `store-${at}` }));
  expect(beginsBurst(new Fleet([...bundles, ...deployments]), deployments[0])).toBe(expected);
});
