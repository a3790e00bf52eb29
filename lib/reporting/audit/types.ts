import type { Risk } from "@/lib/plan/types";

/** An entry of the audit log, as the pages and the export show it. */

export const AUDIT_SUBJECTS = ["deletion", "upgrade", "guard", "policy"] as const;
export type AuditSubject = (typeof AUDIT_SUBJECTS)[number];

export interface PolicyChange {
  /** Such as "GatePolicy fleet-default/default". */
  title: string;
  uid: string;
  /** Its `spec` as YAML. Absent when it is new, or was not seen before. */
  before?: string;
  /** Absent once it is deleted. */
  after?: string;
}

export interface AuditRow {
  id: string;
  at: string;
  /** Such as `held`, `approved`, `passed` or `policy-changed`. Later versions may add more. */
  kind: string;
  about: AuditSubject;
  /** Set when the upgrade is the bundle's first install on each of its clusters. */
  isInstall?: boolean;
  /** Who decided, asked or changed. Absent for what Holdfast did by itself, and where Kubernetes does not tell. */
  by?: string;
  why: string;
  /** What had led to the hold, where `why` does not say so. */
  cause?: string;
  risk?: Risk;
  /** On an approval of what takes more than one. `given` counts this one. */
  approvals?: Approvals;
  /** An empty name stands for what belongs to no workspace. */
  workspaces: string[];
  /** The releases, or the object or policy that it is about. */
  releases: string[];
  clusters: string[];
}

export interface AuditItemView {
  at: string;
  releases: string[];
  clusters: string[];
  cause?: string;
  risk?: Risk;
  fingerprint?: string;
}

export interface AuditRecord extends AuditRow {
  items: AuditItemView[];
  policy?: PolicyChange;
}

/** How many of the approvals that something takes have been given. */
export interface Approvals {
  given: number;
  needed: number;
}
