import { groupBy, present } from "@/lib/base/collections";
import { policiesIn } from "@/lib/cluster/gate-records";
import { DRIFT_ACTIONS, type DriftAction } from "@/lib/drift/actions";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { hasExpired } from "@/lib/holds/decisions";
import { addressText } from "@/lib/kube/object";
import { termsIn } from "@/lib/policy/policies";
import { DEFAULT_MINUTES } from "@/lib/policy/ruling";
import type { InboxRow } from "../../views/inbox";
import type { Dashboard } from "../dashboard";
import { unusedApprovals } from "../drift-actions/revert-approvals";

/** The reverts that have the first of two approvals, on the clusters where their drift is still as it was approved. */
export async function revertRows({ setup: { source }, drift }: Dashboard): Promise<InboxRow[]> {
  const policies = policiesIn(source);
  const isInTime = ({ spec: { at } }: DriftAction, cluster: string) =>
    !hasExpired(at, termsIn(policies, workspaceOf(cluster)).approvalMinutes ?? DEFAULT_MINUTES.deletion, Date.now());
  const approvals = groupBy(unusedApprovals(source.all(DRIFT_ACTIONS)), ({ record }) => record);
  const rows = [...approvals].map(async ([record, unused]): Promise<InboxRow | undefined> => {
    const { row = "", object, by, at, reason, risk, bundle } = record.spec;
    const waiting = unused.map(({ cluster }) => cluster).filter((cluster) => isInTime(record, cluster));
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
