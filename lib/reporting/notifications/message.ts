import { counted, groupBy, present, someOf, unique, worstOf } from "@/lib/base/collections";
import { httpsLink } from "@/lib/base/https-link";
import { maskedShapesIn } from "@/lib/masking/text";
import { headlineOf } from "@/lib/plan/headline";
import { type Commit, type Plan, RISKS, type Risk, type UpgradeWarning } from "@/lib/plan/types";
import type { OpenHold } from "../audit/open-holds";
import { causeTextOf, commitOf, type Waiting } from "./causes";
import { type DriftedObject, type DriftMessage, placeText, titleOf } from "./drift-message";
import type { EndingMessage } from "./ending-points";
import type { OutcomeMessage } from "./records";

/** What a message says. All pure. */

const MOST_NAMES = 100;
const MOST_WARNINGS = 3;
const MOST_DRIFTED = 5;
const MOST_PLANS_READ = 200;
/** Slack refuses a block of more than 3,000 characters, and escaping can make five of one. */
const LONGEST_IN_SLACK = 500;

/** The body that the generic webhook gets. docs/reference/notifications.md describes it. */
export interface Message {
  event: "waiting";
  id: string;
  about: OpenHold["about"];
  headline: string;
  risk: Risk;
  cause: string;
  commit?: Commit;
  since: string;
  url: string;
  workspaces: string[];
  releases: string[];
  clusters: string[];
  counts: { holds: number; releases: number; clusters: number };
  /** Why an upgrade is held: its first few warnings, each once. */
  warnings: UpgradeWarning[];
}

export type AnyMessage = Message | EndingMessage | OutcomeMessage | DriftMessage;

/** The holds whose plans decide the headline: the worst first, and of each release some. */
export function headlineHolds({ holds }: Waiting): OpenHold[] {
  // Only its plan tells the risk of what a guard refused.
  if (holds[0].about === "guard") return holds;
  return [...groupBy(holds, ({ risk, releases }) => `${risk} ${releases}`).values()]
    .flatMap((alike) => alike.map((hold, turn) => ({ hold, turn, rank: RISKS.indexOf(hold.risk ?? "unknown") })))
    .sort((a, b) => a.rank - b.rank || a.turn - b.turn)
    .slice(0, MOST_PLANS_READ)
    .map(({ hold }) => hold);
}

function warningsIn(plans: Plan[]): UpgradeWarning[] {
  const all = plans.filter(({ risk }) => risk !== "routine").flatMap(({ upgrade }) => upgrade?.warnings ?? []);
  return [...groupBy(all, ({ text }) => text).values()]
    .slice(0, MOST_WARNINGS)
    .map(([first]) => ({ ...first, hurts: first.hurts?.slice(0, MOST_NAMES), link: httpsLink(first.link) }));
}

export function messageOf(waiting: Waiting, plans: Plan[], id: string, dashboardUrl: string): Message {
  const { path, holds } = waiting;
  const { about, since } = holds[0];
  const all = (names: (hold: OpenHold) => string[]) => unique(holds.flatMap(names)).sort();
  const [releases, clusters] = [all((hold) => hold.releases), all((hold) => hold.clusters)];
  const risks = present([...holds, ...plans].map(({ risk }) => risk));
  return maskedShapesIn({
    event: "waiting",
    id,
    about,
    headline: plans.length ? headlineOf(plans) : `A change to ${someOf(releases)} is held`,
    risk: risks.length ? worstOf(RISKS, risks) : "unknown",
    cause: causeTextOf(waiting),
    commit: commitOf(waiting),
    since,
    url: dashboardUrl + path,
    workspaces: present(all((hold) => hold.workspaces)),
    releases: releases.slice(0, MOST_NAMES),
    clusters: clusters.slice(0, MOST_NAMES),
    counts: { holds: holds.length, releases: releases.length, clusters: clusters.length },
    warnings: warningsIn(plans),
  });
}

const RISK_WORDS = { "data-loss": "Data loss", outage: "Outage", unknown: "Unknown risk", routine: "Routine" };
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Slack makes every mention and every link with a label of its own from these three characters. */
const escaped = (text: string) => text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? "");
const short = (text: string) => escaped([...text].slice(0, LONGEST_IN_SLACK).join(""));
const plain = (text: string) => ({ type: "plain_text", text: short(text), emoji: false });

/** Chats that take Slack's format and ignore its blocks show `text`, where some look for a bare @name or address. */
const inert = (text: string) => short(text).replace(/@|:(?=\/\/)|\](?=\()|(?<=www)\./gi, "$&\u200B");

function warningBlocks({ text, fix, link }: UpgradeWarning) {
  const guide = link && { type: "mrkdwn", text: `<${short(link)}|The makers' guide>`, verbatim: true };
  return present([plain(text), fix && plain(`Fix: ${fix}`), guide]).map((part) => ({ type: "section", text: part }));
}

function slackEndingMessage({ headline, url }: EndingMessage) {
  const link = `<${escaped(url)}|Restore or extend it in Holdfast>`;
  return {
    text: `${inert(headline)}. ${link}`,
    unfurl_links: false,
    blocks: [
      { type: "section", text: plain(headline) },
      { type: "section", text: { type: "mrkdwn", text: `Its data is then deleted for good. ${link}`, verbatim: true } },
    ],
  };
}

/** Its label is fixed, and names the host, since whoever can write a GitRepo chooses that. */
function commitBlocks(commit: Commit | undefined) {
  const link = httpsLink(commit?.url);
  if (!commit || !link) return [];
  const text = `<${escaped(link)}|Commit ${short(commit.id.slice(0, 7))} on ${short(new URL(link).hostname)}>`;
  return [{ type: "section", text: { type: "mrkdwn", text, verbatim: true } }];
}

function namesBlock({ releases, clusters, counts }: Message | OutcomeMessage) {
  const some = (names: string[], count: number, noun: string) =>
    plain(`${counted(count, noun)}: ${names.slice(0, 3).join(", ")}${count > 3 ? ` and ${count - 3} more` : ""}`);
  return {
    type: "context",
    elements: [some(releases, counts.releases, "release"), some(clusters, counts.clusters, "cluster")],
  };
}

function slackOutcomeMessage(message: OutcomeMessage) {
  const { headline, reasons, cause, commit, url } = message;
  const link = `<${escaped(url)}|Open it in Holdfast>`;
  return {
    text: `${inert(headline)}. ${link}`,
    unfurl_links: false,
    blocks: [
      ...present([headline, ...reasons, cause]).map((text) => ({ type: "section", text: plain(text) })),
      ...commitBlocks(commit),
      namesBlock(message),
      { type: "section", text: { type: "mrkdwn", text: link, verbatim: true } },
    ],
  };
}

function driftedText(drifted: DriftedObject) {
  const { bundle, clusters, clusterCount, managers, changes, varies } = drifted;
  const author = managers.length ? `, by ${someOf(managers)}` : "";
  const heading = `${titleOf(drifted)} of ${bundle}, on ${placeText(clusters, clusterCount)}${author}`;
  return present([heading, varies && "It differs between the clusters. On one of them:", ...changes]).join("\n");
}

function slackDriftMessage({ headline, objects, counts, url }: DriftMessage) {
  const link = `<${escaped(url)}|Open it in Holdfast>`;
  const more = counts.objects - MOST_DRIFTED;
  const texts = [headline, ...objects.slice(0, MOST_DRIFTED).map(driftedText), more > 0 && `and ${more} more`];
  return {
    text: `${inert(headline)}. ${link}`,
    unfurl_links: false,
    blocks: [
      ...present(texts).map((text) => ({ type: "section", text: plain(text) })),
      { type: "section", text: { type: "mrkdwn", text: link, verbatim: true } },
    ],
  };
}

export function slackMessage(message: AnyMessage) {
  if (message.event === "drift") return slackDriftMessage(message);
  if (message.event === "recovery-points-ending") return slackEndingMessage(message);
  if (message.event !== "waiting") return slackOutcomeMessage(message);
  const { headline, risk, cause, commit, url, warnings } = message;
  const title = `${RISK_WORDS[risk]}: ${headline}`;
  const link = `<${escaped(url)}|Review it in Holdfast>`;
  return {
    text: `${inert(title)}. ${link}`,
    unfurl_links: false,
    blocks: [
      { type: "section", text: plain(title) },
      { type: "section", text: plain(cause) },
      ...commitBlocks(commit),
      ...warnings.slice(0, 1).flatMap(warningBlocks),
      namesBlock(message),
      { type: "section", text: { type: "mrkdwn", text: `It waits for a decision. ${link}`, verbatim: true } },
    ],
  };
}
