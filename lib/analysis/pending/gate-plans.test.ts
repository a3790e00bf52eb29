import { setImmediate as tick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { planSet } from "@/lib/holds/records";
import { fingerprint } from "@/lib/plan/coverage";
import { GatePlans } from "./gate-plans";

const LISTED = {
  cluster: "edge",
  cause: { code: "pruned" },
  action: "uninstall",
  basis: "status",
  risk: "outage",
  objects: [],
  hooks: [],
  unknowns: [""],
};
const RENDERED = { ...LISTED, hooks: [{ apiVersion: "batch/v1", kind: "Job", name: "uninstall" }] };
const READ = { ...LISTED, basis: "cluster" };
const UNRENDERED = { ...LISTED, action: "upgrade", risk: "unknown" };
const ROUTINE = { ...UNRENDERED, risk: "routine", unknowns: [], upgrade: { warnings: [] } };

const unreadWith = (get) => new GatePlans({ cluster: () => ({ state: "unread" }) }, { get }, () => {});
const itemOf = (id, own, gates) => ({
  id,
  cause: own.cause,
  plans: [own],
  hold: { status: { phase: "Held", episode: 1, plans: { fingerprint: fingerprint([gates]) } } },
});

async function readsFor(gates) {
  const get = vi.fn(() => new Promise(() => {}));
  const gatePlans = unreadWith(get);
  for (let id = 0; id < 100; id++) gatePlans.withGatePlans(itemOf(id, LISTED, gates));
  await tick();
  return get.mock.calls.length;
}

test("the plans of a gate that found the same are not fetched", async () => {
  expect(await readsFor(LISTED)).toBe(0);
});

test("the plans of many holds are fetched a few at a time", async () => {
  expect(await readsFor(READ)).toBe(8);
});

test.each([
  ["read the cluster", RENDERED, READ, READ],
  ["rendered the release's hooks", LISTED, RENDERED, RENDERED],
  ["rendered the upgrade", UNRENDERED, ROUTINE, ROUTINE],
  ["found less", RENDERED, LISTED, RENDERED],
  ["could not render the upgrade", ROUTINE, UNRENDERED, ROUTINE],
])("the plan that knows more is shown when the gate %s", async (_, own, gates, shown) => {
  const gatePlans = unreadWith(async () => planSet({ name: "a" }, "", [gates]));
  gatePlans.withGatePlans(itemOf("a", own, gates));
  await Promise.all(gatePlans.awaited());
  expect(gatePlans.withGatePlans(itemOf("a", own, gates)).plans).toEqual([shown]);
});
