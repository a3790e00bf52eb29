/** The pages import these. */

/** How far one cluster has come with a change, worst first. */
export const CLUSTER_STATES = [
  "failed",
  "not-ready",
  "deploying",
  "soaking",
  "held",
  "pending",
  "skipped",
  "ready",
] as const;

/** A review's name begins with this, and so does the id of each of its items. */
export const REVIEW_PREFIX = "review-";
