import { pageIdOf } from "@/lib/analysis/pending/attempt-plans";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { oncePer } from "@/lib/base/memo";

/** What the gate holds and what it does not call for different decisions, even when their cause is one. */
export const deletionIdOf = oncePer(({ cause, hold, guarded, ahead }: PendingItem) =>
  pageIdOf(cause, Boolean(hold ?? guarded ?? ahead)),
);
