import { groupBy } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { DriftAction } from "@/lib/drift/actions";

/** An approval that is dated later than this would not expire in time. */
const CLOCKS_APART_MS = 5 * 60_000;

/**
 * The first approvals of reverts that have not been used, one for each cluster. An object that goes missing twice has the
 * same revision both times, so the revision alone does not say that. A revert that was refused has used nothing.
 */
export const unusedApprovals = oncePer((actions: DriftAction[]) => {
  const all = actions
    .filter(({ spec }) => spec.action === "revert")
    .flatMap((record) =>
      record.spec.clusters.map((cluster, place) => ({ record, cluster, revision: record.spec.fingerprints?.[place] })),
    );
  const uses = groupBy(
    all.filter(
      ({ record, cluster }) => !record.spec.awaitsApproval && record.status?.outcomes?.[cluster]?.result !== "refused",
    ),
    ({ revision }) => revision,
  );
  return all.filter(
    ({ record: { spec }, revision }) =>
      spec.awaitsApproval &&
      Date.parse(spec.at) < Date.now() + CLOCKS_APART_MS &&
      !uses.get(revision)?.some((use) => use.record.spec.at >= spec.at),
  );
});
