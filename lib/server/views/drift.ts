import { z } from "zod";
import { comparisonSchema, driftStateSchema, objectIdSchema, remarkSchema, ruleProblemSchema } from "@/lib/drift/types";
import { driftCoverageSchema } from "./drift-coverage";
import { listSchemaOf } from "./fleet";

/** One object of one bundle, changed in the same way on each of its clusters. */
export const driftRowSchema = objectIdSchema.extend({
  id: z.string(),
  bundle: z.string().describe("The bundle's `NAMESPACE/NAME`."),
  state: driftStateSchema,
  summary: z.string().describe("One line: the paths that changed, or why it has this state."),
  managers: z.array(z.string()).describe("The programs that made the changes, as far as they are known."),
  clusters: z.array(z.string()).describe("The first few, each as `NAMESPACE/NAME`."),
  clusterCount: z.number(),
  liveKnown: z
    .boolean()
    .describe("False when its clusters could not be read, so that all of this comes from Fleet's own patch."),
  fleetReports: z.boolean().describe("False when Fleet's status leaves it out on all of its clusters."),
  isHook: z.boolean(),
  warns: z.boolean().describe("Whether a remark on it is a warning."),
});
export type DriftRow = z.infer<typeof driftRowSchema>;

/**
 * GET /api/drift?q=&state=&cluster=&bundle= lists rows, worst first. False alarms are left out, of `total` too, unless
 * `state` asks for them. So are the clusters on which drift is accepted. POST /api/drift/checks checks every cluster again and answers 202 with `{}`.
 */
export const driftListSchema = listSchemaOf(driftRowSchema).extend({
  coverage: driftCoverageSchema,
  counts: z.record(driftStateSchema, z.number()).describe("Rows in each state, before any filter."),
  accepted: z.number().describe("Rows that are accepted, within `bundle` and `cluster`."),
  ruleProblems: z.number(),
});
export type DriftList = z.infer<typeof driftListSchema>;

export const acceptanceViewSchema = z.object({
  id: z.string().describe("The name of its DriftAction."),
  by: z.string(),
  at: z.string(),
  reason: z.string(),
  until: z.string(),
  clusters: z.array(z.string()).describe("Those of the row's clusters on which it is in force."),
});
export type AcceptanceView = z.infer<typeof acceptanceViewSchema>;

/** GET /api/drift/accepted?q=&cluster=&bundle= lists the rows with only the clusters on which they are accepted. */
export const acceptedRowSchema = driftRowSchema.extend({
  acceptances: z.array(acceptanceViewSchema.omit({ clusters: true })).describe("Those that end soonest first."),
});
export type AcceptedRow = z.infer<typeof acceptedRowSchema>;

export const recordedActionSchema = z.object({
  name: z.string().describe("Of its DriftAction."),
  until: z.string().optional(),
});

export const actionAccessSchema = z.object({
  unavailable: z.string().optional().describe("Why the visitor can do this on none of the row's clusters."),
  forbidden: z.array(z.string()).describe("The row's clusters on which the visitor lacks the permission."),
});
export type ActionAccess = z.infer<typeof actionAccessSchema>;

/**
 * GET /api/drift/ID?cluster=&against=&noise=true. It compares desired with live on `cluster`, by default the row's
 * first. With `against`, it compares live on `cluster` with live on that one. If the object has since drifted in
 * another way, it answers with that row and its `id`. Answers 404 once the drift is gone.
 */
export const driftDetailSchema = driftRowSchema.extend({
  cluster: z.string().describe("The cluster that is shown. Here `clusters` names all that the row has."),
  comparable: z
    .array(z.string())
    .describe("Every other cluster that has this bundle, drifted or not: the choices for `against`."),
  release: z.string().optional().describe("`NAMESPACE/NAME`"),
  revision: z.number().optional(),
  checkedAt: z.string(),
  reason: z.string().describe("Why it has this state, in a sentence."),
  fleetSays: z.string().describe("What Fleet's status says of it, in a sentence."),
  remarks: z.array(remarkSchema),
  snippet: z.string().optional().describe("For a false alarm: the YAML to add to `fleet.yaml` that quiets it."),
  comparison: comparisonSchema,
  acceptances: z.array(acceptanceViewSchema).describe("Those in force, which end soonest first."),
  toAccept: z.object({
    fingerprint: z.string().describe("Differs once the drift does, also in a secret value."),
    changes: z.array(z.string()).describe("What an acceptance would cover, in sentences."),
    hasSecret: z.boolean(),
    correctsDrift: z.boolean().describe("Whether `correctDrift` is on for any of its clusters."),
    obstacle: z.string().optional().describe("Why this drift cannot be accepted."),
  }),
  actions: z.object({
    revert: actionAccessSchema,
    accept: actionAccessSchema,
    takeIntoGit: actionAccessSchema,
    unrecordable: z.string().optional().describe("Why nobody's action can be recorded here."),
  }),
});
export type DriftDetail = z.infer<typeof driftDetailSchema>;

/** GET /api/drift/rules?q= */
export const ruleProblemRowSchema = ruleProblemSchema.extend({
  id: z.string(),
  bundle: z.string().describe("The bundle's `NAMESPACE/NAME`."),
  clusterCount: z.number(),
});
export type RuleProblemRow = z.infer<typeof ruleProblemRowSchema>;
