import { z } from "zod";
import { comparisonSchema, driftStateSchema, objectIdSchema, remarkSchema, ruleProblemSchema } from "@/lib/drift/types";
import { hookSummarySchema } from "@/lib/helm/hooks";
import { unreadSchema } from "@/lib/plan/types";
import { listSchemaOf } from "./fleet";

/** The JSON of the routes for drift and releases. */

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

/**
 * GET /api/drift?q=&state=&cluster=&bundle= lists rows, worst first. False alarms are left out, of `total` too, unless
 * `state` asks for them. POST /api/drift/checks checks every cluster again and answers 202 with `{}`.
 */
export const driftListSchema = listSchemaOf(driftRowSchema).extend({
  coverage: driftCoverageSchema,
  counts: z.record(driftStateSchema, z.number()).describe("Rows in each state, before any filter."),
  ruleProblems: z.number(),
});
export type DriftList = z.infer<typeof driftListSchema>;

/**
 * GET /api/drift/ID?cluster=&against=&noise=true. It compares desired with live on `cluster`, by default the row's
 * first. With `against`, it compares live on `cluster` with live on that one. Answers 404 once the drift is gone.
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
});
export type DriftDetail = z.infer<typeof driftDetailSchema>;

/** GET /api/drift/rules?q= */
export const ruleProblemRowSchema = ruleProblemSchema.extend({
  id: z.string(),
  bundle: z.string().describe("The bundle's `NAMESPACE/NAME`."),
  clusterCount: z.number(),
});
export type RuleProblemRow = z.infer<typeof ruleProblemRowSchema>;

export const RELEASE_ORIGINS = ["fleet", "rancher", "helm"] as const;

/** GET /api/releases?q=&origin=&cluster= lists the Helm releases of every cluster that can be read. */
export const releaseRowSchema = z.object({
  id: z.string().describe("`CLUSTER-NAMESPACE/CLUSTER/NAMESPACE/NAME`"),
  cluster: z.string(),
  namespace: z.string(),
  name: z.string(),
  revision: z.number(),
  status: z.string().describe("Helm's status, or `corrupt`."),
  chart: z.string().optional().describe('"longhorn 1.6.2"'),
  origin: z.enum(RELEASE_ORIGINS),
  bundle: z.string().optional(),
});
export type ReleaseRow = z.infer<typeof releaseRowSchema>;

/** GET /api/releases/detail?id= */
export const releaseDetailSchema = releaseRowSchema.extend({
  revisions: z
    .array(
      z.object({
        revision: z.number(),
        status: z.string(),
        chart: z.string().optional(),
        deployedAt: z.string().optional(),
        problem: z.string().optional(),
      }),
    )
    .describe("Newest first. `problem` is set on one whose record cannot be read."),
  peers: z
    .array(releaseRowSchema.pick({ id: true, cluster: true, namespace: true, name: true }))
    .describe("Releases of the same name, bundle or chart elsewhere."),
});
export type ReleaseDetail = z.infer<typeof releaseDetailSchema>;

/** One revision of a release, by default its newest. */
export interface RevisionChoice {
  id: string;
  revision?: number;
}

/**
 * POST /api/releases/values answers with a `Comparison`, and changes nothing. Without `left`, it compares the chart's
 * defaults with the values in effect. It answers 400, with the line, for a text that is not YAML, and 413 past the limits.
 */
export interface ValuesRequest {
  left?: RevisionChoice | { text: string };
  right: RevisionChoice;
  noise?: boolean;
}

/** GET /api/releases/hooks?id=&revision=&from= lists the hooks of `revision`, in Helm's order, against those of `from`. */
export const releaseHooksSchema = z.object({
  revision: z.number(),
  from: z
    .number()
    .optional()
    .describe("By default the revision before. Absent when there is none, and then every hook is `unchanged`."),
  hooks: z.array(
    hookSummarySchema.extend({
      key: z.string(),
      change: z.enum(["added", "removed", "changed", "unchanged"]),
      comparison: comparisonSchema,
    }),
  ),
});
export type ReleaseHooks = z.infer<typeof releaseHooksSchema>;
