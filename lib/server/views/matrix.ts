import { z } from "zod";

/** Worst first. */
export const MARKS = ["failed", "behind", "drifted", "differs"] as const;
export const MATRIX_FILTERS = ["odd", ...MARKS, "unknown"] as const;

const markSchema = z.enum(MARKS);
export type Mark = z.infer<typeof markSchema>;

const chartSchema = z.object({ name: z.string(), version: z.string() });
export type MatrixChart = z.infer<typeof chartSchema>;

const cellSchema = z.object({
  from: z
    .enum(["release", "fleet"])
    .describe("Helm's record on the cluster, or what Fleet has for the version that the agent reports as applied"),
  state: z.enum(["chart", "plain", "not-installed", "unknown"]).describe("`plain` is a bundle that has no chart"),
  chart: chartSchema.optional().describe("The deployed one"),
  images: z.array(z.string()).describe("Those of the deployed manifest"),
  unknown: z.string().optional().describe("Why the chart or some images are not known"),
  isPending: z.boolean().optional().describe("Set while Holdfast is still finding that out"),
  marks: z.array(markSchema).describe("Worst first. An odd one out has at least one"),
  why: z.string().optional(),
  isChartOdd: z.boolean().describe("Whether the bundle's usual chart is another"),
  oddImages: z.array(z.string()).describe("Those of `images` whose usual version in this bundle is another"),
  driftedImages: z.array(z.string()).describe("Live images that the release does not declare"),
  wanted: chartSchema.optional().describe("What Fleet has staged, where it is behind. It does not run"),
  unfinished: z
    .object({ status: z.string(), chart: chartSchema.optional(), images: z.array(z.string()) })
    .optional()
    .describe("A later revision that failed or is under way. Helm may have applied a part of it"),
});
export type MatrixCell = z.infer<typeof cellSchema>;

const accessSchema = z.enum(["read", "connecting", "no-route", "unreachable"]);

const columnSchema = z.object({
  id: z.string().describe("A bundle's NAMESPACE/NAME, or `fleet-agent` for the bundles of all agents"),
  usual: chartSchema.optional().describe("The commonest chart among the clusters that are not behind"),
  clusters: z.number().describe("Where it is deployed, whatever the search"),
  odd: z.number(),
});
export type MatrixColumn = z.infer<typeof columnSchema>;

const groupSchema = z.object({
  value: z.string().optional().describe("Absent for the clusters that lack the label"),
  clusters: z.number(),
  odd: z.number().describe("How many of them have an odd one out in the columns that are shown"),
});

const rowSchema = z.object({
  id: z.string().describe("The first cluster's NAMESPACE/NAME"),
  clusters: z.array(z.string()).describe("The first few of those that are folded into this row"),
  clusterCount: z.number(),
  access: accessSchema,
  isAgentAbsent: z.boolean(),
  agentBundle: z.string().optional().describe("The first cluster's bundle in the column `fleet-agent`"),
  group: groupSchema.optional(),
  cells: z
    .array(z.union([z.number(), z.literal("no-match"), z.null()]))
    .describe("For each column, an index into the answer's `cells`. `null` where the bundle is not deployed"),
});
export type MatrixRow = z.infer<typeof rowSchema>;

const paging = { total: z.number(), matched: z.number(), page: z.number(), pageSize: z.number() };

export const matrixSchema = z.object({
  rows: z.array(rowSchema),
  ...paging,
  total: z.number().describe("Of clusters"),
  matched: z.number().describe("Of rows"),
  matchedClusters: z.number(),
  isFolded: z.boolean(),
  columns: z.object({ rows: z.array(columnSchema), ...paging }),
  cells: z.array(cellSchema),
  labels: z.array(z.string()).describe("The commonest label keys of the clusters"),
  unknown: z
    .number()
    .describe("How many deployments may run images that are not known. A search by image does not cover them"),
  pending: z.number().describe("How many of those are still being read or rendered"),
  isPending: z.boolean().describe("While this is set, ask again: no event tells of background work"),
});
export type Matrix = z.infer<typeof matrixSchema>;

const lineSchema = cellSchema.extend({
  cluster: z.string(),
  bundle: z.string(),
  access: accessSchema,
  isAgentAbsent: z.boolean(),
  group: z.string().optional().describe("The cluster's value of the label in `group`"),
});
export type MatrixLine = z.infer<typeof lineSchema>;

export const matrixExportSchema = z.object({ deployments: z.array(lineSchema) });
