import pLimit from "p-limit";
import { DecisionTooLate, decideAttempt } from "@/lib/admission/guard/decide";
import { attemptIdOf, isAttemptId } from "@/lib/analysis/pending/attempts";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { messageOf } from "@/lib/base/errors";
import { recordsIn } from "@/lib/cluster/gate-records";
import type { Guards } from "@/lib/cluster/guards";
import type { LiveSource } from "@/lib/cluster/live-source";
import { ATTEMPTS } from "@/lib/holds/records";
import { ignoring } from "@/lib/kube/errors";
import { GROUP } from "@/lib/kube/holdfast-group";
import { ignoringMissingRight } from "@/lib/kube/identity";
import { policiesOf } from "@/lib/policy/policies";
import { GATE_POLICIES } from "@/lib/policy/records";
import { countdownSecondsFor } from "@/lib/policy/recovery";
import { approvalMinutes, approversFor } from "@/lib/policy/ruling";
import { keepShownPlans } from "@/lib/reporting/audit/plans";
import { HttpError } from "@/lib/server/http-error";
import type { DecisionRequest } from "@/lib/server/views/fleet";
import { approvalsAfter, asShown, type Decider, demandOffered, parsed } from "./decide";

const PARALLEL_CLUSTERS = 8;

export const isAboutAttempts = (body: unknown) => parsed(body).items.some(({ id }) => isAttemptId(id));

/** The names of the attempts, by item, on which this very request was stored although its answer was lost. */
async function storedBefore(
  source: LiveSource,
  guards: Guards | undefined,
  { requestId, items }: DecisionRequest,
  user: string,
) {
  const asked = requestId
    ? (guards?.attempts() ?? []).filter((seen) => items.some(({ id }) => id === attemptIdOf(seen)))
    : [];
  const found = asked.map(async (seen) => {
    const { name } = seen.attempt.metadata;
    const stored = await source
      .clientOf(seen.cluster)
      ?.find(ATTEMPTS, { name })
      .catch(() => undefined);
    const isOwn = stored?.status.decisions?.some((decided) => decided.requestId === requestId && decided.by === user);
    return isOwn ? [[attemptIdOf(seen), name] as const] : [];
  });
  return new Map((await Promise.all(found)).flat());
}

/** An attempt's approvals are counted only once, as one is given, so a watch that is down must not make it take two. */
export async function withCurrentPolicies(source: LiveSource) {
  const records = recordsIn(source);
  const { client } = source;
  const right = { verb: "list", group: GROUP, resource: GATE_POLICIES.plural };
  const stored =
    source.problemWith(GATE_POLICIES) && (await client.list(GATE_POLICIES).catch(ignoringMissingRight(client, right)));
  return stored ? { ...records, policies: policiesOf(stored) } : records;
}

/** Checks all the items before it stores any. Each is then stored on its own cluster, so one can fail alone. */
export async function decideAttempts({ source, trackers, guards, user, viewContext }: Decider, body: unknown) {
  const request = parsed(body);
  const { verdict, reason, requestId, recovery } = request;
  const shown = new Map(request.items.map(({ id, revision }) => [id, revision]));
  if (![...shown.keys()].every(isAttemptId) || (verdict !== "approve" && verdict !== "block"))
    throw new HttpError(
      400,
      "A request that a guard refused can only be approved or blocked. Decide it separately from the gate's holds.",
    );
  const repeated = await storedBefore(source, guards, request, user);
  const current = () => trackers.flatMap((tracker) => tracker.items()).filter(({ id }) => shown.has(id));
  if (verdict === "approve") await Promise.all(trackers.map((tracker) => tracker.refresh(current())));
  const items = new Map(current().map((item) => [item.id, item]));
  const seen = viewContext(verdict === "approve" ? await withCurrentPolicies(source) : recordsIn(source));
  const pending = [...shown]
    .filter(([id]) => !repeated.has(id))
    .map(([id, revision]) => asShown(items.get(id), revision, { ...request, user }, seen));
  demandOffered(request, pending);

  const limit = pLimit(PARALLEL_CLUSTERS);
  const decideOne = async (item: PendingItem) => {
    const { guarded, plans } = item;
    const client = guarded && source.clientOf(guarded.cluster);
    if (!client) throw new Error("it cannot be reached");
    // A guard can be decided for with no gate, and so with no audit log.
    const planSet = await keepShownPlans(source.client, guarded, plans, user).catch(ignoring(403, 404));
    const { policies } = seen.records;
    const given = {
      verdict,
      by: user,
      reason,
      requestId,
      recovery,
      planSet,
      approvals: approvalsAfter(item, request, seen),
    };
    const terms = {
      plans,
      needed: approversFor(policies, { plans }),
      minutes: approvalMinutes(policies, { plans }, "deletion"),
      countdownSeconds: countdownSecondsFor(policies, plans),
    };
    await decideAttempt(client, guarded.attempt, given, terms);
  };
  const failures = await Promise.all(
    pending.map((item) =>
      limit(() => decideOne(item)).then(
        () => [],
        (error) => [
          { text: `${item.guarded?.cluster}: ${messageOf(error)}`, isRefusal: error instanceof DecisionTooLate },
        ],
      ),
    ),
  ).then((results) => results.flat());
  const decided = `Decided ${pending.length - failures.length} of ${pending.length}.`;
  // A write that failed may have been stored all the same.
  const unknown = failures.find(({ isRefusal }) => !isRefusal);
  if (unknown) throw new HttpError(502, `${decided} Check whether your decision was stored on ${unknown.text}`);
  if (failures[0]) throw new HttpError(409, `${decided} Not on ${failures[0].text}`);
  return { name: pending[0]?.guarded?.attempt.metadata.name ?? [...repeated.values()][0] ?? "" };
}
