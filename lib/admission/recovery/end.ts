import { counted } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { DAY_MS } from "@/lib/base/time";
import { timeOf } from "@/lib/holds/phases";
import { isLeftToGate, postponed } from "@/lib/holds/point-postponement";
import {
  canBeRestored,
  isDueToEnd,
  isDueToGo,
  RECOVERY_POINTS,
  type RecoveryPoint,
  withPointEvent,
} from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import { VOLUMES } from "@/lib/kube/resources";
import { labelOfPoint, markedUntil, pointsMarking, RETAINED_LABEL } from "@/lib/plan/retained-volumes";
import { LONGEST_RECOVERY_DAYS } from "@/lib/policy/terms";
import { deleteParts } from "./parts";
import { unmarkVolume } from "./volumes";

/** The end of a point. `Ending` is stored first, so that a restore or an extension comes either before it or not at all. */

export interface Signature {
  by: string;
  reason: string;
}

/** Reads the point, and stores what `change` makes of it unless someone else wrote in between. */
export const changePoint = (client: KubeClient, name: string, change: (point: RecoveryPoint) => RecoveryPoint) =>
  retryingConflicts(async () => {
    const point = await client.find(RECOVERY_POINTS, { name });
    if (!point || !canBeRestored(point)) throw new InputError(`The recovery point ${name} has ended.`);
    return client.update(RECOVERY_POINTS, change(point));
  });

export const extendPoint = (client: KubeClient, name: string, days: number, { by, reason }: Signature) =>
  changePoint(client, name, (point) => {
    const now = Date.now();
    const until = Math.max(now, Date.parse(point.status.expires)) + days * DAY_MS;
    if (until > now + LONGEST_RECOVERY_DAYS * DAY_MS)
      throw new InputError(`A recovery point can last at most ${LONGEST_RECOVERY_DAYS} days from now.`);
    const text = `Extended by ${counted(days, "day")}. ${reason}`;
    return withPointEvent(point, { expires: timeOf(until) }, { kind: "point-extended", by, text }, now);
  });

/** Whoever looks after the cluster's points does the rest, if the caller does not. */
export const askToEnd = (client: KubeClient, name: string, { by, reason }: Signature) =>
  changePoint(client, name, (point) => {
    const status = { phase: "Ending" as const, expires: timeOf(Date.now()) };
    return withPointEvent(point, status, { kind: "point-ending", by, text: reason }, Date.now());
  });

/** Takes a point that is due to its end, and drops the record of one that ended long ago. It fails with 409 if `seen` is stale. */
export async function endIfDue(client: KubeClient, seen: RecoveryPoint, isAgentAwaited?: boolean) {
  const { name, uid, resourceVersion } = seen.metadata;
  if (isDueToGo(seen, Date.now()))
    return client.delete(RECOVERY_POINTS, { name }, { preconditions: { uid, resourceVersion } }).catch(ignoring(404));
  if (!isDueToEnd(seen, Date.now())) return;
  const readMarked = () => client.list(VOLUMES, { labelSelector: labelOfPoint(name) });
  if (seen.status.phase === "Ready") {
    const volumes = await readMarked();
    const later = postponed(seen, volumes, Boolean(isAgentAwaited), Date.now());
    if (later) return void (await client.update(RECOVERY_POINTS, later));
    if (isAgentAwaited === undefined && isLeftToGate(seen, volumes, Date.now())) return;
  }
  const point =
    seen.status.phase === "Ending"
      ? seen
      : await client.update(RECOVERY_POINTS, { ...seen, status: { ...seen.status, phase: "Ending" as const } });
  const marked = await readMarked();
  for (const { metadata } of marked) if (!(await unmarkVolume(client, metadata.name, name))) return;
  await deleteParts(client, name);
  const text = `Its saved objects are deleted${marked.length ? `, and it no longer keeps ${counted(marked.length, "volume")}` : ""}`;
  const ended = withPointEvent(point, { phase: "Ended", parts: [] }, { kind: "point-ended", text }, Date.now());
  await client.update(RECOVERY_POINTS, ended);
}

/** A maker that was stalled can mark a volume after its point has ended, and someone can delete a point by hand. */
export async function dropStrayMarks(client: KubeClient) {
  for (const volume of await client.list(VOLUMES, { labelSelector: RETAINED_LABEL })) {
    for (const name of pointsMarking(volume)) {
      const point = await client.find(RECOVERY_POINTS, { name });
      const isStray = point ? point.status.phase === "Ended" : markedUntil(volume) <= timeOf(Date.now());
      if (isStray) await unmarkVolume(client, volume.metadata.name, name);
    }
  }
}
