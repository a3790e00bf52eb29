import type { Impact, Plan, Risk, Unread } from "@/lib/plan/types";
import type { Approvals } from "@/lib/reporting/audit/types";

export type { Impact };

/** The JSON of the HTTP API. The browser imports this file, so it holds types and constants only. */

/** In characters, for a decision or a change of policy. */
export const LONGEST_REASON = 2_000;

export const VERDICTS = ["approve", "block", "keep", "rescue", "record-rescue"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** GET /api/status */
export interface Status {
  /** The kubeconfig context, or the snapshot's folder. */
  source: string;
  mode: "live" | "snapshot";
  /** Who decisions are recorded as. */
  user?: string;
  /** Shown on every page. The demo says here what is simulated. */
  notice?: string;
  fleetVersion?: string;
  /** `absent`: nothing is being held. `down`: deletions are refused, but decisions wait. `unknown`: see `detail`.
   * `upgrades`: whether it holds new versions of bundles too. */
  gate: { state: "up" | "down" | "absent" | "unknown"; detail?: string; upgrades?: boolean };
  /** `stale`: the data is as it was at `since`. `failed`: there is no data.
   * `loading`: other routes answer 503 until every deployment has been read, and `progress` counts those. */
  sync: {
    state: "loading" | "live" | "stale" | "failed";
    since?: string;
    message?: string;
    progress?: { read: number; total?: number };
  };
  /** The first hundred reasons. */
  unread: Unread[];
  unreadClusters: number;
  counts: {
    clusters: number;
    bundles: number;
    deployments: number;
    deploymentsReady: number;
    needDecision: number;
    upgradesNeedDecision: number;
  };
}

/** Every list takes `q` and `page` (from 1). `total` counts rows before the filters, `matched` after them. */
export interface List<Row> {
  rows: Row[];
  total: number;
  matched: number;
  page: number;
  pageSize: number;
}

/**
 * - `held`: the gate stopped it, and it needs a decision.
 * - `not-held`: the agent can uninstall at any moment.
 * - `failed`: an upgrade went through, and the agent could not deploy it.
 * - `blocked`: held, and an admin said no.
 * - `approved`, `keeping`: decided, and being carried out.
 * - `passing`: the policy lets it through with no decision.
 * - `harmless`: deletes nothing, so needs no decision.
 */
export const DELETION_STATES = [
  "not-held",
  "held",
  "failed",
  "approved",
  "keeping",
  "blocked",
  "passing",
  "harmless",
] as const;
export type DeletionState = (typeof DELETION_STATES)[number];

/** How many items are in each state. A state with none is left out. */
export type Counts<State extends string> = { [One in State]?: number };

/** GET /api/deletions?q=&risk=&state= lists these, most urgent first. One row is one cause. */
export interface DeletionSummary {
  id: string;
  /** "This upgrade will delete longhorn". It names the release with the most to lose first. */
  headline: string;
  /** Release names, that of the headline first. */
  releases: string[];
  /** `NAMESPACE/NAME` */
  clusters: string[];
  /** A list names only the first twenty releases and clusters of a row. */
  releaseCount: number;
  clusterCount: number;
  cause: string;
  risk: Risk;
  /** The most urgent state among its items. */
  state: DeletionState;
  states: Counts<DeletionState>;
  /** Set while some `items` have one approval and wait for another. */
  approvals?: Approvals & { items: number };
  since?: string;
  impact: Impact;
  /** True when part of a plan could not be read, so the figures are lower bounds. */
  incomplete: boolean;
}

export interface DecisionView {
  verdict: Verdict;
  by: string;
  at: string;
  reason: string;
}

/** Another release on the cluster, pending or kept, whose plan takes some of the same objects. */
export interface Overlap {
  id: string;
  title: string;
  state: DeletionState | "kept";
  /** Of the objects that both take. */
  impact: Impact;
}

/** The smallest thing that can be decided: one release on one cluster, or one refused DELETE of a Cluster or the like. */
export interface DeletionItem {
  id: string;
  /** Sent back with a decision. It changes when the plans do, or when someone else decides. */
  revision: string;
  /** The release's name, or "Cluster prod-2" and the like. */
  title: string;
  /** `NAMESPACE/NAME`, or `management`. */
  cluster: string;
  state: DeletionState;
  risk: Risk;
  since?: string;
  /** Who attempted the deletion. */
  requestedBy?: string;
  /** How many times the same deletion came and went before. Above 0, it is flapping. */
  earlierHolds: number;
  decision?: DecisionView;
  /** Set when it takes more than one approver: how many, and the approvals that count so far. */
  approvals?: { needed: number; given: DecisionView[] };
  /** Why the last decision lapsed, or what it is waiting for. */
  message?: string;
  /** The verdicts that apply. One with `unavailable` is shown, disabled, with that reason. */
  actions: { verdict: Verdict; unavailable?: string }[];
  /** The names that must be typed to approve it. Empty unless it loses data. */
  confirmNames: string[];
  /** The releases that Fleet uninstalls next, because this deletes a GitRepo or the like. They have plans here too. */
  setsOff?: { release: string; cluster: string }[];
  /** What a rescue does here, and a shell command that does the same by hand. */
  rescue?: { effect: string; command: string };
  impact: Impact;
  plans: Plan[];
  overlaps?: Overlap[];
  /** Set when a guard refused it, and not the gate. */
  guarded?: boolean;
}

/** GET /api/deletions/ID. Answers 404 once nothing with this cause is pending. */
export interface DeletionDetail extends DeletionSummary {
  remedy: string;
  /** Worst first. With `brief=true`, only as many as fit in a small answer. */
  items: DeletionItem[];
  itemCount: number;
}

/** POST /api/decisions answers 201 with `{ name }`; 400 for bad input; 409 when a plan changed or someone else decided. */
export interface DecisionRequest {
  verdict: Verdict;
  reason: string;
  items: { id: string; revision: string }[];
  /** To approve: every `confirmNames` of those items, as typed. */
  confirm?: string[];
  /** Made up by the caller. GET /api/decisions/ID tells whether this request was stored, and a repeat stores nothing more. */
  requestId?: string;
}

/** The body of every answer that is not 2xx. */
export interface Failure {
  error: string;
}

/** Rancher's states, worst first, after our own for a bundle that is about to lose a deployment. */
export const DEPLOYMENT_STATES = [
  "Pending Deletion",
  "Error Applied",
  "Wait Applied",
  "Modified",
  "Out Of Sync",
  "Not Ready",
  "Paused",
  "Ready",
  "No Targets",
] as const;
export type DeploymentState = (typeof DEPLOYMENT_STATES)[number];

/** GET /api/bundles?q=&state= */
export interface BundleRow {
  id: string;
  name: string;
  workspace: string;
  /** "GitRepo infra", "HelmOp redis", or absent for a hand-written Bundle. */
  source?: string;
  commit?: string;
  state: DeploymentState;
  ready: number;
  deployments: number;
  /** True when the Bundle is gone and only its deployments remain. */
  gone: boolean;
  /** `requested`: set upstream, and not yet in effect on every cluster. */
  keepResources: "off" | "requested" | "deployed";
  /** The ids of pending deletions that concern it. */
  deletions: string[];
}

export const ROUTES = ["management", "secret", "context", "snapshot", "none"] as const;

/** GET /api/clusters?q=&state=&access= */
export interface ClusterRow {
  id: string;
  name: string;
  workspace: string;
  labels: Record<string, string>;
  groups: string[];
  state: DeploymentState;
  ready: number;
  deployments: number;
  /** How Holdfast reaches it: as the management cluster, by its `kubeConfigSecret`, or by a mapped context. */
  route: (typeof ROUTES)[number];
  access: "read" | "connecting" | "unread";
  /** Why it is unread, or which part of it is. */
  problem?: string;
  /** When it stopped answering, if it had been read before. */
  lostAt?: string;
  agentLastSeen?: string;
  /** Releases that an uninstall would delete, for lack of a deployed `keepResources`. Absent when unread. */
  unprotectedReleases?: number;
  deletions: string[];
}

export const HISTORY_KINDS = [
  "held",
  "approved",
  "blocked",
  "keep",
  "rescued",
  "rescue-recorded",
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

export interface HistoryEvent {
  at: string;
  /** `rescued` is the decision to rescue. Its receipt tells whether it took effect. */
  kind: (typeof HISTORY_KINDS)[number];
  /** Who decided, or who attempted the deletion. Absent for what the gate or a guard did by itself. */
  by?: string;
  /** The admin's reason, or the cause. */
  text: string;
  /** On an approval of what takes more than one. `given` counts this one. */
  approvals?: Approvals;
}

/** GET /api/history?q=&kind=&about= lists these, newest first. */
export interface HistoryRow extends HistoryEvent {
  id: string;
  about: "deletion" | "upgrade";
  /** Set when the upgrade is the bundle's first install on the cluster. */
  isInstall?: boolean;
  /** The id of its deletion or upgrade, and so of its receipt, for as long as that is known. */
  receipt?: string;
  /** On what would have been held: why. */
  risk?: Risk;
  cause?: string;
  releases: string[];
  clusters: string[];
  /** Only the first twenty are named. */
  releaseCount: number;
  clusterCount: number;
}

/** GET /api/events is a stream of server-sent events. Each `change` event means that any answer may differ now. */
export const CHANGE_EVENT = "change";
