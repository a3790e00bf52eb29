import { z } from "zod";
import { unreadSchema } from "@/lib/plan/types";

/** How much of the fleet an answer covers. An empty list means "no drift" only for the clusters that were checked. */
export const driftCoverageSchema = z.object({
  clusters: z.number(),
  checked: z.number(),
  checking: z.number().describe("Clusters whose first check, or one that was asked for, has not ended."),
  objects: z.number().describe("Objects compared."),
  oldest: z.string().optional().describe("When the oldest check of a whole deployment began."),
  watched: z.number().describe("Checked clusters on which an edit shows at once. A snapshot has none."),
  behind: z
    .array(unreadSchema.extend({ asOf: z.string().describe("Later edits may be missing.") }))
    .describe("Clusters that can be read, and on which an edit does not show at once. The hundred oldest."),
  behindClusters: z.number(),
  unread: z
    .array(unreadSchema)
    .describe("Clusters, or single releases on them, that could not be checked. The first hundred reasons."),
  unreadClusters: z.number(),
});
export type DriftCoverage = z.infer<typeof driftCoverageSchema>;
