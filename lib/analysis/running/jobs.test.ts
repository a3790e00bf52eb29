import { afterEach, expect, test, vi } from "vitest";
import { Jobs } from "./jobs";

afterEach(() => vi.useRealTimers());

test("each piece is done once, the most wanted first, and its askers learn that it is", async () => {
  const [jobs, done, watches] = [new Jobs<string>(), [], []];
  const ask = (key) =>
    jobs.ask(
      key,
      async () => done.push(key) && key,
      (watch) => watches.push(watch),
    );
  expect(["rare", "common", "common"].map(ask)).toEqual([undefined, undefined, undefined]);
  expect(watches.map((isOutdated) => isOutdated())).toEqual([false, false, false]);
  await jobs.work();
  expect(watches.map((isOutdated) => isOutdated())).toEqual([true, true, true]);
  expect(ask("common")).toEqual({ value: "common" });
  await jobs.work();
  expect(done).toEqual(["common", "rare"]);
});

test("a failure stands, and is tried again less and less often", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const jobs = new Jobs<string>();
  const load = vi.fn(() => Promise.reject(new Error("No answer from https://ana:hunter2@example.com")));
  const tries = [];
  for (const minutes of [0, 0.5, 1, 3, 2]) {
    vi.advanceTimersByTime(minutes * 60_000);
    jobs.ask("a", load, () => {});
    await jobs.work();
    tries.push(load.mock.calls.length);
  }
  expect(tries).toEqual([1, 1, 2, 2, 3]);
  expect(jobs.ask("a", load, () => {})).toEqual({ problem: "No answer from https://ana:[masked]@example.com." });
});

test("the work stops when nobody has asked for a while, and goes on when someone does", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const jobs = new Jobs<number>();
  const load = vi.fn(async () => vi.advanceTimersByTime(61_000) && 1);
  for (const key of "ab") jobs.ask(key, load, () => {});
  await jobs.work();
  expect(load).toHaveBeenCalledTimes(1);
  await jobs.work();
  expect(load).toHaveBeenCalledTimes(2);
});
