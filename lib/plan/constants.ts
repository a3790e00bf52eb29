/** The pages import these. They stand apart from the schemas, so that no browser loads zod. */

/** Worst first. */
export const OUTCOMES = ["destroyed", "deleted", "broken", "unknown", "kept"] as const;

/** Most telling first. `kept`: no longer in the chart, and left on the cluster. */
export const CHANGES = ["deleted", "unknown", "kept", "changed", "added"] as const;
