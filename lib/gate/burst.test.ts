import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Burst } from "./burst";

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
  ["ends after ten seconds, although they keep coming", Array(101).fill(100), false],
])("a burst %s", (_, gapsMs, expected) => {
  expect(isUnderWayAfter(gapsMs)).toBe(expected);
});
