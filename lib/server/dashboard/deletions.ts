import type { PendingItem } from "@/lib/analysis/pending/items";
import { countsOf, groupBy, present, someOf, unique, worstOf } from "@/lib/base/collections";
import { oncePerList } from "@/lib/base/memo";
import { headlineOf, releasesByLoss } from "@/lib/plan/headline";
import { clustersIn, impactOf, worstRisk } from "@/lib/plan/impact";
import { type Plan, RISKS } from "@/lib/plan/types";
import { needsDecision } from "../views/constants";
import { DELETION_STATES, type DeletionDetail, type DeletionItem } from "../views/fleet";
import { itemView, type ViewContext } from "./item-view";
import { deletionIdOf } from "./page-id";

const summaryOf = oncePerList((plans: Plan[]) => {
  const clusters = clustersIn(plans).sort();
  const harmful = plans.filter(({ risk }) => risk !== "routine");
  const releases = unique([...releasesByLoss(harmful), ...releasesByLoss(plans)]);
  return {
    headline: headlineOf(plans),
    releases,
    clusters,
    releaseCount: releases.length,
    clusterCount: clusters.length,
    risk: worstRisk(plans),
    impact: impactOf(plans),
    incomplete: plans.some(
      ({ unknowns, objects }) => unknowns.length > 0 || objects.some(({ outcome }) => outcome === "unknown"),
    ),
  };
});

function approvalsOf(items: DeletionItem[]) {
  const tallies = present(
    items.map(
      ({ state, approvals }) =>
        state !== "approved" && approvals?.given.at(0) && approvals.given.length < approvals.needed && approvals,
    ),
  );
  const [first] = tallies;
  return first && { given: first.given.length, needed: first.needed, items: tallies.length };
}

export function deletionOf(id: string, pending: PendingItem[], viewContext: ViewContext): DeletionDetail {
  const items = pending
    .map((item) => itemView(item, viewContext))
    .sort(
      (a, b) =>
        RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) ||
        a.title.localeCompare(b.title) ||
        a.cluster.localeCompare(b.cluster),
    );
  const plans = items.flatMap((item) => item.plans);
  const causes = pending.map(({ cause }) => cause);
  const texts = unique(causes.map(({ text }) => text));
  const states = items.map(({ state }) => state);
  const summary = summaryOf(plans);
  const halted = unique(items.flatMap(({ state, title }) => (state === "halted" ? title : [])));
  return {
    id,
    ...summary,
    // No plan could see what the earlier wave has shown.
    ...(summary.risk === "routine" && halted.length && { headline: `The rollout of ${someOf(halted)} is halted` }),
    cause: (texts.length === 1 ? texts[0] : causes.at(-1)?.summary) ?? "",
    remedy: causes.at(-1)?.remedy ?? "",
    state: worstOf(DELETION_STATES, states),
    states: countsOf(states),
    approvals: approvalsOf(items),
    since: present(items.map(({ since }) => since)).sort()[0],
    itemCount: items.length,
    items,
  };
}

/** One for each cause. Those that need a decision come first, and among them the one with the most to lose. */
export function deletionsOf(pending: PendingItem[], viewContext: ViewContext): DeletionDetail[] {
  return [...groupBy(pending, deletionIdOf)]
    .map(([id, items]) => deletionOf(id, items, viewContext))
    .sort(
      (a, b) =>
        Number(needsDecision(b.state)) - Number(needsDecision(a.state)) ||
        RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) ||
        b.impact.bytes - a.impact.bytes ||
        DELETION_STATES.indexOf(a.state) - DELETION_STATES.indexOf(b.state) ||
        a.id.localeCompare(b.id),
    );
}
