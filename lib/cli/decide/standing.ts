import { present } from "@/lib/base/collections";
import type { DeletionItem, DeletionState } from "@/lib/server/views/fleet";
import type { ReceiptItem } from "@/lib/server/views/receipts";
import type { Order } from "./decide";

/** Where one decided item stands, from its row of the receipt and from the page of what is pending. All pure. */

export interface Standing {
  /** That of its receipt, or of its page where that says more. */
  state: string;
  message?: string;
  /**
   * - `done`: it was seen to end as decided.
   * - `waiting`: the decision is stored, and someone or something else has to come first.
   * - `underway`: it goes on by itself.
   * - `not-done`: it ended otherwise, needs a new decision, or its end was not seen.
   */
  outcome: "done" | "waiting" | "underway" | "not-done";
}

export interface Seen {
  row?: ReceiptItem;
  item?: DeletionItem;
}

const LET_THROUGH = ["deleted", "applied", "passed"];
const DONE: Record<Order["verdict"], string[]> = {
  approve: LET_THROUGH,
  promote: LET_THROUGH,
  block: ["blocked", "withdrawn"],
  keep: ["kept"],
};
const UNDERWAY = ["approved", "keeping", "finishing", "rescuing", "deferred", "passing", "harmless"];

/** Whether the receipt leaves open what the item waits for. */
export const needsPage = (row: ReceiptItem | undefined) =>
  !row || ["approved", "held", "blocked", "deferred"].includes(row.state);

function whileDeferred({ state, message }: { state: string; message?: string }): Standing | undefined {
  if (state === "frozen") return { state, message: message ?? "A freeze keeps it waiting", outcome: "waiting" };
  if (state === "queued") return { state, message: message ?? "Waiting for an earlier wave", outcome: "underway" };
  if (state === "halted") return { state, message: message ?? "An earlier wave is not Ready", outcome: "not-done" };
}

function forAnotherApprover({ state, approvals }: DeletionItem): Standing | undefined {
  if (!approvals?.given.length || approvals.given.length >= approvals.needed) return undefined;
  const message = `It has ${approvals.given.length} of ${approvals.needed} approvals, and waits for a second person's`;
  return ["held", "blocked"].includes(state) ? { state, message, outcome: "waiting" } : undefined;
}

/** What the receipt's last event has said is not in its message. */
function messageOf(row: ReceiptItem) {
  const last = row.events.at(-1);
  const isAboutIt = last && !UNDERWAY.includes(row.state) && !["deleted", "applied", "kept"].includes(row.state);
  const event = isAboutIt && (last.by ? `${last.by}, ${last.kind}: ${last.text}` : last.text);
  return (
    present([event, row.message])
      .map((text) => text.replace(/\.$/, ""))
      .join(". ") || undefined
  );
}

function byThePage(verdict: Order["verdict"], { row, item }: Seen, now: number): Standing | undefined {
  if (!item || !needsPage(row) || verdict === "block") return undefined;
  if (item.startsAt && Date.parse(item.startsAt) > now)
    return { state: "approved", message: `Counting down until ${item.startsAt}`, outcome: "underway" };
  // The page works the wait out anew. The receipt has the gate's, which hears of a promotion or a break a moment later.
  if (row?.state === "deferred" && !item.deferral && ["approved", "passing", "harmless"].includes(item.state))
    return { state: item.state, message: "Waiting for the gate to let it go", outcome: "underway" };
  const message = item.deferral?.text ?? item.message;
  if (verdict === "promote" && item.state === "held")
    return { state: "held", message: "It is promoted, and waits for an approval", outcome: "waiting" };
  return whileDeferred({ state: item.state, message }) ?? (verdict === "keep" ? undefined : forAnotherApprover(item));
}

export function standingOf(verdict: Order["verdict"], seen: Seen, now: number): Standing {
  const { row, item } = seen;
  const paged = byThePage(verdict, seen, now);
  if (paged) return paged;
  const state: string = row?.state ?? item?.state ?? "unseen";
  const message = row ? messageOf(row) : item ? item.message : "It is no longer pending, and has no receipt";
  if (DONE[verdict].includes(state)) return { state, message, outcome: "done" };
  return { state, message, outcome: UNDERWAY.includes(state) ? "underway" : "not-done" };
}

const STOPS_WAVES: DeletionState[] = ["held", "blocked", "frozen", "halted", "failed"];

/** An item that is queued behind one which cannot go on by itself would be followed for ever. */
export const obstacleToWaves = (items: DeletionItem[]) => items.find(({ state }) => STOPS_WAVES.includes(state));
