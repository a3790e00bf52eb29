import { groupBy } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { bearingOnAcceptance } from "@/lib/drift/acceptances";
import { DRIFT_ACTIONS, type DriftAction } from "@/lib/drift/actions";
import { givenVersion, stagedVersion } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import type { Moment } from "@/lib/holds/deferral";
import { decisionKey } from "@/lib/holds/lookups";
import { ageOf, clearanceOf, keepOf } from "@/lib/holds/phases";
import type { DecidedItem, StoredDecision } from "@/lib/holds/records";
import { DECISIONS, HOLDS, type Hold, isOpen, PLAN_SETS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { KubeObject } from "@/lib/kube/object";
import { NEWS_FOR_MS } from "../notifications/outcomes";
import { NOTIFICATIONS } from "../notifications/records";
import type { ReportingContext } from "./context";
import { deleteAttempt, expiredAttempts } from "./expired-attempts";
import { AUDITED, type Entry, SHOWN } from "./records";

/** Passes come all day, and etcd is small. */
export const MOST_PASSES = 5_000;
/** A copy is stored just before the entry that names it. */
const ENTRY_FOLLOWS_WITHIN_MS = 3600_000;

export interface Stored extends Pick<Entry, "sequence" | "at" | "recordedAt" | "kind"> {
  planSets: string[];
}

const passesIn = (entries: Stored[]) => entries.filter(({ kind }) => kind === "passed");

/** Passes from before this may have been dropped for their number, and must not be recorded anew. */
export const passesSince = (entries: Stored[]) => passesIn(entries).at(-MOST_PASSES)?.recordedAt ?? "";

/** `entries` are in order. The last stays, since the next takes its number from it. */
export function expiredEntries(entries: Stored[], cutoff: string, needed: Set<number>): Stored[] {
  const surplus = new Set(passesIn(entries).slice(0, -MOST_PASSES));
  return entries
    .slice(0, -1)
    .filter((entry) => (entry.at < cutoff || surplus.has(entry)) && !needed.has(entry.sequence));
}

/** The newest stays, since the next takes its number from it. */
export function expiredDecisions({ fleet, records, now }: Moment, cutoff: string): StoredDecision[] {
  const { holds, upgrades, decisions, timings, newest } = records;
  const open: Hold[] = [...holds, ...upgrades].filter(isOpen);
  // A withdrawal, or the end of a freeze, must last as long as what it ends.
  const waiting = decisions.filter(({ spec }) => ageOf(spec.until ?? "", now) < 0).flatMap(({ spec }) => spec.items);
  const episodes = new Set([
    ...open.map(({ metadata, status }) => decisionKey(metadata.name, status.episode)),
    ...[...open.map(({ status }) => status.ahead?.item), ...waiting.map(({ id }) => id)].map((id = "") =>
      decisionKey(id, 0),
    ),
  ]);
  // A block on the same deployment voids such an approval, in any episode.
  const awaited = new Set(waiting.map(({ ahead }) => ahead?.uid));
  const followed = new Set(open.flatMap(({ status }) => [clearanceOf(status)?.decision, keepOf(status)?.decision]));
  // A block on a version that Fleet has not offered yet has no hold, and never lapses.
  const staged = new Set(
    fleet
      .all(BUNDLE_DEPLOYMENTS)
      .filter((one) => stagedVersion(one) !== givenVersion(one))
      .map((one) => `${one.metadata.uid} ${stagedVersion(one)}`),
  );
  const isNeeded = ({ id, episode, ahead }: DecidedItem) =>
    episodes.has(decisionKey(id, episode)) ||
    awaited.has(id.slice(id.indexOf("-") + 1)) ||
    staged.has(`${ahead?.uid} ${ahead?.version}`);
  return [...decisions, ...timings.filter(({ spec }) => !(ageOf(spec.freeze?.until ?? "", now) < 0))]
    .filter(({ spec }) => spec.at < cutoff && spec.sequence !== newest && !followed.has(spec.sequence))
    .filter(({ spec }) => !spec.items.some(isNeeded));
}

/** A hold that is made anew counts its episodes from 1, so it must outlive each decision that could then apply again. */
export function expiredHolds(holds: Hold[], decisions: StoredDecision[], cutoff: string): Hold[] {
  const decided = new Set(decisions.flatMap(({ spec }) => spec.items.map(({ id }) => id)));
  const endOf = ({ status }: Hold) => status.events.at(-1)?.at ?? status.heldAt;
  return holds.filter((hold: Hold) => endOf(hold) < cutoff && !decided.has(hold.metadata.name) && !isOpen(hold));
}

export function expiredPlanSets(sets: KubeObject[], named: Set<string>, cutoff: string, now: number): KubeObject[] {
  return sets.filter(({ metadata: { name, creationTimestamp = "" } }) => {
    const madeAt = Date.parse(creationTimestamp);
    if (named.has(name)) return false;
    if (name.startsWith(AUDITED)) return now - madeAt > ENTRY_FOLLOWS_WITHIN_MS;
    return name.startsWith(SHOWN) && madeAt < Date.parse(cutoff);
  });
}

/** Deletes the gate's own records. `named` are the PlanSets that entries still name. A hold's own goes with it. */
export async function* expireRecords(client: KubeClient, moment: Moment, named: string[], cutoff: string) {
  for (const { metadata } of expiredDecisions(moment, cutoff))
    yield await client.delete(DECISIONS, metadata).catch(ignoring(404));
  const sets = await client.list(PLAN_SETS, { metadataOnly: true });
  const decisions = await client.list(DECISIONS);
  const shown = decisions.flatMap(({ spec }) => spec.items.map(({ planSet }) => planSet));
  for (const { metadata } of expiredPlanSets(sets, new Set([...named, ...shown]), cutoff, Date.now()))
    yield await client.delete(PLAN_SETS, metadata).catch(ignoring(404));
  for (const { metadata } of expiredHolds(moment.records.holds, decisions, cutoff)) {
    const preconditions = { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
    yield await client.delete(HOLDS, metadata, { preconditions }).catch(ignoring(404, 409));
  }
}

/** An acceptance stays until it runs out, and so does what ends it early. */
export function expiredDriftActions(records: DriftAction[], cutoff: string, now: number) {
  const needed = new Set(bearingOnAcceptance(records, now));
  return records.filter((record) => record.spec.at < cutoff && !needed.has(record));
}

export async function* expireDriftActions(client: KubeClient, records: DriftAction[], cutoff: string) {
  for (const { metadata } of expiredDriftActions(records, cutoff, Date.now()))
    yield await client.delete(DRIFT_ACTIONS, metadata).catch(ignoring(404));
}

/** The audit log has dropped the entries of these, and takes none so old. One cluster's refusal stops no other. */
export async function* expireAttempts({ guards, log }: Pick<ReportingContext, "guards" | "log">, cutoff: string) {
  for (const [cluster, seen] of groupBy(guards.attempts(), ({ cluster }) => cluster)) {
    const client = guards.clientOf(cluster);
    const attempts = seen.map(({ attempt }) => attempt);
    try {
      if (client) for (const attempt of expiredAttempts(attempts, cutoff)) yield await deleteAttempt(client, attempt);
    } catch (error) {
      log(`Cannot delete the old attempts of ${cluster}: ${messageOf(error)}`);
    }
  }
}

/**
 * `open` are the paths of the pages that still have holds. Without its record, such a cause would be told again, and so
 * would anything that is still news.
 */
export async function* expireNotifications(client: KubeClient, open: Set<string>, cutoff: string) {
  for (const { metadata, spec } of await client.list(NOTIFICATIONS)) {
    const isNews = ageOf(spec.nextTryAt, Date.now()) < NEWS_FOR_MS;
    if (isNews || spec.nextTryAt >= cutoff || open.has(spec.path)) continue;
    const preconditions = { resourceVersion: metadata.resourceVersion };
    yield await client.delete(NOTIFICATIONS, metadata, { preconditions }).catch(ignoring(404, 409));
  }
}
