import type { Comparison, DriftState, HookSummary, ObjectId, Remark, RuleProblem } from "@/lib/drift/types";
import type { Unread } from "@/lib/plan/types";
import type { List } from "./fleet";

/** The JSON of the routes for drift and releases. The browser imports this file, so it holds types and constants only. */

/** One object of one bundle, changed in the same way on each of its clusters. */
export interface DriftRow extends ObjectId {
  id: string;
  /** The bundle's `NAMESPACE/NAME`. */
  bundle: string;
  state: DriftState;
  /** One line: the paths that changed, or why it has this state. */
  summary: string;
  /** The programs that made the changes, as far as they are known. */
  managers: string[];
  /** The first few, each as `NAMESPACE/NAME`. */
  clusters: string[];
  clusterCount: number;
  /** False when its clusters could not be read, so that all of this comes from Fleet's own patch. */
  liveKnown: boolean;
  /** False when Fleet's status leaves it out on all of its clusters. */
  fleetReports: boolean;
  isHook: boolean;
  /** Whether a remark on it is a warning. */
  warns: boolean;
}

/** How much of the fleet an answer covers. An empty list means "no drift" only for the clusters that were checked. */
export interface DriftCoverage {
  clusters: number;
  checked: number;
  /** Clusters whose first check, or one that was asked for, has not ended. */
  checking: number;
  /** Objects compared. */
  objects: number;
  /** When the oldest check began. */
  oldest?: string;
  /** Clusters, or single releases on them, that could not be checked. */
  /** The first hundred reasons. */
  unread: Unread[];
  unreadClusters: number;
}

/**
 * GET /api/drift?q=&state=&cluster=&bundle= lists rows, worst first. False alarms are left out, of `total` too, unless
 * `state` asks for them. POST /api/drift/checks checks every cluster again and answers 202 with `{}`.
 */
export interface DriftList extends List<DriftRow> {
  coverage: DriftCoverage;
  /** Rows in each state, before any filter. */
  counts: Record<DriftState, number>;
  ruleProblems: number;
}

/**
 * GET /api/drift/ID?cluster=&against=&noise=true. It compares desired with live on `cluster`, by default the row's
 * first. With `against`, it compares live on `cluster` with live on that one. Answers 404 once the drift is gone.
 */
export interface DriftDetail extends DriftRow {
  /** The cluster that is shown. Here `clusters` names all that the row has. */
  cluster: string;
  /** Every other cluster that has this bundle, drifted or not: the choices for `against`. */
  comparable: string[];
  /** `NAMESPACE/NAME` */
  release?: string;
  revision?: number;
  checkedAt: string;
  /** Why it has this state, in a sentence. */
  reason: string;
  /** What Fleet's status says of it, in a sentence. */
  fleetSays: string;
  remarks: Remark[];
  /** For a false alarm: the YAML to add to `fleet.yaml` that quiets it. */
  snippet?: string;
  comparison: Comparison;
}

/** GET /api/drift/rules?q= */
export interface RuleProblemRow extends RuleProblem {
  id: string;
  /** The bundle's `NAMESPACE/NAME`. */
  bundle: string;
  clusterCount: number;
}

export const RELEASE_ORIGINS = ["fleet", "rancher", "helm"] as const;

/** GET /api/releases?q=&origin=&cluster= lists the Helm releases of every cluster that can be read. */
export interface ReleaseRow {
  /** `CLUSTER-NAMESPACE/CLUSTER/NAMESPACE/NAME` */
  id: string;
  cluster: string;
  namespace: string;
  name: string;
  revision: number;
  /** Helm's status, or `corrupt`. */
  status: string;
  /** "longhorn 1.6.2" */
  chart?: string;
  origin: (typeof RELEASE_ORIGINS)[number];
  bundle?: string;
}

/** GET /api/releases/detail?id= */
export interface ReleaseDetail extends ReleaseRow {
  /** Newest first. `problem` is set on one whose record cannot be read. */
  revisions: { revision: number; status: string; chart?: string; deployedAt?: string; problem?: string }[];
  /** Releases of the same name, bundle or chart elsewhere. */
  peers: Pick<ReleaseRow, "id" | "cluster" | "namespace" | "name">[];
}

/** One revision of a release, by default its newest. */
export interface RevisionChoice {
  id: string;
  revision?: number;
}

/**
 * POST /api/releases/values answers with a `Comparison`, and changes nothing. Without `left`, it compares the chart's
 * defaults with the values in effect. It answers 400, with the line, for a text that is not YAML, and 413 past the limits.
 */
export interface ValuesRequest {
  left?: RevisionChoice | { text: string };
  right: RevisionChoice;
  noise?: boolean;
}

/** GET /api/releases/hooks?id=&revision=&from= lists the hooks of `revision`, in Helm's order, against those of `from`. */
export interface ReleaseHooks {
  revision: number;
  /** By default the revision before. Absent when there is none, and then every hook is `unchanged`. */
  from?: number;
  hooks: (HookSummary & {
    key: string;
    change: "added" | "removed" | "changed" | "unchanged";
    comparison: Comparison;
  })[];
}
