import { expect, test } from "vitest";
import { unusedApprovals } from "./revert-approvals";

const record = (by, minute, result) => ({
  spec: {
    action: "revert",
    by,
    at: `2026-01-01T00:0${minute}:00Z`,
    clusters: ["fleet-default/prod-1"],
    fingerprints: ["same"],
    awaitsApproval: !result,
  },
  status: { outcomes: result && { "fleet-default/prod-1": { result } } },
});
const approvers = (...records) => unusedApprovals(records).map(({ record }) => record.spec.by);

test("an approval serves one revert, and the same revert can be approved again later", () => {
  const first = record("ann", 1);
  expect(approvers(first, record("bob", 2, "refused"))).toEqual(["ann"]);
  expect(approvers(first, record("bob", 2, "reverted"))).toEqual([]);
  expect(approvers(first, record("bob", 2, "reverted"), record("cat", 3))).toEqual(["cat"]);
});
