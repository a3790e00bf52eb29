import { present, someOf, unique } from "@/lib/collections";
import { type Hold, holdTypeOf } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import type { PendingItem } from "@/lib/pending/items";
import { Refusal } from "./refusal";

/** A hold that was withdrawn has deleted nothing, and one that follows this very decision has heeded it. */
function isBeyond({ status: seen }: Hold, now: Hold | undefined, sequence: number) {
  if (now?.status.episode !== seen.episode) return true;
  return !["Held", "Withdrawn"].includes(now.status.phase) && now.status.keep?.decision !== sequence;
}

/** The other half of the gate's `clearUnlessOverruled`: a hold that is still open once the decision is stored will heed it. */
export async function refuseIfTooLate(client: KubeClient, pending: PendingItem[], sequence: number) {
  const seen = present(pending.map(({ hold }) => hold));
  const lists = await Promise.all(unique(seen.map(holdTypeOf)).map((type) => client.list(type)));
  const current = new Map(lists.flat().map((hold) => [hold.metadata.name, hold]));
  const late = seen.filter((hold) => isBeyond(hold, current.get(hold.metadata.name), sequence));
  if (!late.length) return;
  throw new Refusal(
    409,
    `Your decision is stored, but may have come too late: the gate had already begun on ${someOf(late.map(({ spec }) => spec.target.name))}. Check what became of it.`,
  );
}
