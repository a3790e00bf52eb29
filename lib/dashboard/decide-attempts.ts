import pLimit from "p-limit";
import { keepShownPlans } from "@/lib/audit/plans";
import { recordsIn } from "@/lib/gate/watched";
import { approveFirst, carryOut, decideAttempt } from "@/lib/guard/decide";
import { ignoring, messageOf } from "@/lib/kube/errors";
import { isAttemptId } from "@/lib/pending/attempts";
import type { PendingItem } from "@/lib/pending/items";
import { approvalMinutes } from "@/lib/policy/ruling";
import { asShown, type Decider, parsed } from "./decide";
import { itemView } from "./item-view";
import { Refusal } from "./refusal";

const PARALLEL_CLUSTERS = 8;

export const isAboutAttempts = (body: unknown) => parsed(body).items.some(({ id }) => isAttemptId(id));

/** Checks all the items before it stores any. Each is then stored on its own cluster, so one can fail alone. */
export async function decideAttempts({ source, trackers, user, standing }: Decider, body: unknown) {
  const request = parsed(body);
  const { verdict, reason } = request;
  const shown = new Map(request.items.map(({ id, revision }) => [id, revision]));
  if (![...shown.keys()].every(isAttemptId) || (verdict !== "approve" && verdict !== "block"))
    throw new Refusal(400, "What a guard refused is approved or blocked, apart from what the gate holds.");
  const current = () => trackers.flatMap((tracker) => tracker.items()).filter(({ id }) => shown.has(id));
  if (verdict === "approve") await Promise.all(trackers.map((tracker) => tracker.refresh(current())));
  const items = new Map(current().map((item) => [item.id, item]));
  const seen = standing(recordsIn(source));
  const pending = [...shown].map(([id, revision]) => asShown(items.get(id), revision, { ...request, user }, seen));

  const limit = pLimit(PARALLEL_CLUSTERS);
  const decideOne = async (item: PendingItem) => {
    const { guarded, plans } = item;
    const client = guarded && source.clientOf(guarded.cluster);
    if (!client) throw new Error("it cannot be reached");
    // A guard can be decided for with no gate, and so with no audit log.
    await keepShownPlans(source.client, guarded, plans, user).catch(ignoring(403, 404));
    const given = { verdict, by: user, reason };
    const { approvals } = itemView(item, seen);
    if (verdict === "approve" && approvals && approvals.given.length + 1 < approvals.needed)
      return approveFirst(client, guarded.attempt, plans, given);
    const minutes = approvalMinutes(seen.records.policies, { plans }, "deletion");
    const decision = await decideAttempt(client, guarded.attempt, plans, { ...given, minutes });
    // An uninstall can take minutes. A failure is stored with the attempt, and shown there.
    if (decision.approval) void limit(() => carryOut(client, guarded.attempt, decision)).catch(() => {});
  };
  const failures = await Promise.all(
    pending.map((item) =>
      limit(() => decideOne(item)).then(
        () => [],
        (error) => [`${item.guarded?.cluster}: ${messageOf(error)}`],
      ),
    ),
  ).then((results) => results.flat());
  if (failures.length)
    throw new Refusal(409, `Decided ${pending.length - failures.length} of ${pending.length}. Not on ${failures[0]}`);
  return { name: pending[0]?.guarded?.attempt.metadata.name ?? "" };
}
