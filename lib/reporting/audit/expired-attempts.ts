import type { Attempt } from "@/lib/holds/guard-records";
import { ATTEMPTS, isOpen } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";

/** Those that had ended by `cutoff`. */
export const expiredAttempts = (attempts: Attempt[], cutoff: string) =>
  attempts.filter((attempt) => {
    const { heldAt, events } = attempt.status;
    return !isOpen(attempt) && [heldAt, ...events.map(({ at }) => at)].every((at) => at < cutoff);
  });

/** One that was refused again meanwhile has another version, and stays. */
export function deleteAttempt(client: KubeClient, { metadata }: Attempt) {
  const preconditions = { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
  return client.delete(ATTEMPTS, metadata, { preconditions }).catch(ignoring(404, 409));
}
