import type { ReportedPlan } from "@/lib/analysis/pending/report";
import type { PartDiff, ReviewApproval } from "@/lib/analysis/review/types";
import { counted, type Group, groupBy, present, unique, worstOf } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";
import { OUTCOMES } from "@/lib/plan/constants";
import { clustersIn, impactOf, worstRisk } from "@/lib/plan/impact";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import {
  type ChangedPart,
  type ObjectRef,
  type Plan,
  type PlannedObject,
  RISKS,
  type Risk,
  type Unread,
} from "@/lib/plan/types";
import { approvalText } from "./approval-text";
import { type Block, code, fencedDiff, fitted, link, prose } from "./comment-markdown";
import { sizeText } from "./report-text";

/** Plans as one comment for a pull request. */

/** Ends every comment, so that a workflow can find its own and update it. */
export const COMMENT_MARKER = "<!-- holdfast-comment -->";
/** GitHub's. GitLab allows more. */
export const COMMENT_LIMIT = 65_536;
/** For the sentence that says what was cut, the marker, and a line that a workflow adds. */
const RESERVED = 1000;

type ShownPlan = Plan & Partial<ReportedPlan>;

export interface CommentInput {
  headline: string;
  plans: ShownPlan[];
  /** Needed only where it can be worse than the plans, `unknowns` and `unread` show. */
  risk?: Risk;
  installs?: { cluster: string; bundle: string }[];
  /** What is unknown apart from any release. */
  unknowns?: string[];
  notes?: string[];
  unread?: Unread[];
  diffs?: PartDiff[];
  /** The address of the page that has all of it. */
  link?: string;
  approval?: ReviewApproval;
}

const RISK_WORDS: Record<Risk, string> = {
  "data-loss": "🔴 Data loss",
  outage: "🟠 Outage",
  unknown: "🟡 Unknown",
  routine: "🟢 Routine",
};

/** The lowest is cut last. */
const HARMFUL = { release: 0, reason: 1, object: 2, diff: 4 };
const ROUTINE = { release: 3, reason: 5, object: 5, diff: 6 };

const paragraph = (text: string) => `${text}\n\n`;
const named = (ref: ObjectRef) => `${prose(ref.kind)} ${code(addressText(ref))}`;
const sentence = (text: string) => prose(text.replace(/(?<![.!?])$/, "."));

function listed(names: string[], most: number) {
  const sorted = unique(names).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return sorted.slice(0, most).map(code).join(", ") + (sorted.length > most ? ` and ${sorted.length - most} more` : "");
}

const list = (heading: string, lines: string[], rank: number): Block => ({
  text: heading && paragraph(heading),
  children: lines.map((line) => ({ text: `- ${line}\n`, rank, noun: "line" })),
  end: "\n",
});

/** `summary` is HTML, so it takes only our own words. */
const folded = (summary: string, children: Block[]): Block => ({
  text: paragraph(`<details><summary>${summary}</summary>`),
  children,
  end: paragraph("</details>"),
});

/** Gives the words for some of these plans' clusters, which are none for all of them. */
function whereAmong(all: Plan[]) {
  const { length } = clustersIn(all);
  return (own: Plan[]) => (clustersIn(own).length < length ? ` (on ${listed(clustersIn(own), 3)})` : "");
}

/** Each line once. One that is not true of every cluster says of which it is. */
function merged(plans: ShownPlan[], linesOf: (plan: ShownPlan) => string[]) {
  const said = plans.flatMap((plan) => unique(linesOf(plan)).map((line) => ({ line, plan })));
  const where = whereAmong(plans);
  return [...groupBy(said, ({ line }) => line)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([line, own]) => line + where(own.map(({ plan }) => plan)));
}

function objectLine(object: PlannedObject) {
  const { outcome, storage, reason, undo } = object;
  const size = storage?.bytes === undefined ? "" : ` (${sizeText(storage.bytes)})`;
  return `**${prose(outcome)}** ${named(object)}${size}: ${present([reason, undo?.text]).map(sentence).join(" ")}`;
}

const partName = (part: ChangedPart) =>
  part.group === "values" ? "the Helm values" : `${part.group === "hook" ? "the hook " : ""}${named(part)}`;

/** What is deleted or kept has its line among the outcomes. */
const changeLines = ({ upgrade }: Plan) =>
  (upgrade?.parts ?? [])
    .filter(({ group, change }) => group !== "object" || !["deleted", "kept"].includes(change))
    .map((part) => `**${part.change === "unknown" ? "may vary" : prose(part.change)}** ${partName(part)}`);

function reasonLines({ upgrade, hooks, unknowns, notes, risk, held, waiting }: ShownPlan) {
  const { fromChart, toChart, warnings = [] } = upgrade ?? {};
  return present([
    held && "**Held** until someone decides.",
    !held && waiting && sentence(waiting),
    held === false && !waiting && risk !== "routine" && "**Not held.**",
    fromChart && toChart && fromChart !== toChart && `The chart goes from ${code(fromChart)} to ${code(toChart)}.`,
    ...warnings.map(({ text, fix, link: guide }) =>
      present([
        `**${risk === "routine" ? "Note" : "Warning"}:** ${sentence(text)}`,
        fix && `**Fix:** ${sentence(fix)}`,
        guide && `See ${code(guide)}.`,
      ]).join(" "),
    ),
    ...unknowns.map((text) => `**Unknown:** ${sentence(text)}`),
    ...hooks.map((hook) => `**Hook:** ${named(hook)}: ${sentence(hook.effect)}`),
    ...notes.map(sentence),
  ]);
}

function diffBlocks(plans: Plan[], diffs: PartDiff[], rank: number): Block[] {
  const byKey = groupBy(plans, ({ upgrade }) => upgrade?.key);
  const where = whereAmong(plans);
  return diffs.flatMap(({ keys, part: id, diff }) => {
    const own = keys.flatMap((key) => byKey.get(key) ?? []);
    const part = own[0]?.upgrade?.parts.find((candidate) => candidate.id === id);
    if (!part) return [];
    const text = paragraph(`In ${partName(part)}${where(own)}:`) + paragraph(fencedDiff(diff));
    return [{ text, rank, noun: "diff" }];
  });
}

function titleOf(plans: Group<Plan>) {
  const [{ action, cause, release, bundle, cluster, risk }] = plans;
  const verb = action === "uninstall" ? "uninstall" : cause.isInstall ? "install" : "upgrade";
  const clusters = clustersIn(plans).length;
  const place =
    clusters > 1 ? `${clusters} clusters` : cluster === MANAGEMENT ? "the management cluster" : code(cluster);
  return `### ${RISK_WORDS[risk]}${release || bundle ? `: ${verb} of ${code(release || bundle)}` : ""} on ${place}`;
}

/** One release, on all the clusters where the same happens to it for the same reason. */
function releaseBlock(plans: Group<ShownPlan>, diffs: PartDiff[]): Block {
  const [{ cause, risk, action }] = plans;
  const ranks = risk === "routine" ? ROUTINE : HARMFUL;
  const why = plans.every((plan) => plan.cause.text === cause.text) ? cause.text : cause.summary;
  const needsRemedy = cause.remedy && (risk !== "routine" || action === "uninstall");
  const objects = OUTCOMES.flatMap((outcome) =>
    merged(plans, (plan) => plan.objects.filter((object) => object.outcome === outcome).map(objectLine)),
  );
  const outcomes = [...objects, ...merged(plans, changeLines)];
  const ownDiffs = diffBlocks(plans, diffs, ranks.diff);
  const head = present([
    titleOf(plans),
    clustersIn(plans).length > 1 && `On ${listed(clustersIn(plans), 20)}.`,
    why && sentence(why),
    needsRemedy && `**Remedy:** ${sentence(cause.remedy)}`,
  ]);
  return {
    text: head.map(paragraph).join(""),
    rank: ranks.release,
    noun: risk === "routine" ? "routine release" : "endangered release",
    children: [
      list("", merged(plans, reasonLines), ranks.reason),
      folded("What happens to each object", [list("", outcomes, ranks.object)]),
      folded(counted(ownDiffs.length, "diff"), ownDiffs),
    ],
  };
}

function impactText(plans: Plan[]) {
  const { volumes, bytes, outcomes } = impactOf(plans);
  const gone = outcomes.deleted + outcomes.destroyed;
  const figures = present([
    volumes > 0 && `${counted(volumes, "volume")} destroyed${bytes ? ` (${sizeText(bytes)})` : ""}`,
    gone > 0 && `${counted(gone, "object")} deleted`,
    outcomes.broken > 0 && `${counted(outcomes.broken, "object")} broken`,
  ]);
  return figures.length ? `: ${figures.join(", ")}` : "";
}

function cutText(cut: Block[], hasPage: boolean) {
  const counts = [...groupBy(cut, ({ noun = "line" }) => noun)].map(([noun, { length }]) => counted(length, noun));
  const whole = hasPage ? "The page in Holdfast has" : "The command prints, with `--json`,";
  return cut.length ? paragraph(`**Left out to fit in one comment:** ${counts.join(", ")}. ${whole} all of it.`) : "";
}

export function commentText(input: CommentInput): string {
  const { headline, plans, installs = [], unknowns = [], notes = [], unread = [], diffs = [] } = input;
  const isWhole = !unknowns.length && !unread.length;
  const risk = worstOf<Risk>(RISKS, [worstRisk(plans), input.risk ?? "routine", isWhole ? "routine" : "unknown"]);
  const page = link("Open in Holdfast", input.link);
  const verdict =
    paragraph(`## ${prose(headline)}`) +
    paragraph(present([`**${RISK_WORDS[risk]}**${impactText(plans)}.`, page]).join(" ")) +
    (input.approval ? paragraph(`**Approved ahead** ${approvalText(input.approval, plans, code)}`) : "");

  const releases = groupBy(
    plans.toSorted((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk)),
    ({ risk, action, bundle, release, cause }) =>
      JSON.stringify([risk, action, bundle, release, cause.isInstall, cause.summary, cause.remedy]),
  );
  const clustersOf = (entries: { cluster: string }[]) => {
    const names = entries.map(({ cluster }) => cluster);
    return listed(names, 5);
  };
  const unreadLines = [...groupBy(unread, ({ reason }) => reason)].map(
    ([reason, own]) => `Could not read ${clustersOf(own)}: ${sentence(reason)}`,
  );
  const installLines = [...groupBy(installs, ({ bundle }) => bundle)].map(
    ([bundle, own]) => `Bundle ${code(bundle)} on ${clustersOf(own)}`,
  );
  const blocks = [
    ...[...releases.values()].map((own) => releaseBlock(own, diffs)),
    list("### Not known", [...unknowns.map(sentence), ...unreadLines], HARMFUL.release),
    list("### New installs", installLines, ROUTINE.release),
    list("### Notes", notes.map(sentence), HARMFUL.reason),
  ];
  const { text, cut } = fitted(blocks, COMMENT_LIMIT - RESERVED - verdict.length, ({ noun }) => noun === "diff");
  return verdict + text + cutText(cut, Boolean(page)) + COMMENT_MARKER;
}
