import { counted, present, unique } from "@/lib/base/collections";
import { approvalsOf, waitsForPerson } from "@/lib/holds/approvals";
import type { Records } from "@/lib/holds/lookups";
import type { Hold } from "@/lib/holds/records";
import type { Risk } from "@/lib/plan/types";
import { fitsCluster, fitsRelease } from "@/lib/policy/patterns";
import { HARMFUL, type PolicySelector, type PolicySettings } from "@/lib/policy/terms";
import type { PolicyEffect } from "@/lib/server/views/policy";

/** What a workspace has now. Clusters and releases are `NAMESPACE/NAME`. */
export interface Workspace {
  terms: PolicySettings;
  clusters: string[];
  releases: string[];
  holds: Hold[];
}

const RISK_WORDS = { "data-loss": "data loss", outage: "an outage", unknown: "an unknown risk", routine: "any change" };

const anyOf = (words: string[]) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words);
const risksText = (risks: Risk[]) => anyOf(unique(risks).map((risk) => RISK_WORDS[risk]));
const needText = (risks: Risk[]) => (risks.length ? `${risksText(risks)} needs approval` : "nothing needs approval");
const selectorText = ({ clusters, releases }: PolicySelector) =>
  `${releases ? anyOf(releases) : "any release"} on ${clusters ? anyOf(clusters) : "any cluster"}`;

function meaningOf(terms: PolicySettings) {
  const { observeOnly, alwaysHold, rules, hold, twoApprovers, approvalMinutes, recoveryDays, countdownSeconds } = terms;
  return present([
    observeOnly &&
      "The gate holds no new changes. The lines below only decide which changes it records as “would have been held”.",
    ...alwaysHold.map((entry) => `For ${selectorText(entry)}, even a routine change needs approval.`),
    ...rules.map((rule) => `For ${selectorText(rule)}, ${needText(rule.hold)}.`),
    `For ${alwaysHold.length + rules.length ? "the rest" : "every release"}, ${needText(hold)}.`,
    twoApprovers.length
      ? `It takes two different users to approve ${risksText(twoApprovers)}.`
      : "One approver is enough.",
    approvalMinutes
      ? `An approval lasts ${counted(approvalMinutes, "minute")}.`
      : "The approval of a deletion lasts an hour, and that of an upgrade until its plan grows.",
    countdownSeconds > 0 &&
      `An approval of data loss waits ${counted(countdownSeconds, "second")}, in which it can be blocked.`,
    recoveryDays > 0 && `A recovery point is kept for ${counted(recoveryDays, "day")}.`,
  ]);
}

function warningsOf(
  { observeOnly, alwaysHold, rules, hold, recoveryDays }: PolicySettings,
  { clusters, releases }: Workspace,
) {
  const entries = [...alwaysHold, ...rules];
  const idle = (field: keyof PolicySelector, names: string[], fits: typeof fitsCluster) =>
    unique(entries.flatMap((entry) => entry[field] ?? []))
      .filter((pattern) => !names.some((name) => fits(pattern, name)))
      .map((pattern) => `${pattern} matches none of the workspace's ${field} now.`);
  const lists = [hold, ...rules.map((rule) => rule.hold)];
  return present([
    observeOnly && "New deletions and upgrades will go through, even those that destroy data.",
    lists.some((risks) => !risks.length) && "Where nothing needs approval, data can be destroyed with no decision.",
    lists.some((risks) => risks.length && !risks.includes("unknown")) &&
      "Where an unknown risk needs no approval, what Holdfast cannot read or render goes through, and may destroy data.",
    !recoveryDays && "No recovery point is made, so no deletion can be undone.",
    ...idle("clusters", clusters, fitsCluster),
    ...idle("releases", releases, fitsRelease),
  ]);
}

/** It goes by each hold's summary, so it errs towards naming too many. */
function mayBeReleased(hold: Hold, before: PolicySettings, after: PolicySettings, records: Records) {
  const { risk = "unknown" } = hold.status.plans ?? {};
  if (!approvalsOf(hold, records).length)
    return Boolean(before.problem) && risk === "routine" && !hold.status.heldFor?.includes(risk);
  const isLooser = before.twoApprovers.some((one) => !after.twoApprovers.includes(one));
  return isLooser && !after.twoApprovers.includes(risk);
}

const titleOf = ({ spec, status: { plans } }: Hold) =>
  plans ? `${plans.titles.join(", ")} on ${plans.clusters.join(", ")}` : spec.target.name;

/** Why the gate does not simply hold each harmful change on this cluster. */
export function gateCaveats({ problem, observeOnly, hold, rules }: PolicySettings, cluster: string): string[] {
  if (problem) return [problem];
  if (observeOnly) return ["Its policy only observes, so nothing new is held."];
  const here = rules.filter(({ clusters }) => clusters?.some((pattern) => fitsCluster(pattern, cluster)) ?? true);
  const last = here.findIndex(({ releases }) => !releases);
  const lists = (last < 0 ? [...here, { hold }] : here.slice(0, last + 1)).map((rule) => rule.hold);
  const waived = HARMFUL.filter((risk) => lists.some((risks) => !risks.includes(risk)));
  return waived.length ? [`Its policy can let ${risksText(waived)} pass with no approval.`] : [];
}

export function effectOf(terms: PolicySettings, workspace: Workspace, records: Records): Omit<PolicyEffect, "exposed"> {
  const waiting = workspace.holds.filter((hold) => waitsForPerson(hold, records));
  const released = waiting.filter((hold) => mayBeReleased(hold, workspace.terms, terms, records));
  return {
    meaning: meaningOf(terms),
    warnings: warningsOf(terms, workspace),
    released: released.map(titleOf).sort(),
    stillWaiting: waiting.length - released.length,
  };
}
