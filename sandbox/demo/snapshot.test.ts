import { expect, test } from "vitest";
import { unpacked } from "@/lib/analysis/snapshot/planted.fixture";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { readSnapshot } from "@/lib/kube/snapshot-files";
import { BEFORE } from "./before";
import { SNAPSHOT_DIR } from "./repos";

test("the recordings hold no secret value or credential, in release records and bundles either", () => {
  const saved = [SNAPSHOT_DIR, BEFORE.snapshot].map((folder) => readSnapshot(folder));
  const text = unpacked(JSON.stringify(saved.map(({ management, clusters }) => [management, [...clusters]])));
  // Only a chart's own files have this, so they were unpacked.
  expect(text.includes("{{ .Values")).toBe(true);
  expect(text.match(/demo-(key|password)-[\w-]*|PRIVATE KEY|client-key-data/g)).toBeNull();
});

test.each([SNAPSHOT_DIR, BEFORE.snapshot])("the recording %s opens", (folder) => {
  expect(snapshotSource(readSnapshot(folder)).fleet().clusterIds()).toContain("fleet-default/prod-1");
});
