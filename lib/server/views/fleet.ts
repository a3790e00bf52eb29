import { z } from "zod";
import type { RecoveryChoice } from "@/lib/holds/state";
import type { Impact } from "@/lib/plan/types";
import { impactSchema, planSchema, riskSchema, unreadSchema } from "@/lib/plan/types";
import { approvalsSchema } from "@/lib/reporting/audit/types";
import { DEPLOYMENT_STATES } from "./constants";
import { freezeViewSchema, rolloutViewSchema } from "./timing";

export type { Impact };

/** The JSON of the HTTP API. */

export const VERDICTS = ["approve", "block", "keep", "rescue", "record-rescue", "break-freeze", "promote"] as const;
export const verdictSchema = z.enum(VERDICTS);
export type Verdict = z.infer<typeof verdictSchema>;

export const deploymentStateSchema = z.enum(DEPLOYMENT_STATES);
export type DeploymentState = z.infer<typeof deploymentStateSchema>;

const deploymentCountsSchema = z
  .partialRecord(deploymentStateSchema, z.number())
  .describe("How many deployments are in each state. A state with none is left out.");

/** GET /api/status */
export const statusSchema = z.object({
  source: z.string().describe("The kubeconfig context, or the snapshot's folder."),
  contextFlags: z.string().describe("The flags that aim a command at the management cluster, or a placeholder."),
  mode: z.enum(["live", "snapshot"]),
  user: z.string().optional().describe("Who decisions are recorded as."),
  notice: z.string().optional().describe("Shown on every page. The demo says here what is simulated."),
  fleetVersion: z.string().optional(),
  gate: z
    .object({
      state: z.enum(["up", "down", "absent", "unknown"]),
      detail: z.string().optional(),
      upgrades: z.boolean().optional(),
    })
    .describe(
      "`absent`: nothing is being held. `down`: deletions are refused, but decisions wait. `unknown`: see `detail`. `upgrades`: whether it holds new versions of bundles too.",
    ),
  sync: z
    .object({
      state: z.enum(["loading", "live", "stale", "failed"]),
      since: z.string().optional(),
      message: z.string().optional(),
      progress: z.object({ read: z.number(), total: z.number().optional() }).optional(),
    })
    .describe(
      "`stale`: the data is as it was at `since`. `failed`: there is no data. `loading`: other routes answer 503 until every deployment has been read, and `progress` counts those.",
    ),
  driftAsOf: z.string().optional().describe("Set while some cluster's drift is not live. Later edits may be missing."),
  freezes: z.array(freezeViewSchema).describe("Those in force."),
  unread: z.array(unreadSchema).describe("The first hundred reasons."),
  unreadClusters: z.number(),
  deploymentStates: deploymentCountsSchema,
  counts: z.object({
    clusters: z.number(),
    bundles: z.number(),
    deployments: z.number(),
    deploymentsReady: z.number(),
    needDecision: z.number(),
    upgradesNeedDecision: z.number(),
  }),
});
export type Status = z.infer<typeof statusSchema>;

/** Every list takes `q` and `page` (from 1). `total` counts rows before the filters, `matched` after them. */
export const listSchemaOf = <Row>(row: z.ZodType<Row>) =>
  z.object({ rows: z.array(row), total: z.number(), matched: z.number(), page: z.number(), pageSize: z.number() });
export type List<Row> = z.infer<ReturnType<typeof listSchemaOf<Row>>>;

/**
 * - `held`: the gate stopped it, and it needs a decision.
 * - `not-held`: the agent can uninstall at any moment.
 * - `failed`: an upgrade went through, and the agent could not deploy it.
 * - `halted`: an earlier wave did not become or stay Ready, so it waits to be promoted or stopped.
 * - `frozen`, `queued`: it needs no more approval, and goes by itself after a freeze, or when its wave or turn comes.
 * - `blocked`: held, and an admin said no.
 * - `approved`, `keeping`: decided, and being carried out.
 * - `passing`: the policy lets it through with no decision.
 * - `harmless`: deletes nothing, so needs no decision.
 */
export const DELETION_STATES = [
  "not-held",
  "held",
  "halted",
  "failed",
  "approved",
  "keeping",
  "frozen",
  "queued",
  "blocked",
  "passing",
  "harmless",
] as const;
export const deletionStateSchema = z.enum(DELETION_STATES);
export type DeletionState = z.infer<typeof deletionStateSchema>;

/** How many items are in each state. A state with none is left out. */
export const countsSchemaOf = <State extends string>(state: z.ZodType<State, State>) =>
  z.partialRecord(state, z.number());
export type Counts<State extends string> = Partial<Record<State, number>>;

/** GET /api/deletions?q=&risk=&state= lists these, most urgent first. One row is one cause. */
export const deletionSummarySchema = z.object({
  id: z.string(),
  headline: z
    .string()
    .describe('"This upgrade will delete longhorn". It names the release with the most to lose first.'),
  releases: z.array(z.string()).describe("Release names, that of the headline first."),
  clusters: z.array(z.string()).describe("`NAMESPACE/NAME`"),
  releaseCount: z.number().describe("A list names only the first twenty releases and clusters of a row."),
  clusterCount: z.number(),
  cause: z.string(),
  risk: riskSchema,
  state: deletionStateSchema.describe("The most urgent state among its items."),
  states: countsSchemaOf(deletionStateSchema),
  approvals: approvalsSchema
    .extend({ items: z.number() })
    .optional()
    .describe("Set while some `items` have one approval and wait for another."),
  since: z.string().optional(),
  impact: impactSchema,
  incomplete: z.boolean().describe("True when part of a plan could not be read, so the figures are lower bounds."),
});
export type DeletionSummary = z.infer<typeof deletionSummarySchema>;

export const decisionViewSchema = z.object({
  verdict: verdictSchema,
  by: z.string(),
  at: z.string(),
  reason: z.string(),
});
export type DecisionView = z.infer<typeof decisionViewSchema>;

/** Another release on the cluster, pending or kept, whose plan takes some of the same objects. */
export const overlapSchema = z.object({
  id: z.string(),
  title: z.string(),
  state: z.union([deletionStateSchema, z.literal("kept")]),
  impact: impactSchema.describe("Of the objects that both take."),
});
export type Overlap = z.infer<typeof overlapSchema>;

/** The smallest thing that can be decided: one release on one cluster, or one refused DELETE of a Cluster or the like. */
export const deletionItemSchema = z.object({
  id: z.string(),
  revision: z
    .string()
    .describe("Sent back with a decision. It changes when the plans do, or when someone else decides."),
  title: z.string().describe('The release\'s name, or "Cluster prod-2" and the like.'),
  cluster: z.string().describe("`NAMESPACE/NAME`, or `management`."),
  state: deletionStateSchema,
  risk: riskSchema,
  since: z.string().optional(),
  requestedBy: z.string().optional().describe("Who attempted the deletion."),
  earlierHolds: z.number().describe("How many times the same deletion came and went before. Above 0, it is flapping."),
  decision: decisionViewSchema.optional(),
  approvals: z
    .object({ needed: z.number(), given: z.array(decisionViewSchema) })
    .optional()
    .describe("Set when it takes more than one approver: how many, and the approvals that count so far."),
  startsAt: z.string().optional().describe("On what is approved and counts down: until when a block is sure to win."),
  countdownSeconds: z.number().optional().describe("How long an approval of it counts down."),
  message: z.string().optional().describe("Why the last decision lapsed, or what it is waiting for."),
  deferral: z
    .object({ reason: z.enum(["freeze", "wave", "halt"]), text: z.string() })
    .optional()
    .describe("The freeze or the wave that keeps it waiting, or will once it is approved."),
  ahead: z
    .object({
      approval: z.enum(["approved", "used", "withdrawn", "ended"]).optional(),
      until: z.string().optional().describe("When its approval expires."),
      page: z.string().optional().describe("The id of the deletion or upgrade that has matched it."),
    })
    .optional()
    .describe("Set when it has no hold yet: in a review, or while Fleet's rollout keeps it back."),
  review: z.string().optional().describe("The review whose approvals count for it."),
  actions: z
    .array(z.object({ verdict: verdictSchema, unavailable: z.string().optional() }))
    .describe("The verdicts that apply. One with `unavailable` is shown, disabled, with that reason."),
  confirmNames: z.array(z.string()).describe("The names that must be typed to approve it. Empty unless it loses data."),
  setsOff: z
    .array(z.object({ release: z.string(), cluster: z.string() }))
    .optional()
    .describe(
      "The releases that Fleet uninstalls next, because this deletes a GitRepo or the like. They have plans here too.",
    ),
  rescue: z
    .object({ effect: z.string(), command: z.string() })
    .optional()
    .describe("What a rescue does here, and a shell command that does the same by hand."),
  impact: impactSchema,
  plans: z.array(planSchema),
  overlaps: z.array(overlapSchema).optional(),
  guarded: z.boolean().optional().describe("Set when a guard refused it, and not the gate."),
});
export type DeletionItem = z.infer<typeof deletionItemSchema>;

/** GET /api/deletions/ID. Answers 404 once nothing with this cause is pending. */
export const deletionDetailSchema = deletionSummarySchema.extend({
  remedy: z.string(),
  items: z.array(deletionItemSchema).describe("Worst first. With `brief=true`, only as many as fit in a small answer."),
  itemCount: z.number(),
  rollouts: z
    .array(rolloutViewSchema)
    .optional()
    .describe("Each bundle's clusters, also those that already have the change."),
});
export type DeletionDetail = z.infer<typeof deletionDetailSchema>;

/** POST /api/decisions answers 201 with `{ name }`; 400 for bad input; 409 when a plan changed or someone else decided. */
export interface DecisionRequest {
  verdict: Verdict;
  reason: string;
  items: { id: string; revision: string }[];
  /** To approve: every `confirmNames` of those items, as typed. */
  confirm?: string[];
  /** To approve: `none` deletes for good, and `backup` first copies the volumes for which the plans offer that. */
  recovery?: RecoveryChoice;
  /** Made up by the caller. GET /api/decisions/ID tells whether this request was stored, and a repeat stores nothing more. */
  requestId?: string;
}

/** The body of every answer that is not 2xx. */
export const failureSchema = z.object({
  error: z.string(),
});
export type Failure = z.infer<typeof failureSchema>;

/** What a bundle's row and a cluster's say of their deployments. */
const health = {
  state: deploymentStateSchema,
  ready: z.number(),
  deployments: z.number(),
  states: deploymentCountsSchema,
  reason: z.string().optional().describe("Why it has this state. Masked, and cut short."),
  reasonFrom: z
    .object({ bundle: z.string(), cluster: z.string() })
    .optional()
    .describe("The deployment that the reason is about."),
  falseAlarms: z.boolean().optional().describe("In a list: set when Fleet reports a change that is none."),
};

/** GET /api/bundles?q=&state= */
export const bundleRowSchema = z.object({
  id: z.string(),
  name: z.string(),
  workspace: z.string(),
  source: z.string().optional().describe('"GitRepo infra", "HelmOp redis", or absent for a hand-written Bundle.'),
  commit: z.string().optional(),
  ...health,
  gone: z.boolean().describe("True when the Bundle is gone and only its deployments remain."),
  keepResources: z
    .enum(["off", "requested", "deployed"])
    .describe("`requested`: set upstream, and not yet in effect on every cluster."),
  deletions: z.array(z.string()).describe("The ids of pending deletions that concern it."),
});
export type BundleRow = z.infer<typeof bundleRowSchema>;

export const ROUTES = ["management", "secret", "context", "snapshot", "none"] as const;

/** GET /api/clusters?q=&state=&access= */
export const clusterRowSchema = z.object({
  id: z.string(),
  name: z.string(),
  workspace: z.string(),
  labels: z.record(z.string(), z.string()),
  groups: z.array(z.string()),
  ...health,
  route: z
    .enum(ROUTES)
    .describe("How Holdfast reaches it: as the management cluster, by its `kubeConfigSecret`, or by a mapped context."),
  access: z.enum(["read", "connecting", "unread"]),
  problem: z.string().optional().describe("Why it is unread, or which part of it is."),
  lostAt: z.string().optional().describe("When it stopped answering, if it had been read before."),
  agentLastSeen: z.string().optional(),
  unprotectedReleases: z
    .number()
    .optional()
    .describe("Releases that an uninstall would delete, for lack of a deployed `keepResources`. Absent when unread."),
  deletions: z.array(z.string()),
});
export type ClusterRow = z.infer<typeof clusterRowSchema>;

export const HISTORY_KINDS = [
  "held",
  "approved",
  "blocked",
  "keep",
  "rescued",
  "rescue-recorded",
  "matched",
  "halted",
  "promoted",
  "freeze-broken",
  "refused",
  "deleted",
  "kept",
  "passed",
  "observed",
  "released",
  "applied",
  "failed",
  "withdrawn",
  "lapsed",
] as const;

export const historyEventSchema = z.object({
  at: z.string(),
  kind: z
    .enum(HISTORY_KINDS)
    .describe("`rescued` is the decision to rescue. Its receipt tells whether it took effect."),
  by: z
    .string()
    .optional()
    .describe("Who decided, or who attempted the deletion. Absent for what the gate or a guard did by itself."),
  text: z.string().describe("The admin's reason, or the cause."),
  approvals: approvalsSchema
    .optional()
    .describe("On an approval of what takes more than one. `given` counts this one."),
});
export type HistoryEvent = z.infer<typeof historyEventSchema>;

/** GET /api/history?q=&kind=&about= lists these, newest first. */
export const historyRowSchema = historyEventSchema.extend({
  id: z.string(),
  about: z.enum(["deletion", "upgrade"]),
  isInstall: z.boolean().optional().describe("Set when the upgrade is the bundle's first install on the cluster."),
  receipt: z
    .string()
    .optional()
    .describe("The id of its deletion or upgrade, and so of its receipt, for as long as that is known."),
  risk: riskSchema.optional().describe("On what would have been held: why."),
  cause: z.string().optional(),
  releases: z.array(z.string()),
  clusters: z.array(z.string()),
  releaseCount: z.number().describe("Only the first twenty are named."),
  clusterCount: z.number(),
});
export type HistoryRow = z.infer<typeof historyRowSchema>;
