import type { Fleet } from "@/lib/fleet/fleet";
import { planAttempt } from "@/lib/guard/plans";
import { isHeld } from "@/lib/guard/records";
import type { SeenAttempt } from "@/lib/guard/watch";
import { digest } from "@/lib/plan/coverage";
import type { ReadingOf } from "@/lib/plan/scope";
import type { PendingItem } from "./items";

const PREFIX = "attempt-";

export const isAttemptId = (id: string) => id.startsWith(PREFIX);

function attemptItem(fleet: Fleet, guarded: SeenAttempt, readingOf: ReadingOf): PendingItem {
  const { cluster, attempt } = guarded;
  const plan = planAttempt({ fleet, cluster }, attempt, readingOf(cluster));
  const id = PREFIX + digest([cluster, attempt.metadata.name]);
  return { id, cause: plan.cause, guarded, uninstalls: [], plans: [plan] };
}

/** Adds what the guards have refused. An uninstall that a guard holds is no longer one that nothing holds. */
export function withAttempts(
  items: PendingItem[],
  { fleet, attempts, readingOf }: { fleet: Fleet; attempts: SeenAttempt[]; readingOf: ReadingOf },
): PendingItem[] {
  const refused = attempts.filter(({ attempt }) => isHeld(attempt)).map((seen) => attemptItem(fleet, seen, readingOf));
  const releases = new Set(
    refused.flatMap(({ plans }) => plans.map(({ cluster, release }) => `${cluster} ${release}`)),
  );
  const isReplaced = ({ scope, plans }: PendingItem) =>
    !scope && plans.every(({ cluster, release }) => releases.has(`${cluster} ${release}`));
  return [...items.filter((item) => !isReplaced(item)), ...refused];
}
