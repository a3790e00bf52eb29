import { z } from "zod";
import { impactSchema, riskSchema, unreadSchema } from "@/lib/plan/types";
import { deletionSummarySchema, listSchemaOf } from "./fleet";

/** The JSON of the inbox. */

export const INBOX_KINDS = ["deletion", "upgrade", "guard", "uninstall", "restore", "review", "revert"] as const;
export type InboxKind = (typeof INBOX_KINDS)[number];

/** Most urgent first. */
export const INBOX_STATES = ["not-held", "half-approved", "held", "halted", "unfinished", "needs-approval"] as const;
export type InboxState = (typeof INBOX_STATES)[number];

export const inboxRowSchema = z.object({
  id: z.string(),
  kind: z
    .enum(INBOX_KINDS)
    .describe("`guard` is a deletion that a guard refused. An `uninstall` or a `restore` has stopped halfway."),
  subject: z
    .string()
    .describe(
      "The id of its deletion, upgrade, recovery point or review, or of the drift that a revert is about. For an uninstall, the release's name.",
    ),
  state: z.enum(INBOX_STATES),
  risk: riskSchema.optional().describe("Absent when it has no plan."),
  impact: impactSchema.optional(),
  ...deletionSummarySchema.pick({
    headline: true,
    cause: true,
    releases: true,
    releaseCount: true,
    clusters: true,
    clusterCount: true,
    approvals: true,
    since: true,
  }).shape,
  incomplete: deletionSummarySchema.shape.incomplete.optional(),
});
export type InboxRow = z.infer<typeof inboxRowSchema>;

/** GET /api/inbox?q=&kind=&state=&risk= */
export const inboxSchema = listSchemaOf(inboxRowSchema).extend({
  isComplete: z.boolean().describe("False when something could not be read, so that more may wait than is listed."),
  unread: z.array(unreadSchema).describe("The first hundred reasons for clusters that could not be read in full."),
  unreadClusters: z.number(),
  problems: z.array(z.string()).describe("What else could not be read."),
});
export type InboxList = z.infer<typeof inboxSchema>;
