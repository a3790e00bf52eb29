import { ATTEMPTS, isOpen } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { Log } from "@/lib/telemetry/log";
import { DAY_MS } from "@/lib/webhook/certificate";
import { repeat } from "@/lib/webhook/repeat";
import type { Attempt } from "./records";

/** A guard cannot tell whether a gate has copied an attempt into the audit log, so it leaves ample time for that. */
const GUARDS_RETENTION_MS = 365 * DAY_MS;
const APART_MS = 3600_000;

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

async function deleteExpired(client: KubeClient) {
  const attempts = (await client.list(ATTEMPTS).catch(ignoring(404))) ?? [];
  const cutoff = new Date(Date.now() - GUARDS_RETENTION_MS).toISOString();
  for (const attempt of expiredAttempts(attempts, cutoff)) await deleteAttempt(client, attempt);
}

/** For a guard that no gate reaches. A gate deletes attempts with their audit entries. */
export const pruningAttempts = (client: KubeClient, log: Log) => repeat(APART_MS, () => deleteExpired(client), log);
