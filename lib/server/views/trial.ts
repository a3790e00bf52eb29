import { z } from "zod";
import { riskSchema } from "@/lib/plan/types";

/** GET /api/history/trial. A change is one install, upgrade or deletion of one release on one cluster. */

export const wouldHoldSchema = z.object({
  id: z.string(),
  release: z.string().describe("Or the object, such as a Cluster, whose deletion was asked for."),
  action: z.enum(["deletion", "upgrade", "install"]),
  risk: riskSchema,
  reason: z.string().describe("As the newest of its plans gives it."),
  cause: z.string().describe("What led to the newest of these changes."),
  changes: z.number(),
  clusters: z.array(z.string()).describe("The first twenty."),
  clusterCount: z.number(),
  entries: z
    .array(z.object({ id: z.string(), at: z.string() }))
    .describe("The newest few entries of the audit log, which have the plans."),
  entryCount: z.number(),
});
export type WouldHold = z.infer<typeof wouldHoldSchema>;

export const trialSummarySchema = z.object({
  state: z
    .enum(["running", "ended", "none"])
    .describe("With `none`, the figures are for the whole audit log, since a workspace's policy can also observe."),
  since: z.string().optional().describe("When the trial began. With none, the time of the oldest entry."),
  ended: z.string().optional(),
  isRegistered: z.boolean().describe("Whether the gate is registered."),
  observing: z.array(z.string()).describe("The workspaces whose own policy has `observeOnly`."),
  routine: z.number().describe("The changes that passed as routine."),
  waived: z.number().describe("The other changes that the policy needed no approval for."),
  wouldHold: z.number().describe("The changes that would have been held."),
  rows: z.array(wouldHoldSchema).describe("Those changes, by release and reason. Worst first."),
  unlisted: z.number().describe("How many of them are not in `rows`, which has only the newest."),
  lowerBounds: z
    .array(z.string())
    .describe("Why the figures are lower bounds, a sentence each. Empty if no reason is known."),
});
export type TrialSummary = z.infer<typeof trialSummarySchema>;
