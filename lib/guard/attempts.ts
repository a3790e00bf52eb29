import { executeOnLatest } from "@/lib/admission/executor";
import { siteOn } from "@/lib/admission/site";
import type { Refusal } from "@/lib/holds/facts";
import { isOpen, type Subject } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { type KubeObject, resourceName, type Secret, type Target } from "@/lib/kube/object";
import { CRDS, NAMESPACES } from "@/lib/kube/resources";
import { kindKey, refKey } from "@/lib/plan/cluster-index";
import { causeOf } from "./plans";
import { type Attempt, attemptOn } from "./records";
import type { Staked } from "./stake";

export const recordAttempt = (client: KubeClient, subject: Subject, refusal: Omit<Refusal, "of" | "text">) =>
  executeOnLatest(siteOn(client), attemptOn(subject), () => ({
    of: "refusal",
    text: causeOf(subject, refusal.reason).text,
    ...refusal,
  }));

/** Whether deleting a namespace or a CRD takes this target with it. */
export const takesWithIt = (deleted: Pick<Target, "apiVersion" | "kind" | "name">, target: Target) =>
  (kindKey(deleted) === kindKey(NAMESPACES) && target.namespace === deleted.name) ||
  (kindKey(deleted) === kindKey(CRDS) && resourceName(target) === deleted.name);

/** The open attempts that a request would carry out, be it for them or for something that they are part of. */
export function attemptsWithin(
  attempts: Attempt[],
  { deleted, uninstalls, atStake }: { deleted?: KubeObject; uninstalls: Secret[]; atStake: Staked[] },
) {
  const keys = new Set(atStake.map(({ key }) => key));
  const isWithin = ({ spec: { target, release } }: Attempt) =>
    (deleted && takesWithIt({ ...deleted, ...deleted.metadata }, target)) ||
    (release ? uninstalls.some(({ metadata }) => metadata.uid === target.uid) : keys.has(refKey(target)));
  return attempts.filter(isOpen).filter(isWithin);
}
