import { randomUUID } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import { unique } from "@/lib/collections";
import { InputError } from "@/lib/kube/errors";
import { refKey } from "@/lib/plan/cluster-index";
import { isGone } from "@/lib/plan/ledger";
import type { Plan } from "@/lib/plan/types";
import { APPROVALS, type Approval } from "./records";
import { releaseKey, type Staked } from "./stake";

/** Longer than Fleet's agent waits between two tries of an uninstall. */
export const APPROVAL_LIFETIME_MS = 3600_000;
/** etcd refuses an object of 1.5 MiB. */
const LARGEST_COVER = 1_000_000;

/** All that these plans let go or set off. */
export const keysIn = (plans: Plan[]) =>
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
}

export function approvalOf(plans: Plan[], { by, reason, minutes = Infinity }: Grant, now: number): Approval {
  const covers = gzipSync(JSON.stringify(keysIn(plans))).toString("base64");
  if (covers.length > LARGEST_COVER)
    throw new InputError("This plan names too many objects for an approval to hold. Delete some of them first.");
  const until = new Date(now + Math.min(APPROVAL_LIFETIME_MS, minutes * 60_000)).toISOString();
  return {
    apiVersion: APPROVALS.apiVersion,
    kind: APPROVALS.kind,
    metadata: { name: `approval-${randomUUID()}` },
    spec: { by, reason, until, covers, acceptsUnknown: plans.some(({ unknowns }) => unknowns.length > 0) },
  };
}

export const isLive = ({ spec }: Approval, now: number) => now < Date.parse(spec.until);

function keysOf({ spec }: Approval) {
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
  return (items: Staked[]) =>
    items.filter(({ key, createdAt = "" }) => !covers.some(({ keys, madeAt }) => keys.has(key) && createdAt <= madeAt));
}
