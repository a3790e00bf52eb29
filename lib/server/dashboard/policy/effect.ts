import { isDeepStrictEqual } from "node:util";
import { counted, groupBy, present, someOf, unique } from "@/lib/base/collections";
import { selectorText, selects } from "@/lib/fleet/selector";
import { approvalsOf, waitsForPerson } from "@/lib/holds/approvals";
import type { Records } from "@/lib/holds/lookups";
import { deferralOf } from "@/lib/holds/phases";
import type { Hold } from "@/lib/holds/records";
import type { Risk } from "@/lib/plan/types";
import { type PolicyFreeze, periodOf, timeText } from "@/lib/policy/freeze-times";
import { fitsCluster, fitsRelease } from "@/lib/policy/patterns";
import type { GatePolicies } from "@/lib/policy/policies";
import { listsThatMayApply } from "@/lib/policy/ruling";
import { anyOf, type LabelledCluster, matchesCluster, type PolicySelector, selectionText } from "@/lib/policy/selector";
import { HARMFUL, type PolicySettings } from "@/lib/policy/terms";
import { minutesText, waveNumberOf } from "@/lib/policy/waves";
import type { PolicyEffect } from "@/lib/server/views/policy";

/** What a workspace has now. Clusters and releases are `NAMESPACE/NAME`. */
export interface Workspace {
  terms: PolicySettings;
  clusters: string[];
  releases: string[];
  labelsOf?: GatePolicies["labelsOf"];
  holds: Hold[];
}

const RISK_WORDS = { "data-loss": "data loss", outage: "an outage", unknown: "an unknown risk", routine: "any change" };

const risksText = (risks: Risk[]) => anyOf(unique(risks).map((risk) => RISK_WORDS[risk]));
const needText = (risks: Risk[]) => (risks.length ? `${risksText(risks)} needs approval` : "nothing needs approval");
function freezeText(freeze: PolicyFreeze, now: number) {
  const { name, timeZone } = freeze;
  const period = periodOf(freeze, now);
  if (!period) return `The freeze "${name}" is over.`;
  const [start, end] = [period.from, period.until].map((at) => timeText(at, timeZone));
  const when = period.from <= now ? `is in force until ${end}` : `is next in force from ${start} until ${end}`;
  return `The freeze "${name}", of ${selectionText(freeze)}, ${when}.`;
}

function waveTexts({ waves }: PolicySettings, { clusters, labelsOf }: Workspace) {
  const byWave = groupBy(clusters, (cluster) => waveNumberOf(waves, { cluster, labels: labelsOf?.(cluster) ?? [] }));
  const names = (at: number) => someOf((byWave.get(at) ?? []).map((id) => id.slice(id.indexOf("/") + 1)));
  return present([
    ...waves.map(({ name, soakMinutes }, at) => {
      const isAwaited = byWave.has(at) && [...byWave.keys()].some((later) => later > at);
      const soak = isAwaited ? `, and must stay Ready for ${minutesText(soakMinutes)}` : "";
      return `Wave ${at + 1}, "${name}", has ${names(at) || "no cluster"}${soak}.`;
    }),
    waves.length > 0 && names(waves.length) && `The last wave has the rest: ${names(waves.length)}.`,
  ]);
}

function meaningOf(terms: PolicySettings) {
  const { observeOnly, alwaysHold, rules, hold, twoApprovers, approvalMinutes, recoveryDays, countdownSeconds } = terms;
  return present([
    observeOnly &&
      "The gate holds no new changes. The lines below only decide which changes it records as “would have been held”.",
    ...alwaysHold.map((entry) => `For ${selectionText(entry)}, even a routine change needs approval.`),
    ...rules.map((rule) => `For ${selectionText(rule)}, ${needText(rule.hold)}.`),
    `For ${alwaysHold.length + rules.length ? "the rest" : "every release"}, ${needText(hold)}.`,
    twoApprovers.length
      ? `It takes two different users to approve ${risksText(twoApprovers)}.`
      : "One approver is enough.",
    approvalMinutes
      ? `An approval lasts ${counted(approvalMinutes, "minute")}.`
      : "The approval of a deletion lasts an hour, and that of an upgrade until its plan grows.",
    terms.approvalAheadDays !== undefined &&
      (terms.approvalAheadDays
        ? `An approval ahead waits ${counted(terms.approvalAheadDays, "day")} for its change.`
        : "Nothing can be approved ahead."),
    countdownSeconds > 0 &&
      `An approval of data loss waits ${counted(countdownSeconds, "second")}, in which it can be blocked.`,
    recoveryDays > 0 && `A recovery point is kept for ${counted(recoveryDays, "day")}.`,
  ]);
}

function warningsOf(
  { observeOnly, alwaysHold, rules, freezes, waves, hold, recoveryDays }: PolicySettings,
  { clusters, releases, labelsOf }: Workspace,
) {
  const entries: PolicySelector[] = [...alwaysHold, ...rules, ...freezes, ...waves];
  const unmatched = present(entries.map(({ clusterSelector }) => clusterSelector))
    .filter((selector) => !clusters.some((cluster) => selects(selector, labelsOf?.(cluster)[0])))
    .map((selector) => `The clusterSelector ${selectorText(selector)} matches none of the workspace's clusters now.`);
  const idle = (field: "clusters" | "releases", names: string[], fits: typeof fitsCluster) =>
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
    observeOnly && freezes.length + waves.length > 0 && "Freezes and waves hold nothing while the gate only observes.",
    ...unique(unmatched),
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
export function gateCaveats(terms: PolicySettings, cluster: LabelledCluster): string[] {
  const { problem, observeOnly } = terms;
  if (problem) return [problem];
  if (observeOnly) return ["Its policy only observes, so nothing new is held."];
  const lists = listsThatMayApply(terms, (rule) => {
    const match = matchesCluster(rule, cluster);
    return match === "yes" && rule.releases ? "maybe" : match;
  });
  const waived = HARMFUL.filter((risk) => lists.some((risks) => !risks.includes(risk)));
  return waived.length ? [`Its policy can let ${risksText(waived)} pass with no approval.`] : [];
}

export function effectOf(terms: PolicySettings, workspace: Workspace, records: Records): Omit<PolicyEffect, "exposed"> {
  const waiting = workspace.holds.filter((hold) => waitsForPerson(hold, records));
  const released = waiting.filter((hold) => mayBeReleased(hold, workspace.terms, terms, records));
  const timingOf = ({ observeOnly, freezes, waves }: PolicySettings) => [observeOnly, freezes, waves];
  const isRetimed = !isDeepStrictEqual(timingOf(workspace.terms), timingOf(terms));
  const deferred = workspace.holds.filter(({ status }) => isRetimed && deferralOf(status) && !status.halt);
  return {
    meaning: [
      ...meaningOf(terms),
      ...terms.freezes.map((freeze) => freezeText(freeze, Date.now())),
      ...waveTexts(terms, workspace),
    ],
    warnings: warningsOf(terms, workspace),
    released: [...released, ...deferred].map(titleOf).sort(),
    stillWaiting: waiting.length - released.length,
  };
}
