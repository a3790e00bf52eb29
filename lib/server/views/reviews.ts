import { z } from "zod";
import { riskSchema } from "@/lib/plan/types";
import { deletionDetailSchema } from "./fleet";
import { whatIfReportSchema } from "./upgrades";

/** The JSON of reviews. */

export const partDiffsSchema = z
  .array(
    z.object({
      keys: z.array(z.string()).describe("The `upgrade.key` of each plan that has this diff."),
      part: z.string().describe("The id of one of their `upgrade.parts`."),
      diff: z.string().describe("Unified, and masked."),
    }),
  )
  .describe("Of the objects, hooks and values that the upgrades change.");

/** POST /api/reviews */
export const reviewReportSchema = whatIfReportSchema.extend({
  diffs: partDiffsSchema,
  review: z
    .object({
      id: z.string(),
      path: z.string().describe("Of its page."),
      approval: z
        .object({
          by: z.array(z.string()),
          until: z.string().describe("When the first of those approvals expires."),
          plans: z.array(z.number()).describe("The places in `plans` of those that are approved."),
        })
        .optional()
        .describe("Set when all that the policy would hold is approved ahead, and there are no `unknowns`."),
    })
    .optional()
    .describe("Absent when it could not be stored. A note then says why."),
});

/** GET /api/reviews?q=&risk= lists these, newest first. */
export const reviewRowSchema = z.object({
  id: z.string(),
  headline: z.string(),
  risk: riskSchema,
  by: z.string().describe("Who sent it."),
  at: z.string(),
  gitRepos: z.array(z.string()),
  clusterCount: z.number(),
  commit: z.string().optional(),
  title: z.string().optional().describe("Like `url`, it is what its sender said, and is not checked."),
  url: z.string().optional().describe("Of the pull request. Always https."),
  approval: z
    .enum(["approved", "used", "withdrawn", "ended"])
    .optional()
    .describe("What has become of its approvals. Absent when it has had none."),
});
export type ReviewRow = z.infer<typeof reviewRowSchema>;

/** GET /api/reviews/ID. POST /api/decisions takes its items: `approve` approves ahead, and `block` withdraws that. */
export const reviewDetailSchema = reviewRowSchema.extend({
  ...whatIfReportSchema.pick({ installs: true, unknowns: true, notes: true, unread: true }).shape,
  diffs: partDiffsSchema,
  change: deletionDetailSchema.optional().describe("Its plans, as a pending change has them. Absent when it has none."),
  aheadMinutes: z.number().describe("How long an approval waits for the merge. With 0, the policy allows none."),
});
export type ReviewDetail = z.infer<typeof reviewDetailSchema>;
