import pLimit from "p-limit";
import { clustersToTell, givePasses, takeBackPasses } from "@/lib/admission/gate/passes";
import { APPROVAL_LIFETIME_MS } from "@/lib/admission/guard/approvals";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { repeat, type Stoppable } from "@/lib/base/repeat";
import { policiesIn, recordsIn } from "@/lib/cluster/gate-records";
import type { Guards } from "@/lib/cluster/guards";
import type { LiveSource } from "@/lib/cluster/live-source";
import { recoveryChosen } from "@/lib/holds/clearance-reason";
import { cameTooLate } from "@/lib/holds/decisions";
import { decisionKey, type Records } from "@/lib/holds/lookups";
import { ageOf } from "@/lib/holds/phases";
import type { DecidedItem, Decision } from "@/lib/holds/records";
import type { Decided, HoldEvent, Passes } from "@/lib/holds/state";
import { digest, fingerprint } from "@/lib/plan/coverage";
import { recoveryDaysFor } from "@/lib/policy/recovery";
import { approvalStatusOf } from "../approvals";
import type { ViewContext } from "../item-view";
import { timingOfItem } from "../timing-view";

/** The gate tells a cluster's guard of an approval, unless it has no route there. This dashboard may have one. */

const PARALLEL_WRITES = 16;
const LOOK_EVERY_MS = 1_000;
/** A pass can arrive after the block that overrules it. */
const PASS_ARRIVES_WITHIN_MS = 60_000;

const passesOf = ({ sequence, at }: Decided, { id, clusters }: Pick<DecidedItem, "id" | "clusters">): Passes => ({
  id: digest([id, sequence]),
  clusters,
  at,
});

/** What one more approval calls for. Nothing checks a pass again, so each approver must have seen these very plans. */
export const guardsToTell = (
  { source, guards }: { source: LiveSource; guards?: Guards },
  items: PendingItem[],
  viewContext: ViewContext,
) =>
  items.flatMap((item) => {
    const { id, hold, plans } = item;
    const clusters = clustersToTell(source, plans).filter(
      (cluster) =>
        hold?.status.plans?.unread.includes(cluster) && guards?.registration(cluster)?.isRegistered !== false,
    );
    // Nothing may go yet, and a pass would have run out by the time that it may.
    if (!hold || !clusters.length || timingOfItem(item, viewContext).deferral) return [];
    const { given, needed, minutes } = approvalStatusOf(item, hold, viewContext);
    const covering = given.filter(
      ({ spec }) => spec.items.find((one) => one.id === id)?.fingerprint === fingerprint(plans),
    );
    return covering.length + 1 < needed
      ? []
      : { id, plans, minutes, clusters, earlier: covering.map(({ spec }) => spec) };
  });

/** The approval stands without them. A guard that was not told asks again. */
export async function tellGuards(
  source: LiveSource,
  toTell: ReturnType<typeof guardsToTell>,
  decided: Decision["spec"],
) {
  const limit = pLimit(PARALLEL_WRITES);
  await Promise.allSettled(
    toTell.map(({ id, clusters, plans, minutes, earlier }) => {
      const isForGood = recoveryChosen([decided, ...earlier]) === "none";
      const recoveryDays = isForGood ? 0 : Math.max(...plans.map((plan) => recoveryDaysFor(policiesIn(source), plan)));
      return limit(givePasses, source, passesOf(decided, { id, clusters }), plans, {
        ...decided,
        minutes,
        recoveryDays,
      });
    }),
  );
}

/** The passes that a dashboard may have given for approvals which have since been opposed, or have lapsed or been withdrawn. */
export function overruledPasses({ holds, upgrades, decisions, about }: Records, now: number): Passes[] {
  const told = decisions.filter(({ spec }) => spec.notBefore && ageOf(spec.at, now) < APPROVAL_LIFETIME_MS);
  const statuses = new Map(told.length ? [...holds, ...upgrades].map((hold) => [hold.metadata.name, hold.status]) : []);
  const isOverruled = (sequence: number, { id, episode }: DecidedItem) => {
    const status = statuses.get(id);
    const ends = ({ kind, decision = 0 }: HoldEvent) =>
      kind === "withdrawn" || (kind === "lapsed" && decision >= sequence);
    const opposes = ({ spec }: Decision) =>
      spec.sequence > sequence && spec.verdict !== "approve" && !(status && cameTooLate(status, spec));
    return (
      status?.events.some((event) => event.episode === episode && ends(event)) ||
      about.get(decisionKey(id, episode))?.some(opposes)
    );
  };
  return told.flatMap(({ spec }) =>
    spec.items.filter((item) => isOverruled(spec.sequence, item)).map((item) => passesOf(spec, item)),
  );
}

/** Goes by the records alone, so that any replica does it, also for one that has died. */
export function takingBackOverruledPasses(source: LiveSource): Stoppable {
  const limit = pLimit(PARALLEL_WRITES);
  let gone = new Set<string>();
  const step = async () => {
    const now = Date.now();
    const overruled = overruledPasses(recordsIn(source), now);
    gone = new Set(overruled.map(({ id }) => id).filter((id) => gone.has(id)));
    const takeBack = async (passes: Passes) => {
      await takeBackPasses(source, passes);
      if (ageOf(passes.at, now) > PASS_ARRIVES_WITHIN_MS) gone.add(passes.id);
    };
    await Promise.allSettled(overruled.filter(({ id }) => !gone.has(id)).map((passes) => limit(takeBack, passes)));
  };
  return repeat(LOOK_EVERY_MS, step, () => {});
}
