import { z } from "zod";
import { comparisonSchema } from "@/lib/drift/types";
import { hookSummarySchema } from "@/lib/helm/hooks";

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

/** GET /api/releases/clusters */
export const releaseClustersSchema = z.object({ clusters: z.array(z.string()).describe("Each as `NAMESPACE/NAME`.") });
export type ReleaseClusters = z.infer<typeof releaseClustersSchema>;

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

/** GET /api/releases/hooks?id=&revision=&from= lists the hooks of `revision`, in the order in which they run, against those of `from`. */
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
