import type { Source } from "@/lib/cluster/source";
import type { Plan } from "@/lib/plan/types";
import type { Forecast } from "../forecast/what-if";

/** What the git job of one GitRepo would write from a checkout. Whatever it lacks is pruned. */
export interface BuiltGitRepo {
  /** `NAMESPACE/NAME` */
  id: string;
  /** What `fleet apply` printed. It is empty when the checkout has no bundle left. */
  bundles: string;
}

export interface ReviewRequest {
  gitRepos: BuiltGitRepo[];
  /** The checkout's commit, the pull request's title, and its address. They are only shown. */
  commit?: string;
  title?: string;
  url?: string;
  /** What the sender knows of the checkout, such as that it is behind its base. */
  notes?: string[];
}

/** One changed object or hook of an upgrade, or its values, as a masked unified diff. */
export interface PartDiff {
  /** The `upgrade.key` of each plan that has this very diff. */
  keys: string[];
  /** The id of one of their `upgrade.parts`. */
  part: string;
  diff: string;
}

/** All that the policy would hold is approved ahead. */
export interface ReviewApproval {
  by: string[];
  /** When the first of those approvals expires. */
  until: string;
  /** The places in the report's `plans` of those that are approved. */
  plans: number[];
}

export interface ReviewReport extends Forecast {
  diffs: PartDiff[];
  /** Set once a running Holdfast has stored it. `path` is its page. */
  review?: { id: string; path: string; approval?: ReviewApproval };
}

/** What the merge does to one deployment. An approval ahead is for exactly this. */
export interface ReviewedChange {
  cluster: string;
  /** The Bundle's and the GitRepo's `NAMESPACE/NAME`. */
  bundle: string;
  gitRepo: string;
  /** The hold that it meets: a deletion's, or an upgrade's, which first installs have too. */
  about: "deletion" | "upgrade";
  /** The deployment's. Absent for a first install. */
  uid?: string;
  /**
   * The `contentDigest` that each of these Bundles has on the cluster after the merge: its own, and for a deletion also
   * those that the merge installs there.
   */
  contents: Record<string, string>;
  /** Those that the gate would make for that hold, with the uninstalls that they set off. */
  plans: Plan[];
}

export type PlanReview = (
  source: Source,
  request: ReviewRequest,
) => Promise<{ report: ReviewReport; changes: ReviewedChange[]; setOff: Plan[] }>;
