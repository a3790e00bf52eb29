import { z } from "zod";
import { present, unique } from "@/lib/base/collections";
import type { DriftAction, DriftActionName } from "@/lib/drift/actions";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { addressText } from "@/lib/kube/object";
import { timeText } from "@/lib/policy/freeze-times";
import { type Fact, keyOf } from "./facts";

/** Reads from the record of an action on drift what belongs in the audit log. All pure. */

/** From a revert's record, or from its last outcome. A dashboard that is silent for this long has probably died. */
const OUTCOME_WITHIN_MINUTES = 10;

const KINDS: Record<DriftActionName, string> = {
  revert: "revert-started",
  accept: "drift-accepted",
  "end-acceptance": "acceptance-ended",
  "take-into-git": "patch-taken",
};
const OUTCOME_KINDS = { reverted: "reverted", refused: "revert-refused", failed: "revert-failed" };
const UNSEEN = `No outcome was recorded within ${OUTCOME_WITHIN_MINUTES} minutes, so the object may or may not have been reverted`;

/** The record's schema lets anything through here. */
const time = z.iso.datetime();
const outcomeSchema = z.object({ result: z.enum(["reverted", "refused", "failed"]), message: z.string(), at: time });

export function driftActionFacts({ metadata: { name, creationTimestamp }, spec, status }: DriftAction): Fact[] {
  const { action, by, reason, bundle, object, clusters, changes, until, risk, planSet, awaitsApproval, brokeFreeze } =
    spec;
  // A record that was written by hand can count, however its time reads, so it must not escape the log by that.
  const at = time.safeParse(spec.at).data ?? creationTimestamp;
  if (!Object.hasOwn(KINDS, action) || !at) return [];
  const term = time.safeParse(until).success && `Accepted until ${timeText(Date.parse(until ?? ""))}`;
  // The record does not say whose freeze it was, and each workspace gets an entry of its own.
  const isShared = unique(clusters.map(workspaceOf)).length > 1;
  const freeze =
    brokeFreeze && (isShared ? "It broke a freeze in one of its workspaces" : `It broke a freeze. ${brokeFreeze}`);
  // A long text is cut at its end.
  const text = present([term, freeze, `In bundle ${bundle}: ${changes.join("; ")}`]).join(". ");
  const factOn = (cluster: string, kind: string, why: string, when: string): Fact => ({
    ...{ kind, about: "drift", by, why },
    cause: { key: name, text, summary: text },
    workspaces: [workspaceOf(cluster)],
    item: {
      key: keyOf(name, at, kind, cluster),
      at: when,
      releases: [`${object.kind} ${addressText(object)}`],
      clusters: [cluster],
    },
  });
  const asked = clusters.map((cluster) => {
    const fact = factOn(cluster, awaitsApproval ? "revert-approved" : KINDS[action], reason, at);
    return { ...fact, item: { ...fact.item, risk, planSet } };
  });
  if (action !== "revert" || awaitsApproval) return asked;

  const outcomes = clusters.map((cluster) => outcomeSchema.safeParse(status?.outcomes?.[cluster]).data);
  const lastAt = present(outcomes).reduce((last, one) => Math.max(last, Date.parse(one.at)), Date.parse(at));
  const readyAt = lastAt + OUTCOME_WITHIN_MINUTES * 60_000;
  const ended = clusters.flatMap((cluster, place): Fact[] => {
    const outcome = outcomes[place];
    const unseen = factOn(cluster, "revert-unseen", UNSEEN, new Date(readyAt).toISOString());
    if (!outcome) return [{ ...unseen, readyAt }];
    return [
      { ...unseen, isNeedless: true },
      factOn(cluster, OUTCOME_KINDS[outcome.result], outcome.message, outcome.at),
    ];
  });
  return [...asked, ...ended];
}
