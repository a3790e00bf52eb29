import type { SeenAttempt } from "@/lib/cluster/guards";
import type { Fleet } from "@/lib/fleet/fleet";
import { decisionOn, isBlocked } from "@/lib/holds/decisions";
import type { Attempt } from "@/lib/holds/guard-records";
import { takesWithIt } from "@/lib/holds/guard-records";
import { isOpen } from "@/lib/holds/records";
import { refKey } from "@/lib/kube/object-keys";
import { digest } from "@/lib/plan/coverage";
import { isGone } from "@/lib/plan/object-outcomes";
import type { ReadingOf } from "@/lib/plan/scope";
import type { Plan } from "@/lib/plan/types";
import { planAttempt, titleOf } from "./attempt-plans";
import type { PendingItem } from "./items";

const PREFIX = "attempt-";

export const isAttemptId = (id: string) => id.startsWith(PREFIX);

export const attemptIdOf = ({ cluster, attempt }: SeenAttempt) => PREFIX + digest([cluster, attempt.metadata.name]);

/** The guard would refuse it for that. */
function blockWithin(own: SeenAttempt, plan: Plan, all: SeenAttempt[]) {
  const isTaken = ({ spec: { target } }: Attempt) =>
    takesWithIt(own.attempt.spec.target, target) ||
    plan.objects.some((object) => isGone(object.outcome) && refKey(object) === refKey(target));
  const blocked = all.find(
    (other) =>
      other !== own && other.cluster === own.cluster && isBlocked(other.attempt.status) && isTaken(other.attempt),
  )?.attempt;
  return (
    blocked &&
    `${decisionOn(blocked.status, [])?.by} has blocked the deletion of ${titleOf(blocked.spec)}, which would go with it`
  );
}

function attemptItem(fleet: Fleet, guarded: SeenAttempt, readingOf: ReadingOf, all: SeenAttempt[]): PendingItem {
  const { cluster, attempt } = guarded;
  const plan = planAttempt({ fleet, cluster }, attempt, readingOf(cluster));
  return {
    id: attemptIdOf(guarded),
    cause: plan.cause,
    guarded,
    blockedWithin: blockWithin(guarded, plan, all),
    uninstalls: [],
    plans: [plan],
  };
}

/** Adds what the guards have refused. An uninstall that a guard holds is no longer one that nothing holds. */
export function withAttempts(
  items: PendingItem[],
  { fleet, attempts, readingOf }: { fleet: Fleet; attempts: SeenAttempt[]; readingOf: ReadingOf },
): PendingItem[] {
  const open = attempts.filter(({ attempt }) => isOpen(attempt));
  const refused = open.map((seen) => attemptItem(fleet, seen, readingOf, open));
  const releases = new Set(
    refused.flatMap(({ plans }) => plans.map(({ cluster, release }) => `${cluster} ${release}`)),
  );
  const isReplaced = ({ scope, plans }: PendingItem) =>
    !scope && plans.every(({ cluster, release }) => releases.has(`${cluster} ${release}`));
  return [...items.filter((item) => !isReplaced(item)), ...refused];
}
