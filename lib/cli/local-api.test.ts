import { expect, test, vi } from "vitest";
import { deletionIdOf } from "@/lib/server/dashboard/page-id";
import { untilReady } from "./local-api";

const NEVER = new Promise(() => {});
const ITEM = { cause: { code: "pruned", key: "a" }, hold: {} };
const pause = async () => {};

/** Its plans never come. */
const monitorWith = (items, guardsSettled) => ({
  guards: { settled: () => guardsSettled },
  deletions: { items, settledItems: () => NEVER },
  upgrades: { items: () => [], settledItems: () => NEVER },
});
const CONNECTED = { connected: async () => {} };

test.each([
  ["a cluster", { connected: () => NEVER }, undefined],
  ["a guard", CONNECTED, NEVER],
])("in a hurry, %s that does not answer is named as a gap, and not waited for", async (_, source, guards) => {
  const aside = vi.spyOn(console, "error").mockImplementation(() => {});
  const monitor = monitorWith(() => [ITEM], guards);
  for (const hurry of [{}, { id: deletionIdOf(ITEM) }]) await untilReady(source, monitor, hurry, pause);
  expect(aside.mock.calls.flat()).toEqual(Array(2).fill(expect.stringContaining("has answered")));
});

test("in a hurry, a plan is not waited for", async () => {
  const aside = vi.spyOn(console, "error").mockImplementation(() => {});
  const monitor = monitorWith(() => []);
  await untilReady(CONNECTED, monitor, {}, () => NEVER);
  expect(aside).not.toHaveBeenCalled();
});

test("the hold that is asked for is waited for, since a slow guard may have it", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  let looks = 0;
  const monitor = monitorWith(() => (++looks < 5 ? [] : [ITEM]), NEVER);
  await untilReady(CONNECTED, monitor, { id: deletionIdOf(ITEM) }, pause);
  expect(looks).toBe(5);
});
