import pLimit from "p-limit";
import { z } from "zod";
import { someOf } from "@/lib/collections";
import { type Records, recordsOf } from "@/lib/gate/holds";
import { givePasses, takeBackPasses } from "@/lib/gate/passes";
import { decodeRecord, encodeRecord } from "@/lib/helm/release";
import { DECISIONS, type DecidedItem, decisionName, HOLDS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { hasStatus, ignoring, retryingConflicts } from "@/lib/kube/errors";
import { SECRETS } from "@/lib/kube/resources";
import type { PendingItem } from "@/lib/pending/items";
import type { PendingTracker } from "@/lib/pending/tracker";
import { fingerprint } from "@/lib/plan/coverage";
import { rescued, rescueOf } from "@/lib/plan/rescue";
import type { Uninstall } from "@/lib/plan/uninstall";
import { policiesIn } from "@/lib/policy/policies";
import type { LiveSource } from "@/lib/store/live-source";
import { nowText } from "@/lib/webhook/group";
import { tallyOf } from "./approvals";
import { itemView, lastDecisionOf, type Standing } from "./item-view";
import { Refusal } from "./refusal";
import { storeShownPlans } from "./shown-plans";
import { refuseIfTooLate } from "./too-late";
import { type DecisionRequest, type DeletionItem, LONGEST_REASON, VERDICTS } from "./views";

/** With more, the Decision itself would be too large to store. */
const MOST_ITEMS = 4_000;
const PARALLEL_WRITES = 16;

export const decisionRequest = z.object({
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
  confirm: z.array(z.string().trim()).optional(),
}) satisfies z.ZodType<DecisionRequest>;

export interface Decider {
  source: LiveSource;
  trackers: Pick<PendingTracker, "items" | "itemsWith" | "refresh">[];
  user: string;
  standing: (records: Records) => Standing;
}

export function parsed(body: unknown): DecisionRequest {
  const result = decisionRequest.safeParse(body);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Refusal(400, `${issue?.message} (${issue?.path.join(".") || "body"}).`);
}

const where = ({ title, cluster }: DeletionItem) => `${title} on ${cluster}`;

function decidedFirst(item: PendingItem, records: Records) {
  const { by, verdict, reason } = lastDecisionOf(item, records)?.spec ?? {};
  return new Refusal(
    409,
    `${by} decided first, to ${verdict}: "${reason}". Nothing was changed. Review it, then decide again.`,
  );
}

/** The item, provided that it is exactly as the admin saw it and the verdict is open to it. */
export function asShown(
  item: PendingItem | undefined,
  shown: string,
  request: DecisionRequest & { user: string },
  standing: Standing,
): PendingItem {
  if (!item) throw new Refusal(409, "Part of this is no longer pending. Nothing was decided. Review what remains.");
  const view = itemView(item, standing);
  const [plans, episode, decision] = view.revision.split(".").map((part, at) => part === shown.split(".")[at]);
  if (episode && !decision && lastDecisionOf(item, standing.records)) throw decidedFirst(item, standing.records);
  if (!plans || !episode || !decision) {
    throw new Refusal(
      409,
      `The plan for ${where(view)} has changed since it was shown. Nothing was decided. Review it again.`,
    );
  }
  const action = view.actions.find(({ verdict }) => verdict === request.verdict);
  if (!action || action.unavailable) {
    throw new Refusal(
      409,
      `Cannot ${request.verdict} ${where(view)}. ${action?.unavailable ?? "That does not apply to it."}`,
    );
  }
  if (request.verdict === "approve" && view.approvals?.given.some(({ by }) => by === request.user))
    throw new Refusal(409, `You have already approved ${where(view)}. The second approval must be someone else's.`);
  const untyped =
    request.verdict === "approve" ? view.confirmNames.filter((name) => !request.confirm?.includes(name)) : [];
  if (untyped.length) throw new Refusal(400, `This destroys data. To approve it, type the name ${someOf(untyped)}.`);
  return item;
}

async function rescue(source: LiveSource, uninstall: Uninstall) {
  const { cluster, summary } = uninstall;
  const client = source.routes.clientOf(cluster);
  if (!client || !summary) throw new Refusal(409, `Holdfast has no route to ${cluster}.`);
  for (const { namespace, secretName: name } of [summary, ...(summary.earlier ?? [])]) {
    await retryingConflicts(async () => {
      const secret = await client.get(SECRETS, { namespace, name });
      const release = encodeRecord(rescued(decodeRecord(secret), rescueOf(uninstall)));
      await client.update(SECRETS, { ...secret, data: { ...secret.data, release } });
    });
  }
}

/** The gate tells a cluster's guard of an approval, unless it has no route there. This dashboard may have one. */
async function tellUnreachedGuards(
  { source, user }: Decider,
  { verdict, reason }: DecisionRequest,
  item: PendingItem,
  standing: Standing,
) {
  const { id, hold, plans } = item;
  if (!hold) return;
  if (verdict !== "approve") return takeBackPasses(source, hold);
  const { given, needed, minutes } = tallyOf(item, hold, standing);
  // Nothing checks a pass again, so it is given only once each approver has seen these very plans.
  const covering = given.filter(
    ({ spec }) => spec.items.find((one) => one.id === id)?.fingerprint === fingerprint(plans),
  );
  if (covering.length + 1 < needed) return;
  const beyond = plans.filter(({ cluster }) => hold.status.plans?.unread.includes(cluster));
  await givePasses(source, hold, beyond, { by: user, reason, minutes });
}

/** Decisions are numbered, and a name can be taken once: of two admins deciding at once, the second sees the first. */
async function append(
  { source: { client }, user }: Decider,
  request: DecisionRequest,
  chosen: { pending: PendingItem[]; seen: Records },
  items: DecidedItem[],
) {
  for (let records = chosen.seen; ; records = recordsOf([], await client.list(DECISIONS))) {
    const overtaken = chosen.pending.find(
      (item) => lastDecisionOf(item, records)?.spec.sequence !== lastDecisionOf(item, chosen.seen)?.spec.sequence,
    );
    if (overtaken) throw decidedFirst(overtaken, records);
    const taken = records.decisions.map(({ metadata, spec }) =>
      Math.max(spec.sequence, Number(metadata.name.match(/\d+$/)) || 0),
    );
    const sequence = 1 + taken.reduce((highest, number) => Math.max(highest, number), 0);
    const spec = { sequence, verdict: request.verdict, by: user, at: nowText(), reason: request.reason, items };
    const metadata = { name: decisionName(sequence) };
    try {
      await client.create(DECISIONS, { apiVersion: DECISIONS.apiVersion, kind: DECISIONS.kind, metadata, spec });
      return sequence;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
    }
  }
}

/** Stores one decision about all the items, or none. The gate carries it out. */
export async function decide(decider: Decider, body: unknown): Promise<{ name: string }> {
  const { source, trackers, user } = decider;
  const request = parsed(body);
  const shown = new Map(request.items.map(({ id, revision }) => [id, revision]));
  // A block changes nothing, so it need not wait for the clusters to be read again.
  if (request.verdict !== "block")
    await Promise.all(trackers.map((tracker) => tracker.refresh(tracker.items().filter(({ id }) => shown.has(id)))));
  const { client } = source;
  const upgrades = client.list(UPGRADE_HOLDS).catch(ignoring(403, 404));
  const seen = recordsOf(
    ...(await Promise.all([client.list(HOLDS), client.list(DECISIONS), upgrades])),
    policiesIn(source),
  );
  const standing = decider.standing(seen);
  const current = new Map(trackers.flatMap((tracker) => tracker.itemsWith(seen)).map((item) => [item.id, item]));
  const pending = [...shown].map(([id, revision]) =>
    asShown(current.get(id), revision, { ...request, user }, standing),
  );

  const limit = pLimit(PARALLEL_WRITES);
  const items = await storeShownPlans(client, pending);
  if (request.verdict === "approve" && items.some((item) => !item.planSet)) {
    throw new Refusal(
      413,
      "This plan is too large to store, so an approval could not be checked against it. Delete some of its objects first.",
    );
  }
  if (request.verdict === "rescue") {
    await Promise.all(
      pending.flatMap(({ uninstalls }) => uninstalls.map((uninstall) => limit(() => rescue(source, uninstall)))),
    );
  }
  const forEach = (step: (item: PendingItem) => Promise<unknown> | undefined) =>
    Promise.all(pending.map((item) => limit(() => step(item))));
  const telling = forEach((item) => tellUnreachedGuards(decider, request, item, standing));
  // A block does not wait for any cluster.
  if (request.verdict !== "approve") {
    const sequence = await append(decider, request, { pending, seen }, items);
    if (request.verdict !== "rescue") await refuseIfTooLate(client, pending, sequence);
    return { name: decisionName(sequence) };
  }
  await telling;
  const sequence = await append(decider, request, { pending, seen }, items).catch(async (error) => {
    await forEach(({ hold }) => hold && takeBackPasses(source, hold, hold.status.plans?.unread));
    throw error;
  });
  return { name: decisionName(sequence) };
}
