import { z } from "zod";
import { riskSchema } from "@/lib/plan/types";

/** An entry of the audit log, as the pages and the export show it. */

export const AUDIT_SUBJECTS = ["deletion", "upgrade", "guard", "recovery", "policy", "freeze", "drift"] as const;
export const auditSubjectSchema = z.enum(AUDIT_SUBJECTS);
export type AuditSubject = z.infer<typeof auditSubjectSchema>;

export const policyChangeSchema = z.object({
  title: z.string().describe('Such as "GatePolicy fleet-default/default".'),
  uid: z.string(),
  before: z.string().optional().describe("Its `spec` as YAML. Absent when it is new, or was not seen before."),
  after: z.string().optional().describe("Absent once it is deleted."),
});
export type PolicyChange = z.infer<typeof policyChangeSchema>;

/** How many of the approvals that something takes have been given. */
export const approvalsSchema = z.object({
  given: z.number(),
  needed: z.number(),
});
export type Approvals = z.infer<typeof approvalsSchema>;

export const auditRowSchema = z.object({
  id: z.string(),
  at: z.string(),
  kind: z.string().describe("Such as `held`, `approved`, `passed` or `policy-changed`. Later versions may add more."),
  about: auditSubjectSchema,
  isInstall: z
    .boolean()
    .optional()
    .describe("Set when the upgrade is the bundle's first install on each of its clusters."),
  by: z
    .string()
    .optional()
    .describe(
      "Who decided, asked or changed. Absent for what Holdfast did by itself, and where Kubernetes does not tell.",
    ),
  why: z.string(),
  cause: z.string().optional().describe("What had led to the hold, where `why` does not say so."),
  review: z.string().optional().describe("On an approval ahead, and on what then became of its change: the review."),
  risk: riskSchema.optional(),
  approvals: approvalsSchema
    .optional()
    .describe("On an approval of what takes more than one. `given` counts this one."),
  workspaces: z.array(z.string()).describe("An empty name stands for what belongs to no workspace."),
  releases: z.array(z.string()).describe("The releases, or the object or policy that it is about."),
  clusters: z.array(z.string()),
});
export type AuditRow = z.infer<typeof auditRowSchema>;

export const auditItemViewSchema = z.object({
  at: z.string(),
  releases: z.array(z.string()),
  clusters: z.array(z.string()),
  cause: z.string().optional(),
  risk: riskSchema.optional(),
  fingerprint: z.string().optional(),
});
export type AuditItemView = z.infer<typeof auditItemViewSchema>;

export const auditRecordSchema = auditRowSchema.extend({
  items: z.array(auditItemViewSchema),
  policy: policyChangeSchema.optional(),
});
export type AuditRecord = z.infer<typeof auditRecordSchema>;
