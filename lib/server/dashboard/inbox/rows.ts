import { groupBy, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { SeenPoint } from "@/lib/cluster/recovery-points";
import type { Source } from "@/lib/cluster/source";
import { halfUninstalled } from "@/lib/helm/unfinished";
import { canBeRestored } from "@/lib/holds/recovery-points";
import { addressText } from "@/lib/kube/object";
import { maskedShapes } from "@/lib/masking/text";
import type { Installed } from "@/lib/plan/cluster-index";
import { RISKS } from "@/lib/plan/types";
import { needsDecision } from "../../views/constants";
import type { DeletionDetail } from "../../views/fleet";
import { INBOX_STATES, type InboxRow, type InboxState } from "../../views/inbox";

/** A block does not end the wait for a second approver, since two approvals lift it. */
function stateOf({ state, approvals }: DeletionDetail): InboxState | undefined {
  if (approvals && state !== "not-held") return "half-approved";
  return needsDecision(state) ? state : undefined;
}

export function pendingRows(details: DeletionDetail[], about: "deletion" | "upgrade"): InboxRow[] {
  return details.flatMap((detail) => {
    const state = stateOf(detail);
    if (!state) return [];
    const { id, risk, impact, incomplete, headline, cause, approvals, since } = detail;
    const { releases, releaseCount, clusters, clusterCount } = detail;
    return {
      id: `${about}/${id}`,
      kind: detail.items.some(({ guarded }) => guarded) ? "guard" : about,
      subject: id,
      ...{ state, risk, impact, incomplete, headline, cause, approvals, since },
      ...{ releases, releaseCount, clusters, clusterCount },
    };
  });
}

const stuckIn = oncePer(({ readable }: Installed) => readable.filter(halfUninstalled));

const releasesIn = oncePer(
  (deletions: DeletionDetail[]) =>
    new Set(
      deletions.flatMap(({ items }) =>
        items.flatMap(({ plans }) => plans.map(({ cluster, release }) => `${cluster} ${release}`)),
      ),
    ),
);

/** One for each name. An uninstall that is among the pending `deletions` is decided there. */
export function uninstallRows(source: Source, deletions: DeletionDetail[]): InboxRow[] {
  const stuck = source
    .fleet()
    .clusterIds()
    .flatMap((cluster) => {
      const { installed } = source.cluster(cluster);
      return (installed ? stuckIn(installed) : [])
        .filter((release) => !releasesIn(deletions).has(`${cluster} ${addressText(release)}`))
        .map(({ name }) => ({ name, cluster }));
    });
  return [...groupBy(stuck, ({ name }) => name)].map(([name, places]) => {
    const clusters = unique(places.map(({ cluster }) => cluster));
    return {
      id: `uninstall/${name}`,
      kind: "uninstall",
      subject: name,
      state: "unfinished",
      headline: `The uninstall of ${name} is half finished`,
      cause: "If Helm has stopped, finish the uninstall or roll it back.",
      ...{ releases: [name], releaseCount: 1, clusters, clusterCount: clusters.length },
    };
  });
}

export function restoreRows(points: SeenPoint[]): InboxRow[] {
  return points.flatMap(({ cluster, point }) => {
    const { metadata, spec, status } = point;
    const last = status.events.findLast(({ kind }) => kind.startsWith("restore"));
    if (last?.kind !== "restore-stopped" || !canBeRestored(point)) return [];
    return {
      id: `restore/${cluster}/${metadata.name}`,
      kind: "restore",
      subject: metadata.name,
      state: "unfinished",
      headline: `The restore of ${spec.title} has stopped`,
      cause: maskedShapes(last.text),
      ...{ releases: [spec.title], releaseCount: 1, clusters: [cluster], clusterCount: 1 },
      since: last.at,
    };
  });
}

/** A rollout halts when something has broken that no plan saw, so it counts as an outage at least. */
const rankOf = ({ risk = "unknown", state }: InboxRow) =>
  RISKS.indexOf(state === "halted" && risk !== "data-loss" ? "outage" : risk);

/** As the lists of deletions and upgrades have it, and then what has waited longest. */
export const worstFirst = (rows: InboxRow[]) =>
  rows.sort(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      (b.impact?.bytes ?? 0) - (a.impact?.bytes ?? 0) ||
      INBOX_STATES.indexOf(a.state) - INBOX_STATES.indexOf(b.state) ||
      (a.since ?? "").localeCompare(b.since ?? "") ||
      a.id.localeCompare(b.id),
  );
