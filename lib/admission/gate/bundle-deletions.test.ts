import { expect, test, vi } from "vitest";
import { bundle, deployment, NOW } from "@/lib/analysis/pending/world.fixture";
import { BUNDLE_DELETIONS } from "@/lib/fleet/bundle-deletions";
import { Fleet } from "@/lib/fleet/fleet";
import { outdatedDeletions, recordingBundleDeletions } from "./bundle-deletions";

const going = bundle("shop", { metadata: { deletionTimestamp: NOW } });
const ask = (apply, more) =>
  recordingBundleDeletions({ apply }, () => {})({
    operation: "DELETE",
    oldObject: bundle("shop"),
    userInfo: { username: "alice" },
    ...more,
  });

test.each([
  ["fails", () => Promise.reject(new Error("forbidden"))],
  ["never ends", () => new Promise(() => {})],
])("a deletion is allowed when the write of its record %s", async (_, apply) => {
  expect(await ask(apply)).toEqual({});
});

test("only the request that begins a deletion is recorded", async () => {
  const apply = vi.fn(async () => {});
  for (const more of [{ dryRun: true }, { oldObject: going }, {}]) await ask(apply, more);
  expect(apply.mock.calls).toMatchObject([
    [BUNDLE_DELETIONS, { metadata: { name: "fleet-default.shop" }, spec: { requestedBy: "alice" } }],
  ]);
});

test.each([
  ["stays while a deployment is left", [deployment("shop")], 60, 0],
  ["stays while the Bundle is terminating", [going, deployment("shop")], 60, 0],
  ["stays until its deletion can have been seen", [bundle("shop"), deployment("shop")], 1, 0],
  ["goes once the Bundle is back", [bundle("shop"), deployment("shop")], 60, 1],
  ["goes with the last deployment", [], 60, 1],
])("a record %s", (_, objects, seconds, outdated) => {
  const record = { ...BUNDLE_DELETIONS, metadata: { name: "a" }, spec: { bundle: "fleet-default/shop", at: NOW } };
  expect(outdatedDeletions(new Fleet([record, ...objects]), Date.parse(NOW) + seconds * 1000)).toHaveLength(outdated);
});
