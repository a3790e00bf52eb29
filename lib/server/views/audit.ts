import type { Plan } from "@/lib/plan/types";
import type { AuditRecord, AuditRow } from "@/lib/reporting/audit/types";
import type { List } from "./fleet";

/** What the audit log's routes answer. */

export type AuditList = List<AuditRow>;

export interface AuditDetail extends AuditRecord {
  /** For a decision, as its maker saw them. Otherwise as the gate made them. */
  plans: Plan[];
  /** How many of the items have no stored plan, or one that the visitor may not see in full. */
  withoutPlan: number;
  /** Set when the plans are too large for one answer. Ask for one `cluster` at a time. */
  isCut: boolean;
}

/** With `plans=false`, each entry is only an AuditRecord. */
export interface AuditExport {
  entries: (AuditDetail | AuditRecord)[];
}
