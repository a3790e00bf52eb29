import { gunzipSync, gzipSync } from "node:zlib";
import { unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { APPROVALS, type Approval, type Attempt } from "@/lib/holds/guard-records";
import { clearanceOf, hasGoneThrough, isLive as isClearanceLive } from "@/lib/holds/phases";
import { GROUP } from "@/lib/kube/holdfast-group";
import { refKey } from "@/lib/kube/object-keys";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Plan } from "@/lib/plan/types";
import { type ObjectAtRisk, releaseKey } from "./at-risk";

/** Longer than Fleet's agent waits between two tries of an uninstall. */
export const APPROVAL_LIFETIME_MS = 3600_000;
/** etcd refuses an object of 1.5 MiB. */
const LARGEST_COVER = 1_000_000;

/** Its value names the passes of one clearance. */
export const PASSES_LABEL = `${GROUP}/hold`;
/** On an Approval that carries out an attempt's decision. */
const ATTEMPT_ANNOTATION = `${GROUP}/attempt`;

const PREFIX = "approval-";
export const approvalName = (id: string, part = 0) => PREFIX + (part ? `${id}-${part}` : id);
export const attemptNameOf = ({ metadata }: Approval) => metadata.annotations?.[ATTEMPT_ANNOTATION];
export const passesIdOf = ({ metadata }: Approval) => metadata.name.slice(PREFIX.length);

export type CoveredPlan = Pick<Plan, "action" | "release" | "objects" | "hooks" | "unknowns">;

/** All that these plans let go or set off. */
export const keysIn = (plans: CoveredPlan[]) =>
  unique(
    plans.flatMap(({ action, release, objects, hooks }) => [
      ...(action === "uninstall" && release ? [releaseKey(release)] : []),
      ...objects.filter(({ outcome }) => isGone(outcome)).map(refKey),
      ...hooks.map(refKey),
    ]),
  );

export interface Grant {
  by: string;
  reason: string;
  /** A policy's limit, which can only shorten it. */
  minutes?: number;
  recoveryDays?: number;
}

export function approvalOf(
  { id, part, attempt }: { id: string; part?: number; attempt?: string },
  plans: CoveredPlan[],
  { by, reason, minutes = Infinity, recoveryDays }: Grant,
  now: number,
): Approval {
  const covers = gzipSync(JSON.stringify(keysIn(plans))).toString("base64");
  if (covers.length > LARGEST_COVER)
    throw new InputError("This plan names too many objects for an approval to hold. Delete some of them first.");
  const until = new Date(now + Math.min(APPROVAL_LIFETIME_MS, minutes * 60_000)).toISOString();
  return {
    apiVersion: APPROVALS.apiVersion,
    kind: APPROVALS.kind,
    metadata: {
      name: approvalName(id, part),
      labels: { [PASSES_LABEL]: id },
      annotations: attempt ? { [ATTEMPT_ANNOTATION]: attempt } : undefined,
    },
    spec: {
      by,
      reason,
      until,
      covers,
      recoveryDays,
      acceptsUnknown: plans.some(({ unknowns }) => unknowns.length > 0),
    },
  };
}

export const isLive = ({ spec }: Approval, now: number) => now < Date.parse(spec.until);

/** An attempt's Approval is only as good as its clearance, so one that arrives after a block lets nothing through. */
export function stillCounts(approval: Approval, attempts: Attempt[], now: number) {
  const name = attemptNameOf(approval);
  if (!name) return true;
  const status = attempts.find(({ metadata }) => metadata.name === name)?.status;
  const clearance = clearanceOf(status);
  if (!status || clearance?.passes !== passesIdOf(approval) || status.phase === "Preparing") return false;
  return hasGoneThrough(status) || isClearanceLive(clearance, now);
}

export function keysOf({ spec }: Approval) {
  try {
    const json = gunzipSync(Buffer.from(spec.covers, "base64"), { maxOutputLength: 64 * 2 ** 20 });
    return new Set<unknown>(JSON.parse(json.toString()));
  } catch {
    return new Set();
  }
}

/**
 * Gives a function that finds what no live approval covers. An object that was made after an approval is not the one
 * that was shown, whatever its name.
 */
export function uncoveredBy(approvals: Approval[], now: number, isDoubt = false) {
  const covers = approvals
    .filter((approval) => isLive(approval, now) && (!isDoubt || approval.spec.acceptsUnknown))
    .map((approval) => ({ keys: keysOf(approval), madeAt: approval.metadata.creationTimestamp ?? "" }));
  return (items: ObjectAtRisk[]) =>
    items.filter(({ key, createdAt = "" }) => !covers.some(({ keys, madeAt }) => keys.has(key) && createdAt <= madeAt));
}
