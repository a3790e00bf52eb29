import { groupBy, present } from "@/lib/base/collections";
import { movesText } from "@/lib/server/dashboard/versions-markdown";
import type { HazardFinding, VersionReport } from "@/lib/server/views/upgrades";
import { planLines } from "./report-text";

const findingLines = ({ title, certainty, risk, versions, source, remedy, gate, plans }: HazardFinding) => [
  `${title} [${risk}, ${certainty === "will" ? "certain" : "not certain"}]`,
  `  ${versions}: ${source}`,
  ...plans.flatMap((plan) => (plan.release ? planLines([plan]) : ["", `  ${plan.cause.text}.`])),
  "",
  ...present([gate && `  ${gate.text}`, `  To avoid it: ${remedy}`]),
];

const section = (heading: string, lines: string[]) =>
  lines.length ? [heading, ...lines.map((line) => `  ${line}`)] : [];

export function versionText(report: VersionReport): string {
  const { headline, findings, unknowns, notes = [], unprotected, unread, cleared } = report;
  return [
    [headline, movesText(report)],
    ...findings.map(findingLines),
    section("Unknown:", unknowns),
    section(
      "Not read:",
      unread.map(({ cluster, reason }) => `${cluster}: ${reason}`),
    ),
    section("Notes:", notes),
    section(
      "Unprotected releases:",
      [...groupBy(unprotected, ({ reason }) => reason)].flatMap(([reason, releases]) => [
        `${reason}:`,
        ...releases.map(({ cluster, release }) => `  ${release} on ${cluster}`),
      ]),
    ),
    section(
      "Hazards that touch nothing here:",
      cleared.map(({ title }) => title),
    ),
  ]
    .filter((lines) => lines.length)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
