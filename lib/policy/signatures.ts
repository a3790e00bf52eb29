import type { Metadata } from "@/lib/kube/object";
import { CHANGED, DELETED } from "./records";

/** The annotations that tell the audit log who changed or deleted a policy in the dashboard, and why. */

export interface Signature {
  by: string;
  reason: string;
}

/** A note that is older was left by a deletion that failed, and says nothing of a later one. */
const NOTE_LIFETIME_MS = 5 * 60_000;

/** With no signature, it takes the note off. */
export function withDeletionNote(metadata: Metadata, signature?: Signature, now = new Date()): Metadata {
  const others = Object.entries(metadata.annotations ?? {}).filter(([key]) => !Object.values(DELETED).includes(key));
  const note = signature && {
    [DELETED.by]: signature.by,
    [DELETED.reason]: signature.reason,
    [DELETED.at]: now.toISOString(),
  };
  return { ...metadata, annotations: { ...Object.fromEntries(others), ...note } };
}

/** Who deleted a policy that was last seen with this metadata, and was found to be gone at that time. */
export function deletionSignature({ annotations = {} }: Pick<Metadata, "annotations">, goneAt: string) {
  const { [DELETED.by]: by, [DELETED.reason]: reason, [DELETED.at]: at = "" } = annotations;
  const isRecent = Math.abs(Date.parse(goneAt) - Date.parse(at)) < NOTE_LIFETIME_MS;
  return by && reason && isRecent ? { by, reason } : undefined;
}

/** Signs the next generation. */
export const signed = (metadata: Metadata, { by, reason }: Signature): Metadata => ({
  ...metadata,
  annotations: {
    ...withDeletionNote(metadata).annotations,
    [CHANGED.by]: by,
    [CHANGED.reason]: reason,
    [CHANGED.generation]: String((metadata.generation ?? 0) + 1),
  },
});
