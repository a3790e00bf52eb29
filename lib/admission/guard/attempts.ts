import { causeOf } from "@/lib/analysis/pending/attempt-plans";
import { present } from "@/lib/base/collections";
import type { Refusal } from "@/lib/holds/facts";
import { type Attempt, attemptOn, takesWithIt } from "@/lib/holds/guard-records";
import { ATTEMPTS, holdName, isOpen, type Subject } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isA, type KubeObject, type Secret } from "@/lib/kube/object";
import { kindKey, refKey } from "@/lib/kube/object-keys";
import { CLAIMS, CRDS, NAMESPACES, VOLUMES } from "@/lib/kube/resources";
import { reclaimPolicyOf } from "@/lib/plan/retained-volumes";
import { executeOnLatest } from "../executor";
import { holdStoreOn } from "../hold-store";

export const recordAttempt = (client: KubeClient, subject: Subject, refusal: Omit<Refusal, "of" | "text">) =>
  executeOnLatest(holdStoreOn(client), attemptOn(subject), () => ({
    of: "refusal",
    text: causeOf(subject, refusal.reason).text,
    ...refusal,
  }));

/** A guard keeps many attempts that have ended, so all are listed only for a request that can concern others' too. */
export async function attemptsAbout(client: KubeClient, object: KubeObject, uninstalls: Secret[]) {
  if (uninstalls.length || [NAMESPACES, CRDS, CLAIMS].some((type) => isA(object, type)))
    return (await client.list(ATTEMPTS).catch(ignoring(404))) ?? [];
  return present([await client.find(ATTEMPTS, { name: holdName(object.kind, object.metadata.uid) })]);
}

/** Of the volumes with an open attempt, those that their driver deletes once this claim or namespace has gone. */
export async function volumesLostWith(client: KubeClient, deleted: KubeObject, attempts: Attempt[]) {
  const { name, uid } = deleted.metadata;
  if (!isA(deleted, CLAIMS) && !isA(deleted, NAMESPACES)) return [];
  const targets = attempts.filter((attempt) => isOpen(attempt) && kindKey(attempt.spec.target) === kindKey(VOLUMES));
  const volumes = present(await Promise.all(targets.map(({ spec }) => client.find(VOLUMES, spec.target))));
  return volumes.filter(
    (volume) =>
      reclaimPolicyOf(volume) === "Delete" &&
      (isA(deleted, CLAIMS) ? volume.spec?.claimRef?.uid === uid : volume.spec?.claimRef?.namespace === name),
  );
}

/** The open attempts that a request would carry out, be it for them or for something that they are part of. */
export function attemptsWithin(
  attempts: Attempt[],
  { deleted, uninstalls, keys }: { deleted?: KubeObject; uninstalls: Secret[]; keys: Set<string> },
) {
  const isWithin = ({ spec: { target, release } }: Attempt) =>
    (deleted && takesWithIt({ ...deleted, ...deleted.metadata }, target)) ||
    (release ? uninstalls.some(({ metadata }) => metadata.uid === target.uid) : keys.has(refKey(target)));
  return attempts.filter(isOpen).filter(isWithin);
}
