import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { RunningTasks } from "./running-tasks";
import { Scheduler } from "./scheduler";

const START = Date.UTC(2030, 0);

beforeEach(() => vi.useFakeTimers({ now: START, toFake: ["Date"] }));
afterEach(() => vi.useRealTimers());

test("a job runs at once for its inputs, and at the next half minute for its surroundings", async () => {
  const hold = { metadata: { name: "one" } };
  const world = { inputs: 1, surroundings: 1 };
  const run = vi.fn(async () => ({ hold }));
  const tasks = new RunningTasks(() => {});
  const job = { doing: "planning", holds: () => [hold], run };
  const scheduler = new Scheduler({}, tasks, [
    { ...job, inputsOf: () => world.inputs, surroundingsOf: () => world.surroundings },
  ]);
  async function runsAt(now, changes = {}) {
    vi.setSystemTime(START + now);
    Object.assign(world, changes);
    scheduler.ask();
    await new Promise((resolve) => setTimeout(resolve, 20));
    await tasks.finished();
    return run.mock.calls.length;
  }

  expect(await runsAt(1_000)).toBe(1);
  expect(await runsAt(2_000, { surroundings: 2 })).toBe(1);
  expect(await runsAt(29_000, { surroundings: 3 })).toBe(1);
  expect(await runsAt(30_100)).toBe(2);
  expect(await runsAt(31_000, { inputs: 2 })).toBe(3);
  expect(await runsAt(90_000)).toBe(3);
  await scheduler.stop();
});
