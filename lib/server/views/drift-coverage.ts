import { z } from "zod";
import { unreadSchema } from "@/lib/plan/types";

/** How much of the fleet an answer covers. An empty list means "no drift" only for the clusters that were checked. */
export const driftCoverageSchema = z.object({
  clusters: z.number(),
  checked: z.number(),
  checking: z.number().describe("Clusters whose first check, or one that was asked for, has not ended."),
  objects: z.number().describe("Objects compared."),
  oldest: z.string().optional().describe("When the oldest check began."),
  unread: z
    .array(unreadSchema)
    .describe("Clusters, or single releases on them, that could not be checked. The first hundred reasons."),
  unreadClusters: z.number(),
});
export type DriftCoverage = z.infer<typeof driftCoverageSchema>;
