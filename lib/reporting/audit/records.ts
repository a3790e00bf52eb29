import { API } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource } from "@/lib/kube/object";
import type { Risk } from "@/lib/plan/types";
import type { AuditRow, AuditSubject, PolicyChange } from "./types";

/** docs/reference/audit.md describes the format, which later versions must open. */

/** What happened to one hold, one attempt or one policy. */
export interface AuditItem {
  /** Names the event, so that no gate records it again. */
  key: string;
  at: string;
  releases: string[];
  clusters: string[];
  /** On how an episode ended: the hold's name and the episode's number, by which a receipt finds it. */
  episode?: string;
  /** Set where it differs from the entry's. */
  cause?: string;
  risk?: Risk;
  fingerprint?: string;
  /** The PlanSet with its plans, and perhaps those of other items. */
  planSet?: string;
  /** Where its plans begin and end in that. Without it, all of them belong to this entry. */
  span?: [from: number, to: number];
}

/** One thing that happened, on all the clusters where it happened together. */
export interface Entry {
  sequence: number;
  /** Unlike the sequence, it tells nothing of what other workspaces have recorded. */
  id: string;
  recordedAt: string;
  /** Of its last item. */
  at: string;
  kind: string;
  about: AuditSubject;
  isInstall?: boolean;
  by?: string;
  why: string;
  cause?: string;
  /** A viewer needs all of them. */
  workspaces: string[];
  /** The name of the Decision. */
  decision?: string;
  review?: string;
  approvals?: AuditRow["approvals"];
  policy?: PolicyChange;
  items: AuditItem[];
}

/** Never changed once made. Its name has its sequence number, so that of two made at once only one can be stored. */
export interface AuditEntry extends KubeObject {
  spec: Entry;
}

export const AUDIT_ENTRIES = resource<AuditEntry>(API, "AuditEntry", "auditentries");

export const entryName = (sequence: number) => `audit-${String(sequence).padStart(9, "0")}`;

/** The beginnings of the names of PlanSets that belong to no hold. */
export const SHOWN = "shown-";
export const AUDITED = "audited-";
