import { expect, onTestFinished, test, vi } from "vitest";
import { LazyValue } from "./lazy-value";

test("a costly value lags for a page, and not for a command", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let reading = "still being read";
  const compute = () => {
    vi.advanceTimersByTime(500);
    return reading;
  };
  const value = new LazyValue(compute, () => {});
  value.get();
  reading = "read";
  value.changed();
  expect([value.get(), value.withoutLag()]).toEqual(["still being read", "read"]);
});
