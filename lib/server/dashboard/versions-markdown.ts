import { counted, present } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";
import type { Plan } from "@/lib/plan/types";
import { hasGaps, PARTLY_UNKNOWN } from "../views/constants";
import type { HazardFinding, Move, VersionReport } from "../views/upgrades";

/** Nothing in it can become a link, an image, HTML, a table cell or a new block. */
const plain = (text: string) =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .replace(/[\\`*_[\]<>|~&#@$]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)]/gi, "\\$&");

const list = (items: string[]) => items.map((item) => `- ${item}`).join("\n");

const table = (headings: string[], rows: string[][]) =>
  rows.length
    ? [headings, headings.map(() => "---"), ...rows.map((row) => row.map(plain))]
        .map((cells) => `| ${cells.join(" | ")} |`)
        .join("\n")
    : "";

const section = (heading: string, body: string) => (body ? [`## ${heading}`, body] : []);

/** "Rancher v2.6.6 to v2.6.7, Fleet v0.3.9 to v0.3.10" */
export function movesText({ rancher, fleet }: VersionReport) {
  const move = (name: string, { from, to = "an unknown version" }: Move) =>
    from === to ? `${name} stays at ${to}` : `${name} ${from} to ${to}`;
  return present([rancher && move("Rancher", rancher), move("Fleet", fleet)]).join(", ");
}

const planBlocks = (plan: Plan) =>
  plan.release
    ? [
        `### Release ${plain(plan.release)} on ${plain(plan.cluster)}: ${plan.risk}`,
        `${plain(plan.cause.text)}.`,
        table(
          ["Outcome", "Kind", "Name", "Why"],
          [
            ...plan.objects.map((object) => [object.outcome, object.kind, addressText(object), object.reason]),
            ...plan.hooks.map(({ kind, name, effect }) => ["hook", kind, name, effect]),
          ],
        ),
        list([...plan.unknowns.map((text) => `Unknown: ${plain(text)}`), ...plan.notes.map(plain)]),
      ]
    : [];

const findingBlocks = ({ title, certainty, risk, text, versions, source, remedy, gate, plans }: HazardFinding) => [
  `## ${plain(title)}`,
  plain(text),
  list(
    present([
      `Risk: ${risk}, ${certainty === "will" ? "certain" : "not certain"}`,
      `Versions: ${plain(versions)} ([source](${source}))`,
      gate && plain(gate.text),
      `Remedy: ${plain(remedy)}`,
    ]),
  ),
  ...plans.flatMap(planBlocks),
];

/** For a change ticket. */
export function versionMarkdown(report: VersionReport): string {
  const { headline, risk, impact, findings, unknowns, notes = [], unprotected, unread, cleared } = report;
  const { destroyed, deleted, broken, unknown } = impact.outcomes;
  const blocks = [
    `# ${plain(headline)}`,
    list([
      movesText(report),
      `Risk: ${risk === "routine" && hasGaps(report) ? `${PARTLY_UNKNOWN}. No harm found in what could be checked` : risk}`,
      `Objects: ${destroyed} destroyed, ${deleted} deleted, ${broken} broken, ${unknown} unknown`,
      `Data lost: ${counted(impact.volumes, "volume")}`,
    ]),
    ...findings.flatMap(findingBlocks),
    ...section("Unknown", list(unknowns.map(plain))),
    ...section("Not read", list(unread.map(({ cluster, reason }) => plain(`${cluster}: ${reason}`)))),
    ...section("Notes", list(notes.map(plain))),
    ...section(
      "Unprotected releases",
      table(
        ["Cluster", "Bundle", "Release", "Why"],
        unprotected.map(({ cluster, bundle, release, reason }) => [cluster, bundle, release, reason]),
      ),
    ),
    ...section(
      "Hazards that touch nothing here",
      list(cleared.map(({ title, versions, source }) => `[${plain(title)}](${source}): ${plain(versions)}`)),
    ),
  ];
  return `${present(blocks).join("\n\n")}\n`;
}
