import { z } from "zod";
import { diagnosisSchema } from "@/lib/analysis/deployment/types";
import { WAIT_KINDS } from "@/lib/fleet/waits";
import { commitSchema } from "@/lib/plan/types";
import { bundleRowSchema, clusterRowSchema, deletionStateSchema, deploymentStateSchema } from "./fleet";

/** The JSON of the pages of one bundle, one cluster, and one bundle on one cluster. */

/** GET /api/deployments?q=&state=&ready=&bundle=&cluster= lists these, worst first. */
export const deploymentRowSchema = z.object({
  id: z.string().describe("The BundleDeployment's `NAMESPACE/NAME`."),
  bundle: z.string().describe("`NAMESPACE/NAME`"),
  cluster: z.string().describe("`NAMESPACE/NAME`"),
  state: deploymentStateSchema,
  reason: z.string().optional().describe("Why it has this state, and what it waits for. Masked, and cut short."),
  release: z.string().describe("`NAMESPACE/NAME`"),
  chart: z.string().optional().describe("Of the release's deployed revision, where the cluster can be read."),
});
export type DeploymentRow = z.infer<typeof deploymentRowSchema>;

export const waitSchema = z.object({
  kind: z.enum(WAIT_KINDS),
  text: z.string(),
  bundles: z.array(z.string()).optional().describe("Of a dependency: those on the same cluster that it waits for."),
});
export type WaitView = z.infer<typeof waitSchema>;

export const pendingChangeSchema = z.object({
  about: z.enum(["deletion", "upgrade"]),
  id: z.string(),
  headline: z.string(),
  state: deletionStateSchema,
  note: z.string().optional().describe("The freeze, the wave or whatever else it waits for."),
});
export type PendingChange = z.infer<typeof pendingChangeSchema>;

export const originSchema = z.object({
  source: z.string().optional().describe('"GitRepo infra" or "HelmOp redis". Absent for a hand-written Bundle.'),
  repo: z.string().optional().describe("The URL of the git repository."),
  ref: z.string().optional().describe("Its branch or revision."),
  commit: commitSchema.optional().describe("The one that the Bundle was last made from."),
  wantedChart: z.string().optional().describe("The chart and version that its options name, if they name one."),
  error: z.string().optional().describe("Why Fleet cannot read the GitRepo, or cannot deploy the Bundle. Masked."),
});
export type Origin = z.infer<typeof originSchema>;

export const schedulesSchema = z.object({
  rows: z.array(
    z.object({ name: z.string(), cron: z.string(), duration: z.string(), nextStart: z.string().optional() }),
  ),
  unknown: z.string().optional().describe("Why they could not be read."),
});
export type Schedules = z.infer<typeof schedulesSchema>;

export const OBJECT_STATES = [
  "not-ready",
  "missing",
  "not-owned",
  "modified",
  "extra",
  "unknown",
  "was-ready",
  "ready",
] as const;

export const objectHealthSchema = z.object({
  id: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
  state: z
    .enum(OBJECT_STATES)
    .describe("`was-ready`: the agent's report is not current. `unknown`: it names only ten objects of each state."),
  message: z.string().optional(),
});
export type ObjectHealth = z.infer<typeof objectHealthSchema>;

/** GET /api/deployments/detail?bundle=&cluster= */
export const deploymentDetailSchema = deploymentRowSchema.extend({
  reason: z.string().optional().describe("What the agent reports as wrong, less its error."),
  error: z
    .object({
      text: z.string().describe("What failed."),
      message: z.string().optional().describe("Helm's or the agent's own words, masked."),
      isCut: z.boolean().describe("True when it shows only the words that are known to be public."),
      at: z.string().optional(),
    })
    .optional(),
  waits: z.array(waitSchema),
  pending: z.array(pendingChangeSchema),
  schedules: schedulesSchema.optional().describe("Set while the cluster is outside its Schedule."),
  origin: originSchema,
  chart: z.string().optional().describe("With no route, that of the applied version's files."),
  targeting: z.array(z.string()).describe("Why the bundle targets the cluster, or no longer does."),
  dependsOn: z.array(z.string()).describe("The bundles on this cluster that its `dependsOn` names."),
  unread: z.string().optional().describe("Why the cluster cannot be read. All else is then as Fleet reports it."),
  objects: z.array(objectHealthSchema).describe("As the agent reports them. The worst thousand."),
  objectCount: z.number(),
  diagnosis: diagnosisSchema.optional().describe("Absent when the agent's report is current and shows no fault."),
  isReading: z.boolean().describe("True while the cluster has not answered. Ask again."),
  revision: z.number().optional().describe("The one that the agent reports."),
  revisions: z
    .array(
      z.object({
        revision: z.number(),
        status: z.string(),
        chart: z.string().optional(),
        commit: commitSchema.optional(),
      }),
    )
    .describe("Newest first. Empty when the cluster cannot be read."),
});
export type DeploymentDetail = z.infer<typeof deploymentDetailSchema>;

/** GET /api/bundles/detail?id= */
export const bundleDetailSchema = bundleRowSchema.extend({
  origin: originSchema,
  waits: z.array(waitSchema),
  pending: z.array(pendingChangeSchema),
  targets: z.array(z.string()).describe("What each target selects, in Fleet's order."),
  dependsOn: z.array(z.object({ text: z.string(), bundle: z.string().optional() })),
  charts: z.array(z.object({ chart: z.string(), clusters: z.number() })).describe("On the clusters that can be read."),
  unreadClusters: z.number(),
});
export type BundleDetail = z.infer<typeof bundleDetailSchema>;

/** GET /api/clusters/detail?id= */
export const clusterDetailSchema = clusterRowSchema.extend({
  gone: z.boolean().describe("True when the Cluster is gone and only its deployments remain."),
  agentVersion: z.string().optional().describe("Where the cluster can be read."),
  waits: z.array(waitSchema),
  pending: z.array(pendingChangeSchema),
  schedules: schedulesSchema.optional().describe("Set when Fleet has a Schedule for it."),
});
export type ClusterDetail = z.infer<typeof clusterDetailSchema>;
