import { exitStatusOf, reportOf } from "@/lib/analysis/pending/report";
import { PendingTracker } from "@/lib/analysis/pending/tracker";
import { UpgradeTracker } from "@/lib/analysis/pending/upgrade-tracker";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { InputError } from "@/lib/base/errors";
import { GATE_WATCHES, recordsProblem } from "@/lib/cluster/gate-records";
import { Guards } from "@/lib/cluster/guards";
import type { LiveSource } from "@/lib/cluster/live-source";
import { openSource } from "@/lib/cluster/open";
import type { Source } from "@/lib/cluster/source";
import { PRODUCTS } from "@/lib/server/views/constants";
import { defineCommand, type Flags, repeatedFlag, switchFlag } from "./command";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { reportText } from "./report-text";
import { print } from "./run";
import { checkVersion } from "./version-check";
import { checkWhatIf } from "./what-if-check";

const OPTIONS = {
  ...REPORT_OPTIONS,
  "to-rancher": { ...repeatedFlag(""), describe: "Print what an upgrade to this version of Rancher would delete" },
  "to-fleet": { ...repeatedFlag(""), describe: "Print what an upgrade to this version of Fleet would delete" },
  markdown: switchFlag("Print the report on such an upgrade as Markdown, for a change ticket"),
  apply: repeatedFlag("Print what applying the objects in this file would delete. - is standard input"),
  delete: repeatedFlag("Print what deleting the object KIND/NAMESPACE/NAME would delete"),
};

function requireLive(source: Source) {
  const { state, message } = source.sync();
  if (state !== "live") throw new InputError(message);
}

async function checkPending(
  source: Source,
  live: LiveSource | undefined,
  output: { json: boolean; allowUnread: boolean },
) {
  const client = live?.client;
  const guards = live && new Guards(live);
  await guards?.settled();
  const deletions = new PendingTracker(source, client, undefined, guards);
  const upgrades = new UpgradeTracker(source, { planner: new UpgradePlanner(source), client, guards });
  const items = await Promise.all([deletions.settledItems(), upgrades.settledItems()]).finally(() => guards?.close());
  requireLive(source);
  const problem = recordsProblem(source);
  const report = reportOf(items.flat(), [
    ...deletions.unread(),
    ...(problem ? [{ cluster: "management", reason: problem }] : []),
  ]);
  if (output.json) console.log(JSON.stringify(report, null, 2));
  else print(reportText(report));
  return exitStatusOf(report, output.allowUnread);
}

async function run(values: Flags<typeof OPTIONS>) {
  const { apply = [], delete: deletions = [], markdown = false } = values;
  const targets = PRODUCTS.flatMap((product) =>
    (values[`to-${product}`] ?? []).map((version) => ({ product, version })),
  );
  const [target] = targets;
  const isWhatIf = apply.length + deletions.length > 0;
  if (targets.length > 1) throw new InputError("Name one version, with either --to-fleet or --to-rancher");
  if (target && isWhatIf)
    throw new InputError("Check an upgrade and a change one at a time: --apply and --delete do not go with a version");
  if (markdown && (!target || values.json))
    throw new InputError("--markdown needs --to-fleet or --to-rancher, and does not go with --json");
  const output = { json: values.json ?? false, allowUnread: values["allow-unread"] ?? false };
  const { source, live } = await openSource(choiceOf(values), GATE_WATCHES);
  try {
    await source.connected();
    requireLive(source);
    if (target) return await checkVersion(source, target, { ...output, markdown });
    if (isWhatIf) return await checkWhatIf(source, { apply, delete: deletions }, output);
    return await checkPending(source, live?.source, output);
  } finally {
    source.close();
  }
}

export const check = defineCommand({
  name: "check",
  summary: "Print what is about to be deleted, or what an upgrade or an edit would delete",
  flags: OPTIONS,
  details: "It changes nothing. Exit status: 0 no harm, 1 harm or an unknown outcome, 2 could not tell.",
  run,
});
