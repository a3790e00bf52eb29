import { changeOf } from "@/lib/admission/gate/change";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { present, someOf } from "@/lib/base/collections";
import { type Moment, type Timing, timingOf } from "@/lib/holds/deferral";
import { isForDeployment } from "@/lib/holds/lookups";
import { deferralOf, hasBegun } from "@/lib/holds/phases";
import { isOpen } from "@/lib/holds/records";
import { type Rollout, rolloutOf } from "@/lib/holds/rollout";
import { clustersById, deferralByWave, nextWaveOf, rolloutIdOf } from "@/lib/holds/wave-order";
import { HttpError } from "@/lib/server/http-error";
import type { DeletionItem, DeletionState } from "@/lib/server/views/fleet";
import { deletionIdOf } from "./page-id";

/** What freezes and waves make of a pending item. */

export function rolloutOfItem({ staged, scope, hold }: PendingItem, { fleet, records, now }: Moment) {
  const deployment = staged ?? (hold && isForDeployment(hold) ? scope?.target : undefined);
  return deployment && rolloutOf(rolloutIdOf(fleet, deployment, staged ? "upgrade" : "deletion"), fleet, records, now);
}

export function timingOfItem(item: PendingItem, moment: Moment): Timing {
  const { hold, staged, ahead } = item;
  if (isOpen(hold)) return hasBegun(hold.status) ? {} : timingOf(hold, changeOf(hold, item, moment.records), moment);
  const rollout = staged && ahead && rolloutOfItem(item, moment);
  const byWave = rollout && deferralByWave(rollout, ahead.cluster, moment.records);
  return { deferral: byWave, byWave };
}

const isInNextWave = ({ plans }: PendingItem, rollout: Rollout, { records }: Moment) =>
  clustersById(rollout).get(plans[0]?.cluster ?? "")?.wave === nextWaveOf(rollout, records);

const STATES = { freeze: "frozen", wave: "queued", halt: "halted" } as const;
const WOULD_GO: DeletionState[] = ["approved", "passing", "harmless"];

/** The item with its wait, and with the ways round that. */
export function withTiming(view: DeletionItem, item: PendingItem, moment: Moment, readOnly?: string): DeletionItem {
  const { deferral, freeze, byWave } = timingOfItem(item, moment);
  // The gate also defers what follows from an approval of something else.
  const wouldGo = WOULD_GO.includes(view.state) || (view.state === "held" && deferralOf(item.hold?.status));
  if (!deferral) return item.staged && item.ahead && wouldGo ? { ...view, state: "queued" } : view;
  const rollout = byWave && rolloutOfItem(item, moment);
  const isNext = rollout && isInNextWave(item, rollout, moment);
  const actions = present([
    freeze && ({ verdict: "break-freeze", unavailable: readOnly } as const),
    byWave &&
      ({ verdict: "promote", unavailable: readOnly ?? (isNext ? undefined : "An earlier wave is next.") } as const),
  ]);
  return {
    ...view,
    state: wouldGo ? STATES[deferral.reason] : view.state,
    startsAt: undefined,
    message: wouldGo && !view.message?.startsWith("Holdfast failed") ? deferral.text : view.message,
    deferral,
    actions: [...view.actions, ...actions],
  };
}

/** A promotion lets a whole wave go, so its admin must have chosen, and the audit log must name, all of that. */
export function demandWholeWaves(chosen: PendingItem[], all: PendingItem[], moment: Moment) {
  const ids = new Set(chosen.map(({ id }) => id));
  const [rollouts, pages] = [
    new Set(chosen.map((item) => rolloutOfItem(item, moment))),
    new Set(chosen.map(deletionIdOf)),
  ];
  const isNext = (item: PendingItem) => {
    const rollout = pages.has(deletionIdOf(item)) && timingOfItem(item, moment).byWave && rolloutOfItem(item, moment);
    return rollout && rollouts.has(rollout) && isInNextWave(item, rollout, moment);
  };
  const others = all.filter((item) => !ids.has(item.id) && isNext(item)).map(({ plans }) => plans[0]?.cluster ?? "");
  if (others.length) throw new HttpError(409, `A promotion is for a whole wave, which also has ${someOf(others)}.`);
}
