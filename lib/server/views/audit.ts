import { z } from "zod";
import { planSchema } from "@/lib/plan/types";
import { auditRecordSchema, auditRowSchema } from "@/lib/reporting/audit/types";
import { listSchemaOf } from "./fleet";

/** What the audit log's routes answer. */

export const auditListSchema = listSchemaOf(auditRowSchema);
export type AuditList = z.infer<typeof auditListSchema>;

export const auditDetailSchema = auditRecordSchema.extend({
  plans: z.array(planSchema).describe("For a decision, as its maker saw them. Otherwise as the gate made them."),
  withoutPlan: z
    .number()
    .describe("How many of the items have no stored plan, or one that the visitor may not see in full."),
  isCut: z.boolean().describe("Set when the plans are too large for one answer. Ask for one `cluster` at a time."),
});
export type AuditDetail = z.infer<typeof auditDetailSchema>;

/** With `plans=false`, each entry is only an AuditRecord. */
export const auditExportSchema = z.object({
  entries: z.array(z.union([auditDetailSchema, auditRecordSchema])),
});
export type AuditExport = z.infer<typeof auditExportSchema>;
