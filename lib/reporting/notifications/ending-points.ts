import { counted, present, someOf, unique } from "@/lib/base/collections";
import { DAY_MS } from "@/lib/base/time";
import type { SeenPoint } from "@/lib/cluster/recovery-points";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { timeOf } from "@/lib/holds/phases";
import { maskedShapesIn } from "@/lib/masking/text";

/** The message that goes out a day before recovery points end. All pure. */

const MOST_POINTS = 100;
export const RECOVERY_PATH = "/recovery";

/** The body that the generic webhook gets. docs/reference/notifications.md describes it. */
export interface EndingMessage {
  event: "recovery-points-ending";
  id: string;
  headline: string;
  url: string;
  workspaces: string[];
  count: number;
  points: { id: string; cluster: string; title: string; expires: string }[];
}

const warnedAt = ({ point }: SeenPoint) => Date.parse(point.status.expires) - DAY_MS;

/** Soonest first. One that has been restored has nothing left to lose. */
export const pointsEndingSoon = (points: SeenPoint[], now: number) =>
  points
    .filter((seen) => ["Ready", "Restoring"].includes(seen.point.status.phase) && warnedAt(seen) <= now)
    .sort((a, b) => warnedAt(a) - warnedAt(b));

/** Each point that comes within a day of its end is news, also one that was extended. */
export const newestWarning = (ending: SeenPoint[]) => timeOf(Math.max(...ending.slice(-1).map(warnedAt)));

export function endingMessage(ending: SeenPoint[], id: string, dashboardUrl: string): EndingMessage {
  const points = ending.map(({ cluster, point: { metadata, spec, status } }) => ({
    id: metadata.name,
    cluster,
    title: spec.title,
    expires: status.expires,
  }));
  const [only] = points.length === 1 ? points : [];
  const titles = someOf(unique(points.map(({ title }) => title)));
  return maskedShapesIn({
    event: "recovery-points-ending",
    id,
    headline: only
      ? `The recovery point of ${only.title} on ${only.cluster} ends within a day`
      : `${counted(points.length, "recovery point")} end within a day, of ${titles}`,
    url: dashboardUrl + (only ? `${RECOVERY_PATH}/${only.id}` : RECOVERY_PATH),
    workspaces: present(unique(points.map(({ cluster }) => workspaceOf(cluster)))).sort(),
    count: points.length,
    points: points.slice(0, MOST_POINTS),
  });
}
