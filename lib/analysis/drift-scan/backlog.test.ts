import { expect, test } from "vitest";
import { Backlog } from "./backlog";

const BUDGET = { requests: 300, windowMs: 60_000 };
const COST = 4;

/** Each of `names` is a deployment with one object, which changes at every tick. Gives the times of their reads. */
function readsOf(names, { isNews = true, minutes = 3, nameAt = (name, _now) => name } = {}) {
  const backlog = new Backlog(BUDGET);
  const reads = new Map(names.map((name) => [name, []]));
  for (let now = 0; now < minutes * 60_000; now += 250) {
    for (const name of names) backlog.add(name, { apiVersion: "v1", kind: "ConfigMap", name: nameAt(name, now) }, now);
    for (const turn of backlog.take(now)) {
      reads.get(turn.deployment).push(now);
      backlog.done(turn, { requests: COST, isNews: () => isNews }, now);
    }
  }
  return [...reads.values()].map((times) => times.filter((time) => time >= (minutes - 1) * 60_000));
}

test.each([1, 10])("%i busy objects share half of the requests evenly", (count) => {
  const reads = readsOf(Array.from({ length: count }, (_, at) => `busy-${at}`)).map(({ length }) => length);
  expect(Math.abs(reads.reduce((a, b) => a + b) * COST - BUDGET.requests / 2)).toBeLessThanOrEqual(COST);
  expect(Math.max(...reads) - Math.min(...reads)).toBeLessThanOrEqual(1);
});

test("one whose changes make no difference is read every eight seconds", () => {
  const [[first, second]] = readsOf(["leader"], { isNews: false });
  expect(second - first).toBe(8_000);
});

test("ever new objects that make no difference get no more than that half", () => {
  const [{ length }] = readsOf(["operator"], { isNews: false, nameAt: (name, now) => `${name}-${now}` });
  expect(Math.abs(length * COST - BUDGET.requests / 2)).toBeLessThanOrEqual(COST);
});
