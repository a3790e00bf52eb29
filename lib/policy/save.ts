import { isDeepStrictEqual } from "node:util";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, KubeError } from "@/lib/kube/errors";
import type { Metadata } from "@/lib/kube/object";
import { CHANGED, GATE_POLICIES, type GatePolicy } from "./records";

export interface Saving {
  /** The `resourceVersion` that was edited. Absent when there was no policy. */
  revision?: string;
  by: string;
  reason: string;
}

/** Tells the audit log who makes the next generation, and why. */
export const signed = (metadata: Metadata, { by, reason }: Saving): Metadata => ({
  ...metadata,
  annotations: {
    ...metadata.annotations,
    [CHANGED.by]: by,
    [CHANGED.reason]: reason,
    [CHANGED.generation]: String((metadata.generation ?? 0) + 1),
  },
});

/** Fails with 409 unless the stored policy is the one that was edited. */
export async function savePolicy(client: KubeClient, draft: GatePolicy, { revision, ...signature }: Saving) {
  const conflict = new KubeError(409, "Someone has changed this policy since it was opened. Load it again.");
  const stored = await client.find(GATE_POLICIES, draft.metadata);
  if (stored?.metadata.resourceVersion !== revision) throw conflict;
  // Such a write would make no new generation, and would take the credit for the last one.
  if (stored && isDeepStrictEqual(stored.spec, draft.spec)) return stored;

  const policy = { ...draft, metadata: signed((stored ?? draft).metadata, signature) };
  return (stored ? client.update(GATE_POLICIES, policy) : client.create(GATE_POLICIES, policy)).catch((error) => {
    if (hasStatus(error, 404) && !stored)
      throw new KubeError(409, "This cluster does not know GatePolicies yet. Install the gate first.");
    throw hasStatus(error, 409) ? conflict : error;
  });
}
