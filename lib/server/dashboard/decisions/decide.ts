import pLimit from "p-limit";
import { z } from "zod";
import { bringDecision, decideInOrder } from "@/lib/admission/bring-decision";
import { holdStoreOn } from "@/lib/admission/hold-store";
import type { PendingItem } from "@/lib/analysis/pending/items";
import type { PendingTracker } from "@/lib/analysis/pending/tracker";
import { present, someOf } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { policiesIn } from "@/lib/cluster/gate-records";
import type { Guards } from "@/lib/cluster/guards";
import type { LiveSource } from "@/lib/cluster/live-source";
import { decodeRecord, encodeRecord } from "@/lib/helm/release";
import { heldAhead } from "@/lib/holds/approvals-ahead";
import { type Records, recordsOf } from "@/lib/holds/lookups";
import { timeOf } from "@/lib/holds/phases";
import {
  DECISIONS,
  type Decision,
  HOLDS,
  type Hold,
  isTiming,
  type StoredDecision,
  UPGRADE_HOLDS,
} from "@/lib/holds/records";
import { RECOVERY_CHOICES } from "@/lib/holds/state";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import { SECRETS } from "@/lib/kube/resources";
import { rescued, rescueOf } from "@/lib/plan/rescue";
import { offersBackup } from "@/lib/plan/undo";
import type { Uninstall } from "@/lib/plan/uninstall";
import { aheadMinutes } from "@/lib/policy/ruling";
import { HttpError } from "@/lib/server/http-error";
import { type DecisionRequest, type DeletionItem, VERDICTS } from "@/lib/server/views/fleet";
import { LONGEST_REASON } from "../../views/constants";
import { itemView, lastDecisionOf, type ViewContext } from "../item-view";
import { demandWholeWaves } from "../timing-view";
import { tooLate } from "./acknowledgement";
import { appendDecision, decidedFirst, storedBefore } from "./append";
import { storeShownPlans } from "./shown-plans";
import { guardsToTell, tellGuards } from "./unreached-guards";

/** With more, the Decision itself would be too large to store. */
const MOST_ITEMS = 4_000;
const STAGED_APPROVAL_MINUTES = 30 * 24 * 60;
const MOST_ITEMS_AHEAD = 2_000;
const PARALLEL_WRITES = 16;
const GUARDS_TOLD_WITHIN_MS = 3_000;
const TOO_LARGE =
  "This plan is too large to store, so an approval could not be checked against it. Delete some of its objects first.";

export const decisionRequest = z
  .object({
    verdict: z.enum(VERDICTS),
    reason: z
      .string()
      .trim()
      .min(1, "A decision needs a reason")
      .max(LONGEST_REASON, `A reason can have at most ${LONGEST_REASON} characters`),
    items: z
      .array(z.object({ id: z.string(), revision: z.string() }))
      .min(1, "Select something to decide")
      .max(MOST_ITEMS, `One decision can cover at most ${MOST_ITEMS} items`),
    requestId: z.string().max(100).optional(),
    confirm: z.array(z.string().trim()).optional(),
    recovery: z.enum(RECOVERY_CHOICES).optional(),
  })
  .refine(({ verdict, recovery }) => !recovery || verdict === "approve", {
    path: ["recovery"],
    error: "Only an approval takes this",
  }) satisfies z.ZodType<DecisionRequest>;

export interface Decider {
  source: LiveSource;
  trackers: Pick<PendingTracker, "items" | "itemsWith" | "refresh">[];
  guards?: Guards;
  user: string;
  viewContext: (records: Records) => ViewContext;
}

export function parsed(body: unknown): DecisionRequest {
  const result = decisionRequest.safeParse(body);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new HttpError(400, `${issue?.message} (${issue?.path.join(".") || "body"}).`);
}

const approves = ({ verdict }: DecisionRequest) => verdict === "approve" || verdict === "record-rescue";

const where = ({ title, cluster }: DeletionItem) => `${title} on ${cluster}`;

/** The item, provided that it is exactly as the admin saw it and the verdict is open to it. */
export function asShown(
  item: PendingItem | undefined,
  shown: string,
  request: DecisionRequest & { user: string },
  viewContext: ViewContext,
): PendingItem {
  if (!item) throw new HttpError(409, "Part of this is no longer pending. Nothing was decided. Review what remains.");
  const view = itemView(item, viewContext);
  const [plans, episode, decision] = view.revision.split(".").map((part, at) => part === shown.split(".")[at]);
  if (episode && !decision && lastDecisionOf(item, viewContext.records)) throw decidedFirst(item, viewContext.records);
  if (!plans || !episode || !decision) {
    throw new HttpError(
      409,
      `The plan for ${where(view)} has changed since it was shown. Nothing was decided. Review it again.`,
    );
  }
  const action = view.actions.find(({ verdict }) => verdict === request.verdict);
  if (!action || action.unavailable) {
    throw new HttpError(
      409,
      `Cannot ${request.verdict} ${where(view)}. ${action?.unavailable ?? "That does not apply to it."}`,
    );
  }
  if (approves(request) && view.approvals?.given.some(({ by }) => by === request.user))
    throw new HttpError(409, `You have already approved ${where(view)}. The second approval must be someone else's.`);
  const untyped = approves(request) ? view.confirmNames.filter((name) => !request.confirm?.includes(name)) : [];
  if (untyped.length) throw new HttpError(400, `This destroys data. To approve it, type the name ${someOf(untyped)}.`);
  return item;
}

export function demandOffered({ recovery }: DecisionRequest, items: PendingItem[]) {
  if (recovery === "backup" && items.length && !items.some(({ plans }) => plans.some(offersBackup)))
    throw new HttpError(409, "None of these plans offers a backup. Nothing was decided.");
}

/** Where an approval leaves an item that takes more than one. */
export function approvalsAfter(item: PendingItem, request: DecisionRequest, viewContext: ViewContext) {
  if (!approves(request)) return undefined;
  const { approvals } = itemView(item, viewContext);
  return approvals ? { given: approvals.given.length + 1, needed: approvals.needed } : undefined;
}

async function rescue(source: LiveSource, uninstall: Uninstall) {
  const { cluster, summary } = uninstall;
  const client = source.routes.clientOf(cluster);
  if (!client || !summary) throw new Error("Holdfast has no route there.");
  for (const { namespace, secretName: name } of [summary, ...(summary.earlier ?? [])]) {
    await retryingConflicts(async () => {
      const secret = await client.get(SECRETS, { namespace, name });
      const release = encodeRecord(rescued(decodeRecord(secret), rescueOf(uninstall)));
      await client.update(SECRETS, { ...secret, data: { ...secret.data, release } });
    });
  }
}

/** A decision that stops something is acknowledged only once it has: either it wins, or it is refused. */
async function bringToHolds(source: LiveSource, { spec }: Decision, seen: Records) {
  const { client } = source;
  if (spec.verdict === "approve") return [];
  const holds = new Map([...seen.holds, ...seen.upgrades].map((hold) => [hold.metadata.name, hold]));
  const decided = spec.items.flatMap(({ id, episode }) => {
    const hold = holds.get(id);
    return hold ? { ...hold, status: { ...hold.status, episode } } : [];
  });
  const isAhead = spec.items.some(({ ahead }) => ahead);
  const [all, upgrades] = await Promise.all([client.list(HOLDS), isAhead ? client.list(UPGRADE_HOLDS) : []]);
  const early = isAhead ? heldAhead(spec.items, [...all, ...upgrades], source.fleet()) : [];
  return bringDecision(holdStoreOn(client), spec, { decided: [...decided, ...early], all });
}

/** What an approval ahead has besides: its review, and until when it waits. */
function termsAhead(items: PendingItem[], request: DecisionRequest, { policies }: Records) {
  const plans = items.flatMap((item) => (item.ahead ? item.plans : []));
  const expires = plans.length > 0 && approves(request);
  const review = items[0]?.review;
  // Like an approval that a wave keeps waiting, it must outlast the soaks and freezes before its turn.
  const minutes = review ? aheadMinutes(policies, { plans }) : STAGED_APPROVAL_MINUTES;
  return {
    review,
    until: expires ? timeOf(Date.now() + 60_000 * minutes) : undefined,
  };
}

async function recordsNow({ client }: LiveSource, policies: Records["policies"]) {
  const upgrades = client.list(UPGRADE_HOLDS).catch(ignoring(403, 404));
  return recordsOf(...(await Promise.all([client.list(HOLDS), client.list(DECISIONS), upgrades])), policies);
}

/** Stores one decision about all the items, or none. The gate carries it out, but for a rescue. */
export async function decide(decider: Decider, body: unknown): Promise<{ name: string }> {
  const { source, trackers, user } = decider;
  const { client } = source;
  const request = parsed(body);
  const { verdict, reason, requestId, recovery } = request;
  const shown = new Map(request.items.map(({ id, revision }) => [id, revision]));
  // These approve nothing, so they need not wait for the clusters to be read again.
  if (!["block", "promote", "break-freeze"].includes(verdict))
    await Promise.all(trackers.map((tracker) => tracker.refresh(tracker.items().filter(({ id }) => shown.has(id)))));
  const seen = await recordsNow(source, policiesIn(source));
  const viewContext = decider.viewContext(seen);
  const current = new Map(trackers.flatMap((tracker) => tracker.itemsWith(seen)).map((item) => [item.id, item]));
  const repeated = storedBefore(seen, { requestId, by: user });
  const pending = repeated
    ? present(repeated.spec.items.map(({ id }) => current.get(id)))
    : [...shown].map(([id, revision]) => asShown(current.get(id), revision, { ...request, user }, viewContext));
  demandOffered(request, pending);
  if (verdict === "promote" && !repeated) demandWholeWaves(pending, [...current.values()], viewContext);
  if (pending.filter(({ ahead }) => ahead).length > MOST_ITEMS_AHEAD)
    throw new HttpError(413, `One decision can cover at most ${MOST_ITEMS_AHEAD} items ahead. Select fewer.`);
  const toTell = verdict === "approve" && !repeated ? guardsToTell(decider, pending, viewContext) : [];

  const store = async () => {
    const stored = await storeShownPlans(client, pending);
    if (approves(request) && stored.some((item) => !item.planSet)) throw new HttpError(413, TOO_LARGE);
    const tallies = new Map(pending.map((item) => [item.id, approvalsAfter(item, request, viewContext)]));
    const items = stored.map((item) => ({ ...item, approvals: tallies.get(item.id) }));
    const how = verdict === "record-rescue" ? ({ verdict: "approve", rescuedByHand: true } as const) : { verdict };
    const notBefore = toTell.length ? new Date(Date.now() + GUARDS_TOLD_WITHIN_MS).toISOString() : undefined;
    const given = { ...how, by: user, reason, requestId, recovery, notBefore, items };
    return appendDecision(client, { ...given, ...termsAhead(pending, request, seen) }, pending, seen);
  };
  let late: Hold[] = [];
  const decision = await decideInOrder<StoredDecision>({
    store: async () => repeated ?? store(),
    async bringToHolds(stored) {
      late = isTiming(stored) ? [] : await bringToHolds(source, stored, seen);
    },
    async writeToClusters(stored) {
      if (isTiming(stored)) return;
      const { spec } = stored;
      const lateIds = new Set(late.map(({ metadata }) => metadata.name));
      const won = pending.filter(({ id }) => !lateIds.has(id));
      await tellGuards(source, toTell, spec);
      if (spec.verdict !== "rescue") return;
      const limit = pLimit(PARALLEL_WRITES);
      const edit = (one: Uninstall) =>
        limit(rescue, source, one).then(
          () => [],
          (error) => [`${one.cluster}: ${messageOf(error)}`],
        );
      const [failure] = (await Promise.all(won.flatMap(({ uninstalls }) => uninstalls.map(edit)))).flat();
      if (failure)
        throw new HttpError(424, `The rescue is on record, but may not be in effect. It failed on ${failure}`);
    },
  });
  if (late.length) throw tooLate(decision, late);
  return { name: decision.metadata.name };
}
