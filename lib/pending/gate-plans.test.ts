import { setImmediate as tick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { GatePlans } from "./gate-plans";

async function readsFor(unreadByGate) {
  const client = { get: vi.fn(() => new Promise(() => {})) };
  const gatePlans = new GatePlans({ cluster: () => ({ state: "unread" }) }, client, () => {});
  const hold = { status: { phase: "Held", episode: 1, plans: { fingerprint: "f1", unread: unreadByGate } } };
  for (let id = 0; id < 100; id++) gatePlans.into({ id, hold, plans: [{ basis: "status", cluster: "edge" }] });
  await tick();
  return client.get.mock.calls.length;
}

test("the plans of a gate that could not read the cluster either are not fetched", async () => {
  expect(await readsFor(["edge"])).toBe(0);
});

test("the plans of many holds are fetched a few at a time", async () => {
  expect(await readsFor([])).toBe(8);
});
