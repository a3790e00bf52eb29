import type { DriftReport, ReportedObject } from "@/lib/analysis/drift-scan/report";
import { counted, groupBy, present, someOf } from "@/lib/base/collections";
import type { ShownDifference } from "@/lib/drift/types";
import { isTelling } from "@/lib/drift/without-noise";
import { addressText } from "@/lib/kube/object";

type Shown = ReportedObject["differences"][number] & Partial<Pick<ShownDifference, "place" | "change">>;

const indented = (text: string, by: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => by + line);

/** An older server sends no words. */
function differenceLine({ path, desired, live, by, ...words }: Shown, liveKnown: boolean) {
  const { place = path, change = `${desired ?? "absent"} → ${liveKnown ? (live ?? "absent") : "unknown"}` } = words;
  return `    ${place}: ${change}${by ? ` (by ${by.manager})` : ""}`;
}

const bodyOf = ({ reason, differences, liveKnown, remarks, snippet, state }: ReportedObject) => [
  `    ${reason}`,
  ...differences
    .filter((one) => state !== "false-alarm" && isTelling(one))
    .map((one) => differenceLine(one, liveKnown)),
  ...remarks.map(({ text }) => `    ${text}`),
  ...(snippet ? ["    To quiet it:", ...indented(snippet, "      ")] : []),
];

/** The same drift on many clusters is one entry. */
function section(title: string, objects: ReportedObject[]) {
  const heading = (one: ReportedObject) =>
    `  ${one.owner ? "not owned" : one.state} ${one.kind} ${addressText(one)}, of ${one.bundle}`;
  const same = groupBy(objects, (one) => [heading(one), ...bodyOf(one)].join("\n"));
  const entries = [...same.values()].map((group) => [
    `${heading(group[0])}, on ${someOf(group.map(({ cluster }) => cluster))}`,
    ...bodyOf(group[0]),
  ]);
  return objects.length > 0 && [title, ...entries.flat()];
}

export function driftText({ resources, additions, falseAlarms, ruleProblems, checked, unread }: DriftReport): string {
  const verdict = resources.length
    ? `${resources.length} drifted or unknown`
    : unread.length
      ? "no drift in what could be read"
      : "no drift";
  return present([
    section("Drift (desired → live):", resources),
    section("Added, which is not drift:", additions),
    section("Fleet's false alarms:", falseAlarms),
    ruleProblems.length > 0 && [
      "Ignore rules that do not work:",
      ...ruleProblems.map(
        ({ bundle, index, target, problem }) => `  ${bundle}, rule ${index + 1} (${target}): ${problem}`,
      ),
    ],
    unread.length > 0 && ["Not read:", ...unread.map(({ cluster, reason }) => `  ${cluster}: ${reason}`)],
    [`Checked ${counted(checked, "object")}: ${verdict}.`],
  ])
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
