import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { sharedReading } from "./shared-reading";

test("those who ask during a reading share the next, also when that one fails", async () => {
  const readings = [];
  const ask = sharedReading(() => new Promise((resolve, reject) => readings.push({ resolve, reject })));
  const first = ask();
  await tick();
  const later = [ask(), ask()];
  await tick();
  expect(readings).toHaveLength(1);
  readings[0].reject(new Error("Cut off"));
  await expect(first).rejects.toThrow("Cut off");
  await tick();
  readings[1].resolve("second");
  expect(await Promise.all(later)).toEqual(["second", "second"]);
});
