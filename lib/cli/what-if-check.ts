import { type Forecast, forecast } from "@/lib/analysis/forecast/what-if";
import { objectsToApply, referenceIn } from "@/lib/analysis/forecast/what-if/input";
import { exitStatusOf } from "@/lib/analysis/pending/report";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { InputError } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { cause } from "@/lib/plan/causes/cause";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Plan } from "@/lib/plan/types";
import { isStandardInput, read } from "./files";
import { planLines } from "./report-text";
import { print } from "./run";

/** A script looks only at the plans, so what is unknown apart from any release is a plan too. */
const unknownPlan = (unknowns: string[]): Plan => ({
  cluster: MANAGEMENT,
  bundle: "",
  release: "",
  action: "upgrade",
  cause: cause("what-if", [], {
    text: "The change brings bundles that were not given",
    remedy: "Also apply what fleet apply -o - prints.",
  }),
  risk: "unknown",
  objects: [],
  hooks: [],
  unknowns,
  notes: [],
  basis: "cluster",
});

function forecastText({ headline, plans, installs, notes, unread }: Forecast) {
  const section = (title: string, lines: string[]) =>
    lines.length ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    headline,
    ...planLines(plans),
    ...section(
      "New installs:",
      installs.map(({ bundle, cluster }) => `${bundle} on ${cluster}`),
    ),
    ...section("Notes:", notes),
    ...section(
      "Not read:",
      unread.map(({ cluster, reason }) => `${cluster}: ${reason}`),
    ),
  ].join("\n");
}

/** `holdfast check --apply FILE --delete KIND/NAMESPACE/NAME`. Returns the exit status. */
export async function checkWhatIf(
  source: Source,
  change: { apply: string[]; delete: string[] },
  { json, allowUnread = false }: { json?: boolean; allowUnread?: boolean },
): Promise<number> {
  if (change.apply.filter(isStandardInput).length > 1) throw new InputError("Standard input can be applied only once.");
  const references = change.delete.map(referenceIn);
  const files = await Promise.all(change.apply.map((file) => read(file, objectsToApply)));
  const found = await forecast(source, new UpgradePlanner(source), { apply: files.flat(), delete: references });
  const report = { ...found, plans: [...found.plans, ...(found.unknowns.length ? [unknownPlan(found.unknowns)] : [])] };
  if (json) console.log(JSON.stringify(report, null, 2));
  else print(forecastText(report));
  return exitStatusOf({ ...report, plans: report.plans.map((plan) => ({ ...plan, held: false })) }, allowUnread);
}
