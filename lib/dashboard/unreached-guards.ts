import pLimit from "p-limit";
import { clustersToTell, givePasses, takeBackPasses } from "@/lib/gate/passes";
import type { Guards } from "@/lib/guard/watch";
import { DECISIONS, type Decision, type Hold } from "@/lib/holds/records";
import type { Passes } from "@/lib/holds/state";
import type { PendingItem } from "@/lib/pending/items";
import { digest, fingerprint } from "@/lib/plan/coverage";
import type { LiveSource } from "@/lib/store/live-source";
import { nowText } from "@/lib/webhook/group";
import { tallyOf } from "./approvals";
import type { Standing } from "./item-view";

/** The gate tells a cluster's guard of an approval, unless it has no route there. This dashboard may have one. */

const PARALLEL_WRITES = 16;

const ownPasses = ({ metadata, status }: Hold, clusters: string[]): Passes => ({
  id: digest([metadata.name, status.episode]),
  clusters,
  at: nowText(),
});

/** What one more approval calls for. Nothing checks a pass again, so each approver must have seen these very plans. */
export const guardsToTell = (
  { source, guards }: { source: LiveSource; guards?: Guards },
  items: PendingItem[],
  standing: Standing,
) =>
  items.flatMap((item) => {
    const { id, hold, plans } = item;
    const clusters = clustersToTell(source, plans).filter(
      (cluster) =>
        hold?.status.plans?.unread.includes(cluster) && guards?.registration(cluster)?.isRegistered !== false,
    );
    if (!hold || !clusters.length) return [];
    const { given, needed, minutes } = tallyOf(item, hold, standing);
    const covering = given.filter(
      ({ spec }) => spec.items.find((one) => one.id === id)?.fingerprint === fingerprint(plans),
    );
    return covering.length + 1 < needed ? [] : { id, plans, minutes, passes: ownPasses(hold, clusters) };
  });

export async function tellGuards(
  source: LiveSource,
  toTell: ReturnType<typeof guardsToTell>,
  decided: Decision["spec"],
) {
  if (!toTell.length) return;
  const limit = pLimit(PARALLEL_WRITES);
  // The approval stands without them. A guard that was not told asks again.
  await Promise.allSettled(
    toTell.map(({ passes, plans, minutes }) =>
      limit(async () => {
        await takeBackPasses(source, passes);
        await givePasses(source, passes, plans, { ...decided, minutes });
      }),
    ),
  );
  // A block that came meanwhile has found nothing to take back.
  const later = (await source.client.list(DECISIONS)).filter(({ spec }) => spec.sequence > decided.sequence);
  const opposed = new Set(
    later.flatMap(({ spec }) => (spec.verdict === "approve" ? [] : spec.items.map(({ id }) => id))),
  );
  await Promise.allSettled(
    toTell.filter(({ id }) => opposed.has(id)).map(({ passes }) => limit(takeBackPasses, source, passes)),
  );
}

/** Never fails, since a cluster that is down must not stop a block. What stays there expires within the hour. */
export function takeBackOwnPasses(source: LiveSource, items: PendingItem[]) {
  const limit = pLimit(PARALLEL_WRITES);
  const passes = items.flatMap(({ hold }) => (hold ? ownPasses(hold, hold.status.plans?.unread ?? []) : []));
  return Promise.allSettled(passes.map((one) => limit(takeBackPasses, source, one)));
}
