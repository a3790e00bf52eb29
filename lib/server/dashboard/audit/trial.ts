import { groupBy, present, someOf, sum, unique } from "@/lib/base/collections";
import type { Trial } from "@/lib/cluster/trial";
import { digest } from "@/lib/plan/coverage";
import { releaseName } from "@/lib/plan/headline";
import { isGone } from "@/lib/plan/object-outcomes";
import { type Plan, RISKS, type Risk } from "@/lib/plan/types";
import type { Visitor } from "@/lib/policy/visitor";
import { maySee } from "@/lib/reporting/audit/workspaces";
import type { AuditDetail } from "@/lib/server/views/audit";
import type { WouldHold } from "@/lib/server/views/trial";
import type { Listed } from "./reader";

/** Sums up a trial from the audit log. All pure. */

const MOST_CLUSTERS = 20;
const MOST_ENTRIES = 3;

const isOfGate = ({ about }: Listed) => about === "deletion" || about === "upgrade";

export const isWithin = (trial: Trial | undefined, { at }: Pick<Listed, "at">) =>
  !trial || (at >= trial.since && (!trial.ended || at <= trial.ended));

export const changesIn = (rows: Listed[]) => sum(rows.map(({ itemCount }) => itemCount));

/** `rows` are the whole log, newest first. */
export function talliesOf(rows: Listed[], trial: Trial | undefined, visitor: Visitor) {
  const within = rows.filter((row) => isWithin(trial, row));
  const counted = within.filter((row) => isOfGate(row) && (row.kind === "passed" || row.kind === "observed"));
  const own = counted.filter(({ workspaces }) => maySee(visitor, workspaces));
  const passed = own.filter(({ kind }) => kind === "passed");
  const routine = changesIn(passed.filter(({ risk }) => risk === "routine"));
  const isShared = ({ workspaces }: Listed) =>
    !maySee(visitor, workspaces) && workspaces.some((workspace) => visitor.may("view", workspace));
  return {
    routine,
    waived: changesIn(passed) - routine,
    observed: own.filter(({ kind }) => kind === "observed"),
    oldest: own.at(-1)?.at,
    lowerBounds: present([
      trial &&
        hasGaps(rows, trial) &&
        "The audit log has dropped entries that may be from this time, for their age or their number.",
      counted.some(isShared) && "Changes that also reach a workspace which you may not see are left out.",
    ]),
  };
}

/** Entries are numbered, so one that is dropped leaves a gap. One before an entry that is older than the trial is harmless. */
function hasGaps(rows: Listed[], trial: Trial) {
  const inOrder = rows.toSorted((a, b) => a.sequence - b.sequence);
  return inOrder.some((row, index) => {
    const before = inOrder[index - 1];
    const isAfterEnd = trial.ended && before && before.at > trial.ended;
    return row.sequence > (before?.sequence ?? 0) + 1 && row.at >= trial.since && !isAfterEnd;
  });
}

/** `key` is what two changes must share to have the same reason. */
function reasonOf(risk: Risk, plans: Plan[]): { key: string; text: string } {
  if (risk === "routine")
    return { key: "policy", text: "Its plan is routine, but the policy holds such a change all the same." };
  const worst = plans.filter((plan) => plan.risk === risk);
  const [warning] = worst.flatMap(({ upgrade }) => upgrade?.warnings ?? []);
  if (warning) return { key: warning.code, text: warning.text };
  const [unknown] = worst.flatMap(({ unknowns }) => unknowns);
  if (risk === "unknown" && unknown) return { key: "unknown", text: unknown };
  // A claim says more to a reader than the volume that goes with it.
  const objects = worst
    .flatMap((plan) => plan.objects)
    .filter(({ kind, because }) => kind !== "PersistentVolume" || !because);
  const harms = [
    ["destroys the data of", objects.filter(({ outcome }) => outcome === "destroyed")],
    ["deletes", objects.filter(({ outcome }) => isGone(outcome))],
    ["breaks", objects.filter(({ outcome }) => outcome === "broken")],
    ["may harm", objects.filter(({ outcome }) => outcome === "unknown")],
  ] as const;
  const [verb, harmed] = harms.find(([, some]) => some.length) ?? [];
  if (verb && harmed)
    return { key: verb, text: `It ${verb} ${someOf(unique(harmed.map(({ kind, name }) => `${kind} ${name}`)))}.` };
  return {
    key: "",
    text: plans.length ? "Its plan has the reason." : "Its plan is not stored, or you may not see it.",
  };
}

/** One change that would have been held. It is small, so that it can be kept in place of its plans. */
export type Observed = Pick<WouldHold, "release" | "action" | "risk" | "cause" | "clusters"> & {
  reason: ReturnType<typeof reasonOf>;
  entry: WouldHold["entries"][number];
};

export function observedIn({ id, at, about, isInstall, cause, why, items, plans }: AuditDetail): Observed[] {
  const byCluster = groupBy(plans, ({ cluster }) => cluster);
  return items.map(({ releases, clusters, risk = "unknown", cause: own }) => {
    const there = clusters.flatMap((cluster) => byCluster.get(cluster) ?? []);
    const named = there.filter((plan) => releases.includes(releaseName(plan)));
    // The deletion of a Cluster or the like is named after that object, and has the plans of all that goes with it.
    const isRequest = releases.some((title) => title.includes(" "));
    return {
      release: releases.join(", "),
      action: about === "deletion" ? "deletion" : isInstall ? "install" : "upgrade",
      reason: reasonOf(risk, isRequest ? there : named),
      cause: own ?? cause ?? why,
      entry: { id, at },
      ...{ risk, clusters },
    };
  });
}

/** `observed` is newest first. */
export function wouldHoldRows(observed: Observed[]): WouldHold[] {
  const groups = groupBy(observed, ({ release, action, risk, reason }) => [release, action, risk, reason.key].join());
  return [...groups]
    .map(([key, alike]) => {
      const { release, action, risk, reason, cause } = alike[0];
      const clusters = unique(alike.flatMap((one) => one.clusters)).sort();
      const entries = [...groupBy(alike, ({ entry }) => entry.id).values()].map(([{ entry }]) => entry);
      return {
        id: digest(key, 16),
        ...{ release, action, risk, cause },
        reason: reason.text,
        changes: alike.length,
        clusters: clusters.slice(0, MOST_CLUSTERS),
        clusterCount: clusters.length,
        entries: entries.slice(0, MOST_ENTRIES),
        entryCount: entries.length,
      };
    })
    .sort(
      (a, b) =>
        RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) || b.changes - a.changes || a.release.localeCompare(b.release),
    );
}
