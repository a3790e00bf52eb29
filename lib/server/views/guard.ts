import type { ObjectRef } from "@/lib/plan/types";
import type { List } from "./fleet";

/** The JSON of the guard's pages. The browser imports this file, so it holds types and constants only. */

/** `down`: registered and not answering, so it refuses what it guards. */
export interface WebhookHealth {
  state: "up" | "down" | "absent" | "unknown";
  detail?: string;
  /** What its policy lets through, or why that cannot be followed. A sentence each. */
  caveats?: string[];
}

/** Least protected first. */
export const PROTECTIONS = ["neither", "unknown", "gate", "guard", "both"] as const;

/** GET /api/guard?q=&protection= */
export interface CoverageRow {
  /** `NAMESPACE/NAME` */
  id: string;
  gate: WebhookHealth;
  guard: WebhookHealth;
  protection: (typeof PROTECTIONS)[number];
}

/**
 * - `unguarded`: it has objects, and the cluster has no guard.
 * - `protected`: the guard refuses its deletion now.
 * - `allowed`: a policy lets it go with its objects.
 * - `empty`: it has no objects, so it may go.
 */
export const CRD_STATES = ["unguarded", "unknown", "protected", "allowed", "empty"] as const;

export interface CrdRow {
  id: string;
  kind: string;
  /** Absent when they could not be counted. */
  objects?: number;
  /** The first few. */
  examples: string[];
  /** `NAMESPACE/NAME` of the Helm release that it is marked with. */
  release?: string;
  state: (typeof CRD_STATES)[number];
  why: string;
  /** Set when it is refused only because the guard is down or a policy is wrong. */
  isByFault?: boolean;
  /** Whether a policy names it. */
  isMatched: boolean;
}

/** What a page about one cluster needs for its choice of cluster. */
export interface OnCluster {
  cluster: string;
  clusters: string[];
  guard: WebhookHealth;
}

/** GET /api/guard/crds?cluster=&q=&state= */
export interface CrdList extends List<CrdRow>, OnCluster {
  /** Why the cluster could not be read. */
  unread?: string;
}

export interface PolicyText {
  name: string;
  /** The manifest, as it could be kept in git. */
  text: string;
  /** Absent until it is stored. */
  revision?: string;
  /** Why it cannot be saved from here. */
  readOnly?: string;
}

/** GET /api/guard/policy?cluster= */
export interface Policies extends OnCluster {
  policies: PolicyText[];
}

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

export interface RulePreview {
  id: string;
  refuse: string;
  /** The objects that it names. */
  matches: number;
  examples: string[];
  /** Whether it refuses them now, and why. */
  isRefusing: boolean;
  /** `idle`: it may refuse later. `never`: it cannot match on this cluster. `unenforced`: no guard acts on it. */
  state: "refusing" | "idle" | "never" | "unenforced" | "unknown";
  why: string;
}

/** The text in place of the stored policy of that name, together with the cluster's others. */
export interface PolicyPreview {
  /** Those that a policy names. */
  crds: CrdRow[];
  /** How many others there are. */
  unmatched: number;
  rules: RulePreview[];
  /** The data that its exceptions let anyone destroy with no approval, a sentence each. */
  exposed: string[];
  warnings: string[];
}

/** GET /api/guard/unfinished?q= lists the releases whose uninstall began, and that no rollback has restored. */
export interface UnfinishedRow {
  id: string;
  cluster: string;
  /** `NAMESPACE/NAME` */
  release: string;
  chart?: string;
  /** Set when Fleet installed it. */
  bundle?: string;
  gone: ObjectRef[];
  remaining: ObjectRef[];
  /** Why some objects are in neither list. */
  unknown?: string;
  warnings: string[];
  commands: { finish: string; recover: string };
  /** Whether POST /api/guard/unfinished with `{ id }` can make it a pending deletion. It answers with `{ deletion }`. */
  canFinish: boolean;
}
