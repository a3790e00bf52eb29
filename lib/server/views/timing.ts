import { z } from "zod";
import { CLUSTER_STATES } from "@/lib/holds/constants";

/** The JSON of freezes and waves. */

export const freezeViewSchema = z.object({
  id: z.string().describe("The number of its Decision, or else its workspace and its name in the policy."),
  workspace: z.string(),
  name: z.string().optional().describe("Of one in a policy."),
  by: z.string().optional().describe("Of one that an admin declared, which can be ended early."),
  reason: z.string().optional(),
  from: z.string(),
  until: z.string(),
  isInForce: z.boolean(),
  covers: z.string().describe('Such as "any release on prod-*".'),
});
export type FreezeView = z.infer<typeof freezeViewSchema>;

/** GET /api/freezes */
export const freezesSchema = z.object({
  freezes: z.array(freezeViewSchema).describe("Those in force, and then the next period of each other."),
});
export type Freezes = z.infer<typeof freezesSchema>;

/** POST /api/freezes */
export interface FreezeRequest {
  workspace: string;
  reason: string;
  /** With its offset, such as 2027-01-04T06:00:00Z. */
  until: string;
  clusters?: string[];
  releases?: string[];
  requestId?: string;
}

export const clusterStateSchema = z
  .enum(CLUSTER_STATES)
  .describe(
    "`held` and `pending` do not have the change: the gate keeps it from them, or Fleet has not offered it. `skipped` comes later in Fleet's own rollout, so no wave waits for it.",
  );
export type ClusterState = z.infer<typeof clusterStateSchema>;

export const waveViewSchema = z.object({
  name: z.string(),
  soakMinutes: z.number().optional().describe("Absent when no wave follows it."),
  states: z.partialRecord(clusterStateSchema, z.number()),
  clusters: z
    .array(
      z.object({
        cluster: z.string(),
        state: clusterStateSchema,
        text: z.string().describe("What follows the cluster's name in a sentence, with the reason of failing pods."),
        until: z.string().optional().describe("When its soak ends."),
      }),
    )
    .describe("The worst fifty."),
});
export type WaveView = z.infer<typeof waveViewSchema>;

/** One bundle's change across one workspace, with the clusters that already have it. */
export const rolloutViewSchema = z.object({
  bundle: z.string(),
  workspace: z.string(),
  hasWaves: z.boolean().describe("Without them, all clusters are in one."),
  waves: z.array(waveViewSchema).describe("In order. One with no cluster is left out."),
});
export type RolloutView = z.infer<typeof rolloutViewSchema>;
