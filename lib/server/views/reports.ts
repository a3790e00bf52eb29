import { z } from "zod";
import {
  driftStateSchema,
  objectIdSchema,
  remarkSchema,
  ruleProblemSchema,
  shownDifferenceSchema,
} from "@/lib/drift/types";
import { planSchema, riskSchema, unreadSchema } from "@/lib/plan/types";
import { countsSchemaOf, deletionStateSchema, statusSchema } from "./fleet";
import { pointRowSchema } from "./recovery";
import { partDiffsSchema } from "./reviews";

/** What the commands ask for with `--server`. Unlike a page's lists, these are whole. */

const unread = z.array(unreadSchema);

/** One cause, as on the pages of deletions and upgrades. */
const holdRowSchema = z.object({
  id: z.string(),
  action: planSchema.shape.action,
  state: deletionStateSchema.describe("The most urgent state among its items, those that need a decision first."),
  risk: riskSchema,
  clusters: z.array(z.string()),
  releases: z.array(z.string()),
  headline: z.string(),
  cause: z.string(),
  states: countsSchemaOf(deletionStateSchema),
  since: z.string().optional(),
  waitsForDecision: z.boolean(),
});
export type HoldRow = z.infer<typeof holdRowSchema>;

export const holdsReportSchema = z.object({
  holds: z.array(holdRowSchema).describe("Everything that is pending, the worst first."),
  unread,
  gate: statusSchema.shape.gate,
});
export type HoldsReport = z.infer<typeof holdsReportSchema>;

export const pendingReportSchema = z.object({
  plans: z.array(
    planSchema.extend({ held: z.boolean(), guarded: z.boolean().optional(), waiting: z.string().optional() }),
  ),
  unread,
});

export const diffsRequest = z.strictObject({
  plans: z.array(
    z.object({
      bundle: z.string(),
      upgrade: z.object({ key: z.string(), parts: z.array(z.object({ id: z.string() })) }),
    }),
  ),
});

export const diffsSchema = z.object({
  diffs: partDiffsSchema,
});

const reportedObjects = z.array(
  objectIdSchema.extend({
    cluster: z.string(),
    bundle: z.string(),
    state: driftStateSchema.exclude(["not-owned"]),
    reason: z.string(),
    owner: z.string().optional(),
    liveKnown: z.boolean(),
    fleetReports: z.boolean(),
    hook: z.boolean(),
    differences: z.array(
      shownDifferenceSchema.omit({ leftLine: true, rightLine: true }).partial({ place: true, change: true }),
    ),
    remarks: z.array(remarkSchema),
    snippet: z.string().optional(),
  }),
);

const acceptance = z.object({ by: z.string(), at: z.string(), reason: z.string(), until: z.string().optional() });

export const driftProgressSchema = z.object({
  since: z.number().describe("When the check was asked for, in milliseconds."),
  report: z
    .object({
      resources: reportedObjects,
      additions: reportedObjects,
      falseAlarms: reportedObjects,
      accepted: z.array(reportedObjects.element.extend({ acceptance })),
      ruleProblems: z.array(ruleProblemSchema.extend({ bundle: z.string(), clusterCount: z.number() })),
      checked: z.number(),
      unread,
    })
    .optional()
    .describe("Absent while clusters are still being checked. Ask again, with `since`."),
});
export type DriftProgress = z.infer<typeof driftProgressSchema>;

export const pointsReportSchema = z.object({ points: z.array(pointRowSchema), unread });
export type PointsReport = z.infer<typeof pointsReportSchema>;
