import type { Forecast } from "@/lib/analysis/forecast/what-if";
import { exitStatusOf } from "@/lib/analysis/pending/report";
import type { PartDiff, ReviewApproval } from "@/lib/analysis/review/types";
import { present, unique } from "@/lib/base/collections";
import { cause } from "@/lib/plan/causes/cause";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Plan } from "@/lib/plan/types";
import { approvalText } from "./approval-text";
import { commentText } from "./comment";
import { planLines } from "./report-text";
import { oneLine, print, printJson } from "./run";

export interface ForecastOutput {
  json?: boolean;
  markdown?: boolean;
  /** The address of its page. */
  link?: string;
  approval?: ReviewApproval;
}

/** A script looks only at the plans, so what is unknown apart from any release is a plan too. */
const unknownPlan = (unknowns: string[]): Plan => ({
  cluster: MANAGEMENT,
  bundle: "",
  release: "",
  action: "upgrade",
  cause: cause("what-if", [], {
    text: "Part of this change could not be planned",
    remedy: "Settle what is unknown, or judge that part by hand.",
  }),
  risk: "unknown",
  objects: [],
  hooks: [],
  unknowns,
  notes: [],
  basis: "cluster",
});

function forecastText({ headline, plans, installs, notes, unread }: Forecast, { link, approval }: ForecastOutput) {
  const remedies = unique(plans.filter(({ risk }) => risk !== "routine").map((plan) => plan.cause.remedy));
  const section = (title: string, lines: string[]) =>
    lines.length ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    headline,
    ...(approval ? [`Approved ahead ${approvalText(approval, plans, oneLine)}`] : []),
    ...planLines(plans),
    ...section("To avoid it:", present(remedies)),
    ...section(
      "New installs:",
      installs.map(({ bundle, cluster }) => `${bundle} on ${cluster}`),
    ),
    ...section("Notes:", notes),
    ...section(
      "Not read:",
      unread.map(({ cluster, reason }) => `${cluster}: ${reason}`),
    ),
    ...(link ? ["", `Open in Holdfast: ${link}`] : []),
  ].join("\n");
}

/** Prints it, and returns all the plans that its JSON has. */
export function printForecast(found: Forecast & { diffs?: PartDiff[] }, output: ForecastOutput) {
  const { json, markdown, link, approval } = output;
  const plans = [...found.plans, ...(found.unknowns.length ? [unknownPlan(found.unknowns)] : [])];
  if (json) printJson({ ...found, plans });
  else if (markdown) console.log(commentText({ ...found, link, approval }));
  else print(forecastText({ ...found, plans }, output));
  return plans;
}

/** Prints the answer to a what-if, and returns the exit status. */
export function reportWhatIf(found: Forecast, output: ForecastOutput & { allowUnread?: boolean }) {
  const plans = printForecast(found, output).map((plan) => ({ ...plan, held: false }));
  return exitStatusOf({ plans, unread: found.unread }, output.allowUnread ?? false);
}
