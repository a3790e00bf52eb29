import { expect, test } from "vitest";
import { NO_FLEET } from "@/lib/analysis/pending/attempt-plans";
import { encodeRecord, newestRevisions, summarize } from "@/lib/helm/release";
import { halfUninstalled } from "@/lib/helm/unfinished";
import { unfinishedRow } from "./unfinished";

const DELETING = "Deletion in progress (or silently failed)";
const FAILED = 'Rollback "shop" failed: the password hunter2 is immutable';

function releaseWith(history) {
  const secrets = history.map(([status, description], at) => ({
    metadata: { namespace: "shop", name: `sh.helm.release.v1.shop.v${at + 1}` },
    data: {
      release: encodeRecord({ name: "shop", version: at + 1, info: { status, description }, chart: { metadata: {} } }),
    },
  }));
  return newestRevisions(secrets.map(summarize)).readable[0];
}

test.each([
  ["an uninstall that stopped", [["superseded"], ["uninstalling"]], 2],
  ["a rollback that hangs", [["uninstalling"], ["pending-rollback"]], 1],
  [
    "a rollback that failed",
    [
      ["superseded", DELETING],
      ["failed", FAILED],
    ],
    1,
  ],
  [
    "two that failed",
    [
      ["superseded", DELETING],
      ["superseded", FAILED],
      ["failed", FAILED],
    ],
    1,
  ],
  ["a rollback that worked", [["uninstalling"], ["deployed"]], undefined],
  ["a failure after it", [["uninstalling"], ["superseded", "Rollback to 1"], ["failed", FAILED]], undefined],
  ["a failed install after a whole uninstall", [["superseded", "Uninstallation complete"], ["failed"]], undefined],
])("after %s, the half-uninstalled revision is known", (_, history, revision) =>
  expect(halfUninstalled(releaseWith(history))?.revision).toBe(revision),
);

test("a failed rollback is named, without Helm's error, and the way back is to the revision before it", () => {
  const release = releaseWith([
    ["superseded", DELETING],
    ["failed", FAILED],
  ]);
  const row = unfinishedRow({ fleet: NO_FLEET, cluster: "c" }, release, { unread: "Not read" });
  expect(row.warnings).toEqual([expect.stringContaining("(revision 2) failed")]);
  expect(row.commands.recover).toBe("helm rollback --kube-context='CONTEXT_OF_c' --namespace='shop' 'shop' 1");
  expect(JSON.stringify([row, release])).not.toContain("hunter2");
});
