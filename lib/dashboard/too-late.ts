import pLimit from "p-limit";
import { present, someOf } from "@/lib/collections";
import { HOLDS, type Hold, isUpgradeId, UPGRADE_HOLDS } from "@/lib/gate/records";
import type { KubeClient } from "@/lib/kube/client";
import type { PendingItem } from "@/lib/pending/items";
import { Refusal } from "./refusal";

const PARALLEL_READS = 16;

/** A hold that was withdrawn has deleted nothing, and one that follows this very decision has heeded it. */
async function isBeyond(client: KubeClient, { metadata, status: seen }: Hold, sequence: number) {
  const { status } = (await client.find(isUpgradeId(metadata.name) ? UPGRADE_HOLDS : HOLDS, metadata)) ?? {};
  if (status?.episode !== seen.episode) return true;
  return !["Held", "Withdrawn"].includes(status.phase) && status.keep?.decision !== sequence;
}

/** The other half of the gate's `clearUnlessOverruled`: a hold that is still open once the decision is stored will heed it. */
export async function refuseIfTooLate(client: KubeClient, pending: PendingItem[], decision: string) {
  const sequence = Number(decision.match(/\d+$/));
  const limit = pLimit(PARALLEL_READS);
  const late = await Promise.all(
    pending.map(
      ({ hold }) => hold && limit(async () => (await isBeyond(client, hold, sequence)) && hold.spec.target.name),
    ),
  );
  if (!late.some(Boolean)) return;
  throw new Refusal(
    409,
    `Your decision is stored, but may have come too late: the gate had already begun on ${someOf(present(late))}. Check what became of it.`,
  );
}
