import { z } from "zod";
import { objectRefSchema } from "@/lib/plan/types";
import { listSchemaOf } from "./fleet";

/** The JSON of the guard's pages. */

/** `down`: registered and not answering, so it refuses what it guards. */
export const webhookHealthSchema = z.object({
  state: z.enum(["up", "down", "absent", "unknown"]),
  detail: z.string().optional(),
  caveats: z
    .array(z.string())
    .optional()
    .describe("What its policy lets through, or why that cannot be followed. A sentence each."),
});
export type WebhookHealth = z.infer<typeof webhookHealthSchema>;

/** Least protected first. */
export const PROTECTIONS = ["neither", "unknown", "gate", "guard", "both"] as const;

/** GET /api/guard?q=&protection= */
export const coverageRowSchema = z.object({
  id: z.string().describe("`NAMESPACE/NAME`"),
  gate: webhookHealthSchema,
  guard: webhookHealthSchema,
  protection: z.enum(PROTECTIONS),
});
export type CoverageRow = z.infer<typeof coverageRowSchema>;

/**
 * - `unguarded`: it has objects, and the cluster has no guard.
 * - `protected`: the guard refuses its deletion now.
 * - `allowed`: a policy lets it go with its objects.
 * - `empty`: it has no objects, so it may go.
 */
export const CRD_STATES = ["unguarded", "unknown", "protected", "allowed", "empty"] as const;

export const crdRowSchema = z.object({
  id: z.string(),
  kind: z.string(),
  objects: z.number().optional().describe("Absent when they could not be counted."),
  examples: z.array(z.string()).describe("The first few."),
  release: z.string().optional().describe("`NAMESPACE/NAME` of the Helm release that it is marked with."),
  state: z.enum(CRD_STATES),
  why: z.string(),
  isByFault: z
    .boolean()
    .optional()
    .describe("Set when it is refused only because the guard is down or a policy is wrong."),
  isMatched: z.boolean().describe("Whether a policy names it."),
});
export type CrdRow = z.infer<typeof crdRowSchema>;

/** What a page about one cluster needs for its choice of cluster. */
export const onClusterSchema = z.object({
  cluster: z.string(),
  clusters: z.array(z.string()),
  guard: webhookHealthSchema,
});
export type OnCluster = z.infer<typeof onClusterSchema>;

/** GET /api/guard/crds?cluster=&q=&state= */
export const crdListSchema = listSchemaOf(crdRowSchema)
  .extend(onClusterSchema.shape)
  .extend({
    unread: z.string().optional().describe("Why the cluster could not be read."),
  });
export type CrdList = z.infer<typeof crdListSchema>;

export const policyTextSchema = z.object({
  name: z.string(),
  text: z.string().describe("The manifest, as it could be kept in git."),
  revision: z.string().optional().describe("Absent until it is stored."),
  readOnly: z.string().optional().describe("Why it cannot be saved from here."),
});
export type PolicyText = z.infer<typeof policyTextSchema>;

/** GET /api/guard/policy?cluster= */
export const policiesSchema = onClusterSchema.extend({
  policies: z.array(policyTextSchema),
});
export type Policies = z.infer<typeof policiesSchema>;

/** POST /api/guard/policy stores it, and answers with a `PolicyText`. POST /api/guard/policy/preview only reads. */
export interface PolicyRequest {
  cluster: string;
  text: string;
  /** Of the stored policy that was edited. A text with another name is then refused. */
  name?: string;
  revision?: string;
  reason?: string;
}

/** POST /api/guard/policy/delete */
export interface GuardPolicyDeletion {
  cluster: string;
  name: string;
  revision: string;
  reason: string;
}

export const rulePreviewSchema = z.object({
  id: z.string(),
  refuse: z.string(),
  matches: z.number().describe("The objects that it names."),
  examples: z.array(z.string()),
  isRefusing: z.boolean().describe("Whether it refuses them now, and why."),
  state: z
    .enum(["refusing", "idle", "never", "unenforced", "unknown"])
    .describe(
      "`idle`: it may refuse later. `never`: it cannot match on this cluster. `unenforced`: no guard acts on it.",
    ),
  why: z.string(),
});
export type RulePreview = z.infer<typeof rulePreviewSchema>;

/** The text in place of the stored policy of that name, together with the cluster's others. */
export const policyPreviewSchema = z.object({
  crds: z.array(crdRowSchema).describe("Those that a policy names."),
  unmatched: z.number().describe("How many others there are."),
  rules: z.array(rulePreviewSchema),
  exposed: z
    .array(z.string())
    .describe("The data that its exceptions let anyone destroy with no approval, a sentence each."),
  warnings: z.array(z.string()),
});
export type PolicyPreview = z.infer<typeof policyPreviewSchema>;

/** GET /api/guard/unfinished?q= lists the releases whose uninstall began, and that no rollback has restored. */
export const unfinishedRowSchema = z.object({
  id: z.string(),
  cluster: z.string(),
  release: z.string().describe("`NAMESPACE/NAME`"),
  chart: z.string().optional(),
  bundle: z.string().optional().describe("Set when Fleet installed it."),
  gone: z.array(objectRefSchema),
  remaining: z.array(objectRefSchema),
  unknown: z.string().optional().describe("Why some objects are in neither list."),
  warnings: z.array(z.string()),
  commands: z.object({ finish: z.string(), recover: z.string() }),
  canFinish: z
    .boolean()
    .describe(
      "Whether POST /api/guard/unfinished with `{ id }` can make it a pending deletion. It answers with `{ deletion }`.",
    ),
});
export type UnfinishedRow = z.infer<typeof unfinishedRowSchema>;
