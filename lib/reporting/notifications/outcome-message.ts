import { counted, present, someOf, unique, worstOf } from "@/lib/base/collections";
import { maskedShapesIn } from "@/lib/masking/text";
import { RISKS } from "@/lib/plan/types";
import { isShort, type Outcome } from "./outcomes";
import type { OutcomeMessage } from "./records";

/** What a message about a decision, a withdrawal or a failure says. All pure. */

const MOST_NAMES = 100;
const MOST_REASONS = 3;
const LONGEST_REASON = 2_000;

const NOUNS = { deletion: "the deletion of", upgrade: "the upgrade of", guard: "the request to delete" };
/** A keep or a rescue can still fail, so only the choice is told. */
const VERBS: Record<string, (what: string, names: string) => string> = {
  approve: (what) => `approved ${what}`,
  block: (what) => `blocked ${what}`,
  promote: (what) => `promoted ${what} to its next wave`,
  "break-freeze": (what) => `broke the freeze for ${what}`,
  keep: (_, names) => `chose to keep ${names}, outside Fleet`,
  rescue: (_, names) => `chose to rescue ${names}`,
};

function headlineOf(outcomes: readonly [Outcome, ...Outcome[]], names: string, by: string[]) {
  const { event, about, verdict = "", approvals } = outcomes[0];
  const what = `${outcomes.every((one) => one.about === about) ? NOUNS[about] : "the changes to"} ${names}`;
  if (event === "withdrawn") return `Withdrawn, and no longer waiting: ${what}`;
  if (event === "failed") return `The upgrade of ${names} failed`;
  if (event === "halted") return `The rollout has halted after ${what}`;
  const rest = isShort(approvals) ? ". It waits for another" : "";
  const tally = approvals ? ` (${approvals.given} of ${counted(approvals.needed, "approval")})${rest}` : "";
  return `${someOf(by)} ${VERBS[verdict]?.(what, names)}${tally}`;
}

export function outcomeMessage(
  outcomes: readonly [Outcome, ...Outcome[]],
  id: string,
  dashboardUrl: string,
): OutcomeMessage {
  const { event, about, at, path, cause, verdict, approvals } = outcomes[0];
  const all = (names: (outcome: Outcome) => (string | undefined)[]) => present(unique(outcomes.flatMap(names)));
  const [releases, clusters, by] = [
    all((one) => one.releases).sort(),
    all((one) => one.clusters).sort(),
    all((one) => [one.by]),
  ];
  const risks = present(outcomes.map(({ risk }) => risk));
  const [causes, summaries] = [all((one) => [one.cause.text]), all((one) => [one.cause.summary ?? one.cause.text])];
  const where = clusters.length > 3 ? counted(clusters.length, "cluster") : clusters.join(", ");
  return maskedShapesIn({
    event,
    id,
    about,
    headline: headlineOf(outcomes, present([someOf(releases), where]).join(" on "), by),
    ...(event === "decided" && { verdict, approvals, by, risk: risks.length ? worstOf(RISKS, risks) : "unknown" }),
    reasons: all((one) => [one.reason.slice(0, LONGEST_REASON)]).slice(0, MOST_REASONS),
    cause: (causes.length === 1 ? causes : summaries).slice(0, MOST_REASONS).join(". "),
    commit: cause.commit,
    at,
    url: dashboardUrl + path,
    workspaces: all((one) => one.workspaces).sort(),
    releases: releases.slice(0, MOST_NAMES),
    clusters: clusters.slice(0, MOST_NAMES),
    counts: { holds: outcomes.length, releases: releases.length, clusters: clusters.length },
  });
}
