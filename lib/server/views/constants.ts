/** The pages import these. They stand apart from the schemas, so that no browser loads zod. */

export const SIGN_IN_PAGE = "/sign-in";

/** In characters, for a decision or a change of policy. */
export const LONGEST_REASON = 2_000;

export const LONGEST_ACCEPTANCE_DAYS = 30;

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

const TO_DECIDE = ["not-held", "held", "halted"] as const;

/** Of the state of a pending deletion or upgrade. */
export const needsDecision = (state: string): state is (typeof TO_DECIDE)[number] =>
  TO_DECIDE.some((one) => one === state);

/** On a 503 while the fleet is being read: how much of it has been, from 0 to 100. */
export const PERCENT_READ_HEADER = "holdfast-percent-read";

/** GET /api/events is a stream of server-sent events. Each `change` event means that any answer may differ now. */
export const CHANGE_EVENT = "change";

/** How long a deployment's pods and events are shown before they are read again. */
export const DIAGNOSIS_LASTS_MS = 30_000;

export const PRODUCTS = ["rancher", "fleet"] as const;

/** In MiB: a request's body, one that has Bundles, and each text of a what-if. */
export const LARGEST_MIB = { body: 1, bundles: 32, text: 8 };

/** What a forecast that found no harm is called when it could not check everything. */
export const PARTLY_UNKNOWN = "Partly unknown";

export const hasGaps = (report: {
  risk: string;
  impact: { outcomes: { unknown: number } };
  unknowns: unknown[];
  unread: unknown[];
}) => report.risk === "unknown" || report.unknowns.length + report.unread.length + report.impact.outcomes.unknown > 0;

/** Each cluster is read anew and planned, and the answer must come before a proxy gives up. */
export const MOST_REVERTED_CLUSTERS = 25;
