import { parseArgs } from "node:util";
import { GATE_WATCHES, recordsProblem } from "@/lib/gate/watched";
import type { KubeClient } from "@/lib/kube/client";
import { InputError } from "@/lib/kube/errors";
import { exitStatusOf, reportOf } from "@/lib/pending/report";
import { PendingTracker } from "@/lib/pending/tracker";
import { UpgradeTracker } from "@/lib/pending/upgrade-tracker";
import { openSource } from "@/lib/store/open";
import type { Source } from "@/lib/store/source";
import { UpgradePlanner } from "@/lib/upgrade/planner";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { reportText } from "./report-text";
import { print } from "./run";

function requireLive(source: Source) {
  const { state, message } = source.sync();
  if (state !== "live") throw new InputError(message);
}

async function checkPending(
  source: Source,
  client: KubeClient | undefined,
  output: { json: boolean; allowUnread: boolean },
) {
  const deletions = new PendingTracker(source, client);
  const upgrades = new UpgradeTracker(source, { planner: new UpgradePlanner(source), client });
  const items = await Promise.all([deletions.settledItems(), upgrades.settledItems()]);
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

export async function check(args: string[]) {
  const { values } = parseArgs({ args, options: REPORT_OPTIONS });
  const output = { json: values.json ?? false, allowUnread: values["allow-unread"] ?? false };
  const { source, live } = await openSource(choiceOf(values), GATE_WATCHES);
  try {
    await source.connected();
    requireLive(source);
    return await checkPending(source, live?.client, output);
  } finally {
    source.close();
  }
}
