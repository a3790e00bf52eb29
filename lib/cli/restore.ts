import { present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { LONGEST_RECOVERY_DAYS } from "@/lib/policy/terms";
import { SERVER_OPTIONS, serverIn } from "./api-client";
import { defineCommand, type Flags, switchFlag, valueFlag } from "./command";
import { printReport, workspacesSeenBy } from "./limited-view";
import { choiceOf, LIVE_OPTIONS } from "./options";
import { pointsByKubeconfig, type ReachedPoint } from "./restore-points";
import { pointsByServer } from "./restore-server";
import { pointsText, restorePlanText } from "./restore-text";
import { confirmed, parseReason, parseWhole, print } from "./run";
import { CONFIRM_OPTIONS } from "./webhook-install";

const OPTIONS = {
  ...LIVE_OPTIONS,
  ...SERVER_OPTIONS,
  ...CONFIRM_OPTIONS,
  json: switchFlag("Print JSON"),
  reason: { ...valueFlag("Why, for the audit log"), default: "Done at the command line" },
  swap: switchFlag("Also replace a claim or a Secret that has been made anew. What it replaces gets a recovery point"),
  extend: valueFlag("Do not restore the point, but keep it for this many days more"),
  end: switchFlag("Do not restore the point, but end it now, which deletes the volumes that it keeps"),
};

type Values = Flags<typeof OPTIONS>;

async function demandConsent({ yes }: Values, action: string) {
  if (!yes && !(await confirmed(`Type "yes" to ${action}: `)))
    throw new InputError("Nothing was changed. To go on without being asked, pass --yes.");
}

async function restorePoint(values: Values, { row, afterwards, planned }: ReachedPoint, reason: string) {
  const { plan, restore } = await planned();
  if (!values.json) print(restorePlanText(row, plan));
  if (values["dry-run"]) {
    printReport({ ...row, plan, afterwards }, `\n${plan.obstacle ?? afterwards}`, values);
    return 0;
  }
  if (plan.obstacle) throw new InputError(plan.obstacle);
  await demandConsent(values, `restore ${row.title}`);
  const { row: after, message } = await restore({ reason, swap: values.swap });
  const isRestored = after.phase === "Restored";
  const advice = isRestored ? afterwards : plan.counts.swap && !values.swap && "To swap, run this again with --swap.";
  printReport({ ...after, plan, message, afterwards }, present(["", `${message}.`, advice || ""]).join("\n"), values);
  return isRestored ? 0 : 1;
}

async function extendOrEnd(values: Values, point: ReachedPoint, reason: string) {
  const days = values.extend === undefined ? 0 : parseWhole("--extend", values.extend, 1, LONGEST_RECOVERY_DAYS);
  if (values["dry-run"]) {
    printReport(point.row, pointsText([point.row], []), values);
    return 0;
  }
  if (!days) await demandConsent(values, `end the recovery point of ${point.row.title}, and delete its data for good`);
  const row = await (days ? point.extend(days, reason) : point.end(reason));
  printReport(row, days ? `It now ends at ${row.expires}.` : `It is ${row.phase.toLowerCase()}.`, values);
  return 0;
}

async function run({ id, ...values }: Values & { id?: string }) {
  const actions = [values.swap, values.extend !== undefined, values.end].filter(Boolean).length;
  if (actions > 1) throw new InputError("Give only one of --swap, --extend and --end.");
  if (actions && id === undefined) throw new InputError("Name a recovery point. To list them, run: holdfast restore");
  const reason = parseReason(values.reason);
  const server = serverIn(values);
  const points = server ? pointsByServer(server) : await pointsByKubeconfig(choiceOf(values));
  try {
    if (id === undefined) {
      const report = await points.list();
      const workspaces = await workspacesSeenBy(server);
      printReport(report, pointsText(report.points, report.unread), { json: values.json, workspaces });
      return 0;
    }
    const act = values.end || values.extend !== undefined ? extendOrEnd : restorePoint;
    return await act(values, await points.find(id), reason);
  } finally {
    points.close();
  }
}

export const restore = defineCommand({
  name: "restore",
  summary: "List the recovery points, or undo a deletion from one",
  optional: { id: "The recovery point to restore. Without it, they are listed" },
  flags: OPTIONS,
  details: "Exit status: 0 done, 1 not all could be restored, 2 nothing was done.",
  run,
});
