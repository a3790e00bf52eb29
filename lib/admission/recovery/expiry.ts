import pLimit from "p-limit";
import type { Log } from "@/lib/base/log";
import { repeat, type Stoppable } from "@/lib/base/repeat";
import type { WatchedPoints } from "@/lib/cluster/recovery-points";
import { movedWhileAwaited } from "@/lib/holds/point-postponement";
import { isDueToEnd, isDueToGo, RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import { RunningTasks } from "../running-tasks";
import { dropStrayMarks, endIfDue } from "./end";

const TICK_MS = 1_000;
const STRAY_MARKS_APART_MS = 3600_000;
const PARALLEL_STEPS = 8;

export interface ClusterPoints {
  watched: WatchedPoints;
  /** Only a gate can tell. */
  awaitsAgent?(release: string): boolean;
}

/** What a gate does on each cluster that it reaches, and a guard on its own. Both may, since each write is conditional. */
export function endingPoints(clusters: () => Iterable<ClusterPoints>, log: Log): Stoppable {
  const tasks = new RunningTasks(log);
  const limit = pLimit(PARALLEL_STEPS);
  const sweptAt = new WeakMap<WatchedPoints, number>();
  let isStopped = false;
  const begin = (name: string, work: () => Promise<unknown>) =>
    tasks.once(name, () => limit(async () => isStopped || work()));

  function beginWhatIsDue({ watched, awaitsAgent }: ClusterPoints, now: number) {
    const { client } = watched;
    for (const point of watched.values()) {
      const { name } = point.metadata;
      const isAwaited = () => awaitsAgent?.(point.spec.release);
      const moved = movedWhileAwaited(point, isAwaited, now);
      if (moved) begin(`postponing the recovery point ${name}`, () => client.update(RECOVERY_POINTS, moved));
      else if (isDueToEnd(point, now) || isDueToGo(point, now))
        begin(`ending the recovery point ${name}`, () => endIfDue(client, point, isAwaited()));
    }
    // Also without the CRD, which someone may have deleted with its points. Such a cluster may also never have had one.
    if (now - (sweptAt.get(watched) ?? 0) > STRAY_MARKS_APART_MS)
      begin(`looking for stray marks on the volumes of ${client.server}`, async () => {
        await dropStrayMarks(client).catch((error) => watched.isDefined && Promise.reject(error));
        sweptAt.set(watched, now);
      });
  }

  const ticking = repeat(
    TICK_MS,
    async () => {
      for (const cluster of clusters()) if (!cluster.watched.problem) beginWhatIsDue(cluster, Date.now());
    },
    log,
  );
  return {
    async stop() {
      isStopped = true;
      await ticking.stop();
      await tasks.finished();
    },
  };
}
