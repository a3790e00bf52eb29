import { z } from "zod";
import { objectRefSchema, outcomeSchema } from "@/lib/plan/types";
import { countsSchemaOf, historyEventSchema, listSchemaOf } from "./fleet";

/** What the routes of receipts answer. */

/**
 * What most needs a look comes first.
 * - `not-rescued`: a rescue was chosen, and the release is not protected.
 * - `held`: it needs another approval, or its decision lapsed.
 * - `deferred`: it needs no more approval, and waits for a freeze or an earlier wave.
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
  "deferred",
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
export const receiptStateSchema = z.enum(RECEIPT_STATES);
export type ReceiptState = z.infer<typeof receiptStateSchema>;

/** One release on one cluster, for one time that it was held or rescued. */
export const receiptItemSchema = z.object({
  id: z.string(),
  title: z.string(),
  cluster: z.string(),
  state: receiptStateSchema,
  message: z.string().optional().describe("What it waits for, or why it is in this state."),
  events: z.array(historyEventSchema).describe("Its last eight decisions and events, oldest first."),
});
export type ReceiptItem = z.infer<typeof receiptItemSchema>;

/** GET /api/receipts/ID?q=&page= has what was decided about the deletion or upgrade with that ID, and how it went. */
export const receiptSchema = z.object({
  id: z.string(),
  releases: z.array(z.string()).describe("The first twenty."),
  clusters: z.array(z.string()),
  releaseCount: z.number(),
  clusterCount: z.number(),
  cause: z.string(),
  states: countsSchemaOf(receiptStateSchema),
  items: listSchemaOf(receiptItemSchema).describe("Ten to a page."),
});
export type Receipt = z.infer<typeof receiptSchema>;

export const PROGRESSES = ["terminating", "there", "retained", "unseen", "gone"] as const;
export const progressSchema = z.enum(PROGRESSES);
export type Progress = z.infer<typeof progressSchema>;

export const objectProgressSchema = objectRefSchema.extend({
  id: z.string(),
  cluster: z.string(),
  outcome: outcomeSchema.describe("What the plan said that the change would do to it."),
  progress: progressSchema,
});
export type ObjectProgress = z.infer<typeof objectProgressSchema>;

/** GET /api/receipts/ID/objects?item=&page= has each object that an item's plan deletes, as its cluster has it now. */
export const receiptObjectsSchema = listSchemaOf(objectProgressSchema).extend({
  counts: countsSchemaOf(progressSchema),
  problem: z.string().optional().describe("Why some were not seen, or cannot be listed."),
});
export type ReceiptObjects = z.infer<typeof receiptObjectsSchema>;
