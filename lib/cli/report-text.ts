import type { Report, ReportedPlan } from "@/lib/analysis/pending/report";
import { groupBy, present } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";
import { isSetOff } from "@/lib/plan/causes/shipped";
import { headlineOf } from "@/lib/plan/headline";
import { worstRisk } from "@/lib/plan/impact";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Plan, PlannedObject } from "@/lib/plan/types";
import { changeLines, reasonLines } from "./upgrade-text";

const HELD = "Held by the gate, which pauses a held deployment, so its drift is not corrected";
const BACKUP_WORDS = { snapshot: "A snapshot can be taken first", velero: "Velero can back it up first" };
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function sizeText(bytes: number) {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}

function objectLine(object: PlannedObject) {
  const { outcome, kind, storage, reason, undo } = object;
  const backup =
    storage?.lastBackupAt === "" ? "no backup" : storage?.lastBackupAt && `backed up ${storage.lastBackupAt}`;
  const facts = present([storage?.bytes !== undefined && sizeText(storage.bytes), backup]).join(", ");
  return `    ${outcome.padEnd(10)}${kind} ${addressText(object)}${facts && ` (${facts})`}: ${reason}${present([
    undo?.text,
    undo?.backup && BACKUP_WORDS[undo.backup.by],
  ])
    .map((text) => `. ${text}`)
    .join("")}`;
}

function stateText(plan: Plan & Partial<ReportedPlan>) {
  const { held, guarded, waiting, risk } = plan;
  if (isSetOff(plan)) return held === false && "If the gate is installed, it holds this when Fleet comes to it";
  if (held) return !guarded && HELD;
  if (waiting) return waiting.replace(/\.$/, "");
  return held === false && risk !== "routine" && "Not held: the agent can uninstall at any moment";
}

function linesOf(plan: Plan & Partial<ReportedPlan>, reasons: string[]) {
  return [
    "",
    `  ${plan.release ? `${plan.release} on ${plan.cluster}` : `On ${plan.cluster === MANAGEMENT ? "the management cluster" : plan.cluster}`} [${plan.risk}]`,
    `  ${present([plan.cause.text, stateText(plan)]).join(". ")}.`,
    ...plan.objects.map(objectLine),
    ...changeLines(plan),
    ...reasons,
    ...plan.hooks.map(
      ({ kind, name, command, effect }) => `    hook      ${kind} ${name}${command ? ` (${command})` : ""}: ${effect}`,
    ),
    ...plan.unknowns.map((text) => `    unknown   ${text}`),
    ...plan.notes.map((text) => `    note      ${text}`),
  ];
}

const placeOf = ({ cluster, bundle }: Plan) => `${cluster} ${bundle}`;

export function planLines(plans: (Plan & Partial<ReportedPlan>)[]) {
  // The new half of a renamed release is routine, and its warning is about the uninstall of the old one.
  const harmed = new Set(plans.filter(({ risk }) => risk !== "routine").map(placeOf));
  const said = new Map<string, string>();
  return plans.flatMap((plan) => linesOf(plan, reasonLines(plan, harmed.has(placeOf(plan)), said)));
}

export function reportText({ plans, unread }: Report): string {
  const groups = [...groupBy(plans, ({ cause }) => cause.key).values()];
  const sections = groups.map((group) => [
    headlineOf(group),
    ...planLines(group),
    ...(group.every(({ action, risk }) => action === "upgrade" && risk === "routine")
      ? []
      : ["", `  To end it: ${group[0]?.cause.remedy}`]),
  ]);
  if (!plans.length)
    sections.push([unread.length ? "Nothing is pending in what could be read." : "Nothing is pending."]);
  // The plans can fill many screens, and a terminal shows their end.
  if (groups.length > 1)
    sections.push(["In short:", ...groups.map((group) => `  ${headlineOf(group)} [${worstRisk(group)}]`)]);
  if (unread.length) sections.push(["Not read:", ...unread.map(({ cluster, reason }) => `  ${cluster}: ${reason}`)]);
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}
