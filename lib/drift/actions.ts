import { API } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource } from "@/lib/kube/object";
import type { ObjectId } from "./types";

/** The record of what someone did about drift. docs/reference/audit.md describes the format, which later versions must open. */

export const DRIFT_ACTION_NAMES = ["revert", "accept", "end-acceptance", "take-into-git"] as const;
export type DriftActionName = (typeof DRIFT_ACTION_NAMES)[number];

/** `refused`: nothing was written. `failed`: a write was tried, and did not succeed or got no answer. */
export interface RevertOutcome {
  result: "reverted" | "refused" | "failed";
  message: string;
  at: string;
}

export interface DriftActionSpec {
  action: DriftActionName;
  by: string;
  at: string;
  reason: string;
  requestId?: string;
  /** `NAMESPACE/NAME` */
  bundle: string;
  object: ObjectId;
  /** Each as `NAMESPACE/NAME`. */
  clusters: string[];
  /** What had drifted, in masked sentences. */
  changes: string[];
  /** Of an acceptance: when it ends. */
  until?: string;
  /** Of an acceptance or a revert: what it covers on each of `clusters`, in their order. */
  fingerprints?: string[];
  /** Of an acceptance or its end: the names of the earlier acceptances that it ends on `clusters`. */
  ends?: string[];
  /** Of a revert: the worst risk of its plans, and the PlanSet that has them. */
  risk?: "data-loss" | "outage" | "unknown" | "routine";
  planSet?: string;
  /** Of a revert: set when this is only the first of two approvals, so that nothing was written. */
  awaitsApproval?: boolean;
  /** Of a revert, an acceptance or its end: the ID of its row of drift. */
  row?: string;
  /** Of a revert: the freeze that it broke, in a sentence. */
  brokeFreeze?: string;
}

/** Stored before the action is taken. Its `spec` never changes. */
export interface DriftAction extends KubeObject {
  spec: DriftActionSpec;
  /** Of a revert, by cluster. For a cluster that is not here, no outcome has been seen. */
  status: { outcomes?: Record<string, RevertOutcome> };
}

export const DRIFT_ACTIONS = resource<DriftAction>(API, "DriftAction", "driftactions");
