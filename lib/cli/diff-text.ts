import { counted, groupBy, present } from "@/lib/base/collections";
import { type Sides, shown, tellingFirst } from "@/lib/drift/comparison";
import { TELLING_VERDICTS } from "@/lib/drift/constants";
import type { DifferenceVerdict, Located, RuleProblem } from "@/lib/drift/types";
import { placeOf } from "@/lib/drift/wording";
import type { KubeObject } from "@/lib/kube/object";
import { valueAt } from "@/lib/kube/pointer";
import { describe } from "./diff-pairs";

/** One object, or a whole file of values. The sides are masked. */
export interface Compared extends Sides {
  object?: KubeObject;
  differences: Located[];
}

export interface DiffResult {
  compared: Compared[];
  ruleProblems: RuleProblem[];
}

const TITLES: Record<DifferenceVerdict, string> = {
  drift: "Drift",
  unknown: "Unknown",
  added: "Added to the live side",
  controller: "Set by a controller",
  ignored: "Ignored by a rule",
  injected: "Injected by Rancher",
  equivalent: "Equivalent",
};
const LONGEST_SHOWN_WHOLE = 120;
const LEAD_IN = 40;

export const placeIn = ({ left, right, areValues }: Compared, difference: Located) =>
  placeOf(difference, { desired: left, live: right, areValues });

/** A preview is cut, so two long texts are shown from just before the place where they part. */
function excerpts(desired: unknown, live: unknown) {
  if (typeof desired !== "string" || typeof live !== "string") return undefined;
  if (Math.max(desired.length, live.length) <= LONGEST_SHOWN_WHOLE) return undefined;
  let same = 0;
  while (same < desired.length && desired[same] === live[same]) same++;
  const from = Math.max(0, same - LEAD_IN);
  const to = from + LONGEST_SHOWN_WHOLE;
  return [desired, live].map(
    (text) => `${from ? "…" : ""}${JSON.stringify(text.slice(from, to))}${to < text.length ? "…" : ""}`,
  );
}

function tellingLines(result: Compared, difference: Located) {
  if (!result.left && !result.right) return [`  ${difference.reason}`];
  const { place, change, reason, by, ...previews } = shown(result, difference);
  const { desiredPath, livePath } = difference;
  const [desired = previews.desired, live = previews.live] =
    excerpts(valueAt(result.left, desiredPath), livePath && valueAt(result.right, livePath)) ?? [];
  return present([
    `  ${place}: ${change}`,
    `    desired  ${desired ?? "(absent)"}`,
    `    live     ${live ?? "(absent)"}`,
    `    ${reason}`,
    by && `    By ${by.manager}${by.at ? `, at or before ${by.at}` : ""}.`,
  ]);
}

/** Noise comes in crowds, so each reason is given once. */
const noiseLines = (result: Compared, differences: Located[]) =>
  [...groupBy(differences, ({ reason }) => reason)].flatMap(([reason, group]) => [
    `  ${reason}`,
    ...group.map((one) => `    ${placeIn(result, one)}`),
  ]);

const problemLines = ({ index, target, problem, fix }: RuleProblem) => [
  `  Entry ${index + 1} (${target}): ${problem}`,
  ...(fix
    ? [
        "    This would work:",
        ...fix
          .trimEnd()
          .split("\n")
          .map((line) => `      ${line}`),
      ]
    : []),
];

function verdictLine(differences: Located[]) {
  const count = (wanted: DifferenceVerdict) => differences.filter(({ verdict }) => verdict === wanted).length;
  if (count("drift")) return `Drift in ${counted(count("drift"), "place")}.`;
  if (count("unknown")) return `Could not tell: ${counted(count("unknown"), "difference")} of unknown effect.`;
  return count("added") ? `No drift, and ${counted(count("added"), "addition")}.` : "No drift.";
}

const sectionsOf = (result: Compared) =>
  [...groupBy(tellingFirst(result.differences), ({ verdict }) => verdict)].map(([verdict, group]) => [
    `${TITLES[verdict]}:`,
    ...(TELLING_VERDICTS.includes(verdict)
      ? group.flatMap((one) => tellingLines(result, one))
      : noiseLines(result, group)),
  ]);

export function diffText({ compared, ruleProblems }: DiffResult): string {
  const differences = compared.flatMap((one) => one.differences);
  const sections = compared.flatMap((one) =>
    compared.length > 1 && one.object && one.differences.length
      ? [[`== ${describe(one.object)}`], ...sectionsOf(one)]
      : sectionsOf(one),
  );
  if (ruleProblems.length) sections.push(["Rules that do not work:", ...ruleProblems.flatMap(problemLines)]);
  return [...sections.map((lines) => lines.join("\n")), verdictLine(differences)].join("\n\n");
}
