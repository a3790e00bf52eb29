import { counted } from "@/lib/base/collections";
import { DAY_MS } from "@/lib/base/time";
import { bundleOfRelease } from "@/lib/fleet/agent";
import { isApplied } from "@/lib/fleet/progress";
import { reportedRelease } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { ReleaseSummary } from "@/lib/helm/release";
import { addressText } from "@/lib/kube/object";
import type { Volume } from "@/lib/kube/resources";
import { ageOf, timeOf } from "./phases";
import { type RecoveryPoint, withPointEvent } from "./recovery-points";

/** An agent that is offline deletes long after the point was made, and the days were promised from the deletion. All pure. */

/** A deletion within this time is not worth a later end. */
const ON_TIME_MS = 3600_000;
const GATE_POSTPONES_WITHIN_MS = 10 * 60_000;

/** Whether an agent has yet to uninstall this release, or to deploy its new version. */
export function awaitsAgent(release: string, installed: ReleaseSummary[], deployments: BundleDeployment[]) {
  if (!installed.some((summary) => addressText(summary) === release && bundleOfRelease(summary))) return false;
  return !deployments.some((deployment) => {
    const reported = reportedRelease(deployment);
    return reported && addressText(reported) === release && isApplied(deployment);
  });
}

/** Such a point has no volume that could tell afterwards when the deletion came, so its end moves while the agent is awaited. */
export function movedWhileAwaited(point: RecoveryPoint, isAgentAwaited: () => boolean | undefined, now: number) {
  const { phase, volumes, expires } = point.status;
  const end = now + point.spec.days * DAY_MS;
  const isBehind = phase === "Ready" && !volumes.length && end - Date.parse(expires) > ON_TIME_MS;
  return isBehind && isAgentAwaited() ? { ...point, status: { ...point.status, expires: timeOf(end) } } : undefined;
}

/** A guard cannot tell whether an agent has yet to delete, so it leaves a gate some time to postpone the end. */
export const isLeftToGate = ({ status }: RecoveryPoint, volumes: Volume[], now: number) =>
  volumes.some((volume) => volume.status?.phase === "Bound") && ageOf(status.expires, now) < GATE_POSTPONES_WITHIN_MS;

/** A point whose time is up, with the later end that it is owed. `volumes` are those that have its mark. */
export function postponed(point: RecoveryPoint, volumes: Volume[], isAgentAwaited: boolean, now: number) {
  const { phase, events } = point.status;
  if (phase !== "Ready") return undefined;
  const lastsMs = point.spec.days * DAY_MS;
  const until = (end: number, why: string) => {
    const text = `${why}, so it is kept for ${counted(point.spec.days, "day")} from then`;
    return withPointEvent(point, { expires: timeOf(end) }, { kind: "point-extended", text }, now);
  };
  const inPhase = (wanted: string) => volumes.filter(({ status }) => status?.phase === wanted);
  if (isAgentAwaited && inPhase("Bound").length)
    return until(now + lastsMs, "When its time was up, the agent had not deleted anything");
  const madeAt = Date.parse(events.find(({ kind }) => kind === "point-made")?.at ?? "");
  const releasedAt = Math.max(
    ...inPhase("Released").map(({ status }) => Date.parse(status?.lastPhaseTransitionTime ?? "") || 0),
  );
  return releasedAt - madeAt > ON_TIME_MS && releasedAt + lastsMs > now
    ? until(releasedAt + lastsMs, `The deletion came late, at ${timeOf(releasedAt)}`)
    : undefined;
}
