import { present } from "@/lib/base/collections";
import { policiesIn } from "@/lib/cluster/gate-records";
import { DRIFT_ACTIONS, type DriftAction } from "@/lib/drift/actions";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { hasExpired } from "@/lib/holds/decisions";
import { addressText } from "@/lib/kube/object";
import { termsIn } from "@/lib/policy/policies";
import { DEFAULT_MINUTES } from "@/lib/policy/ruling";
import type { InboxRow } from "../../views/inbox";
import type { Dashboard } from "../dashboard";

/** The reverts that have the first of two approvals, on the clusters where their drift is still as it was approved. */
export async function revertRows({ setup: { source }, drift }: Dashboard): Promise<InboxRow[]> {
  const policies = policiesIn(source);
  const isInTime = ({ spec: { at } }: DriftAction, cluster: string) =>
    !hasExpired(at, termsIn(policies, workspaceOf(cluster)).approvalMinutes ?? DEFAULT_MINUTES.deletion, Date.now());
  const reverts = source.all(DRIFT_ACTIONS).filter(({ spec }) => spec.action === "revert");
  const carriedOut = new Set(reverts.flatMap(({ spec }) => (spec.awaitsApproval ? [] : (spec.fingerprints ?? []))));
  const rows = reverts.map(async (record): Promise<InboxRow | undefined> => {
    const { awaitsApproval, row = "", fingerprints = [], object, by, at, reason, risk, bundle } = record.spec;
    const waiting = record.spec.clusters.filter(
      (cluster, place) => awaitsApproval && isInTime(record, cluster) && !carriedOut.has(fingerprints[place] ?? ""),
    );
    // This dashboard's rows have only the clusters of its own workspaces.
    const group = waiting.length ? await drift.group(row).catch(() => []) : [];
    const clusters = waiting.filter((cluster) => group.some((found) => found.cluster === cluster));
    if (!clusters.length) return undefined;
    return {
      id: `revert/${record.metadata.name}`,
      kind: "revert",
      subject: row,
      state: "half-approved",
      risk,
      headline: `Revert ${object.kind} ${addressText(object)}`,
      cause: `${by} has approved it: ${reason}`,
      ...{ releases: [bundle], releaseCount: 1, clusters, clusterCount: clusters.length },
      since: at,
    };
  });
  return present(await Promise.all(rows));
}
