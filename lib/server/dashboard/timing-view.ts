import { changeOf } from "@/lib/admission/gate/change";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { present } from "@/lib/base/collections";
import { type Moment, type Timing, timingOf } from "@/lib/holds/deferral";
import { isForDeployment } from "@/lib/holds/lookups";
import { hasBegun } from "@/lib/holds/phases";
import { isOpen } from "@/lib/holds/records";
import { rolloutOf } from "@/lib/holds/rollout";
import { deferralByWave, nextWaveOf, rolloutIdOf } from "@/lib/holds/wave-order";
import type { DeletionItem, DeletionState } from "@/lib/server/views/fleet";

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

const STATES = { freeze: "frozen", wave: "queued", halt: "halted" } as const;
const WOULD_GO: DeletionState[] = ["approved", "passing", "harmless"];

/** The item with its wait, and with the ways round that. */
export function withTiming(view: DeletionItem, item: PendingItem, moment: Moment, readOnly?: string): DeletionItem {
  const { deferral, freeze, byWave } = timingOfItem(item, moment);
  const wouldGo = WOULD_GO.includes(view.state);
  if (!deferral) return item.staged && item.ahead && wouldGo ? { ...view, state: "queued" } : view;
  const rollout = byWave && rolloutOfItem(item, moment);
  const wave = rollout?.clusters.find(({ cluster }) => cluster === view.cluster)?.wave;
  const isNext = rollout && wave === nextWaveOf(rollout, moment.records);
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
