import { type Freshness, isOutdated } from "@/components/shell/api/freshness";
import type { List } from "@/lib/server/views/fleet";

export interface ListState {
  /** `none-found` is an empty list that cannot be trusted to mean that there is nothing. */
  body: "loading" | "failed" | "nothing-yet" | "none-found" | "no-match" | "rows";
  stale: boolean;
  partial: boolean;
}

interface Inputs {
  list?: Pick<List<unknown>, "total" | "matched">;
  failed: boolean;
  freshness: Freshness;
  unread: number;
}

export function listStateOf({ list, failed, freshness, unread }: Inputs): ListState {
  const without = (body: ListState["body"]) => ({ body, stale: false, partial: false });
  if (!list) return without(failed ? "failed" : "loading");
  if (list.total === 0 && freshness.state === "failed") return without("failed");
  if (list.total === 0 && (freshness.state === "loading" || freshness.state === "connecting")) {
    return without("loading");
  }

  const doubts = { stale: failed || isOutdated(freshness) || freshness.state === "failed", partial: unread > 0 };
  if (list.matched > 0) return { body: "rows", ...doubts };
  if (list.total > 0) return { body: "no-match", ...doubts };
  return { body: doubts.stale || doubts.partial ? "none-found" : "nothing-yet", ...doubts };
}
