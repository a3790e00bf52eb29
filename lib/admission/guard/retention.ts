import type { Log } from "@/lib/base/log";
import { repeat } from "@/lib/base/repeat";
import { DAY_MS } from "@/lib/base/time";
import { ATTEMPTS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { deleteAttempt, expiredAttempts } from "@/lib/reporting/audit/expired-attempts";

/** A guard cannot tell whether a gate has copied an attempt into the audit log, so it leaves ample time for that. */
const GUARDS_RETENTION_MS = 365 * DAY_MS;
const APART_MS = 3600_000;

async function deleteExpired(client: KubeClient) {
  const attempts = (await client.list(ATTEMPTS).catch(ignoring(404))) ?? [];
  const cutoff = new Date(Date.now() - GUARDS_RETENTION_MS).toISOString();
  for (const attempt of expiredAttempts(attempts, cutoff)) await deleteAttempt(client, attempt);
}

/** For a guard that no gate reaches. A gate deletes attempts with their audit entries. */
export const pruningAttempts = (client: KubeClient, log: Log) => repeat(APART_MS, () => deleteExpired(client), log);
