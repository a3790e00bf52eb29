import { maskedShapes } from "@/lib/masking/text";
import { digest } from "@/lib/plan/coverage";
import { RISKS } from "@/lib/plan/types";
import { hasExpired } from "./decisions";
import { type Planned, type PointProgress, type Step, step } from "./facts";
import { ageOf, changed, deferralOf, lapsed, timeOf } from "./phases";
import type { Hold } from "./records";
import type { ClearanceReason, Decided, HoldStatus, In, OrderedPoints } from "./state";

/** Between a reason to clear a hold and its clearance: the count-down, and then the recovery points. A block wins throughout. */

/** How long a failure that may pass is waited out. */
const MAKING_TAKES_MS = 2 * 60_000;
const BACKUP_TAKES_MS = 6 * 3600_000;
/** What was saved earlier than this may have changed, and is saved again. */
const SAVED_LASTS_MS = 10 * 60_000;
const APPROVER_RETURNS_WITHIN_MS = 60_000;

export const patienceFor = (points: Pick<OrderedPoints, "withBackup"> | undefined) =>
  points?.withBackup ? BACKUP_TAKES_MS : MAKING_TAKES_MS;

/** Nobody but its approver carries out an attempt's approval, and that process may have died. */
export const isAbandoned = (status: HoldStatus, now: number) =>
  status.phase === "Held" &&
  ageOf(status.startsAt ?? "", now) > patienceFor(status.points) + APPROVER_RETURNS_WITHIN_MS;

/** An approval does not grow old while a freeze or a wave keeps it waiting, nor while the backup that it asked for is made. */
export function hasApprovalExpired(status: HoldStatus, approvals: Decided[], minutes: number, now: number) {
  const { points, approvalsCountFrom = "" } = status;
  const isBackingUp = points?.withBackup && points.decision === approvals[0]?.sequence;
  const time = isBackingUp && ageOf(points.since, now) < BACKUP_TAKES_MS ? Date.parse(points.since) : now;
  return ({ at }: Decided) =>
    !deferralOf(status) && hasExpired(at > approvalsCountFrom ? at : approvalsCountFrom, minutes, time);
}

/** Once a point could not be made, neither a policy nor another hold's approval lets it go on. */
export const afterFailedPoints = ({ havePointsFailed }: HoldStatus, planned: Planned): Planned =>
  havePointsFailed && planned.needsPoints && planned.ruling.passes !== "observed"
    ? { ...planned, inherited: undefined, ruling: { passes: false, heldFor: [...RISKS] } }
    : planned;

export const withoutPreparations = (status: HoldStatus) =>
  status.phase === "Held" ? changed(status, { startsAt: undefined, points: undefined }) : status;

/** Gives nothing once the hold may be cleared. `approval` is the newest of the hold's own that count. */
export function beforeClearance(
  { metadata, status }: Hold,
  { kind, decision, recovery }: ClearanceReason,
  { planned, approval }: { planned: Planned; approval?: Decided },
  now: number,
): Step | undefined {
  if (status.phase !== "Held" || !["approval", "waived", "routine"].includes(kind)) return undefined;
  const startsAt = kind === "approval" && approval ? timeOf(Date.parse(approval.at) + planned.countdownMs) : undefined;
  if (startsAt && planned.countdownMs && ageOf(startsAt, now) < 0)
    return step(changed(status, { startsAt, points: undefined, message: undefined }));
  const withBackup = (recovery === "backup" && planned.offersBackup) || undefined;
  if (recovery === "none" || !(planned.needsPoints || withBackup)) return undefined;
  return untilSaved(
    { metadata, status },
    { decision, fingerprint: planned.summary?.fingerprint, withBackup },
    startsAt,
    now,
  );
}

function untilSaved(
  { metadata, status }: { metadata: Hold["metadata"]; status: In<"Held"> },
  wanted: Pick<OrderedPoints, "decision" | "fingerprint" | "withBackup">,
  startsAt: string | undefined,
  now: number,
): Step | undefined {
  const { points } = status;
  const { decision, fingerprint } = wanted;
  const isForThis = points && points.decision === decision && points.fingerprint === fingerprint;
  if (isForThis && !points.savedAt) return step(status, { do: "make-points", points });
  if (isForThis && ageOf(points.savedAt ?? "", now) < SAVED_LASTS_MS) return undefined;
  const id = digest([metadata.name, metadata.resourceVersion, now]);
  const ordered = { ...wanted, id, since: timeOf(now) };
  return step({ ...status, startsAt, points: ordered, message: "Making a recovery point" });
}

export function afterMakingPoints(status: HoldStatus, progress: PointProgress, now: number): HoldStatus {
  const { points } = status;
  if (!points) return status;
  if (progress.is === "whole") return { ...status, points: { ...points, savedAt: timeOf(now) }, message: undefined };
  if (progress.is === "abandoned") return { ...status, points: undefined };
  const why = maskedShapes(progress.text).replace(/\.$/, "");
  if (progress.is === "waiting" && ageOf(points.since, now) < patienceFor(points))
    return changed(status, { message: `Making a recovery point. ${why}` });
  const text = `Nothing was deleted, because no recovery point could be made. ${why}. Approve again to retry, or approve deleting it for good.`;
  const asked = lapsed(status, Math.max(points.decision ?? 0, status.lapsed ?? 0), text, now);
  return { ...asked, points: undefined, havePointsFailed: true };
}
