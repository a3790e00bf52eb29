import type { ObjectRef, Outcome } from "@/lib/plan/types";
import type { Counts, HistoryEvent, List } from "./fleet";

/** What the routes of receipts answer. */

/**
 * What most needs a look comes first.
 * - `not-rescued`: a rescue was chosen, and the release is not protected.
 * - `held`: it needs another approval, or its decision lapsed.
 * - `finishing`: it was let through, and its outcome is awaited.
 * - `unseen`: it is over, and Holdfast did not see how it ended.
 * - `passed`: it went through with no decision.
 */
export const RECEIPT_STATES = [
  "failed",
  "not-rescued",
  "held",
  "rescuing",
  "approved",
  "keeping",
  "finishing",
  "unseen",
  "deleted",
  "applied",
  "kept",
  "rescued",
  "passed",
  "blocked",
  "withdrawn",
] as const;
export type ReceiptState = (typeof RECEIPT_STATES)[number];

/** One release on one cluster, for one time that it was held or rescued. */
export interface ReceiptItem {
  id: string;
  title: string;
  cluster: string;
  state: ReceiptState;
  /** What it waits for, or why it is in this state. */
  message?: string;
  /** Its last eight decisions and events, oldest first. */
  events: HistoryEvent[];
}

/** GET /api/receipts/ID?q=&page= has what was decided about the deletion or upgrade with that ID, and how it went. */
export interface Receipt {
  id: string;
  /** The first twenty. */
  releases: string[];
  clusters: string[];
  releaseCount: number;
  clusterCount: number;
  cause: string;
  states: Counts<ReceiptState>;
  /** Ten to a page. */
  items: List<ReceiptItem>;
}

export const PROGRESSES = ["terminating", "there", "unseen", "gone"] as const;
export type Progress = (typeof PROGRESSES)[number];

export interface ObjectProgress extends ObjectRef {
  id: string;
  cluster: string;
  /** What the plan said that the change would do to it. */
  outcome: Outcome;
  progress: Progress;
}

/** GET /api/receipts/ID/objects?item=&page= has each object that an item's plan deletes, as its cluster has it now. */
export interface ReceiptObjects extends List<ObjectProgress> {
  counts: Counts<Progress>;
  /** Why some were not seen, or cannot be listed. */
  problem?: string;
}
