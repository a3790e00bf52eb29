import { parseArgs } from "node:util";
import { GATE_WATCHES, recordsProblem } from "@/lib/gate/watched";
import { InputError } from "@/lib/kube/errors";
import { exitStatusOf, reportOf } from "@/lib/pending/report";
import { PendingTracker } from "@/lib/pending/tracker";
import { openSource } from "@/lib/store/open";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { reportText } from "./report-text";
import { print } from "./run";

export async function check(args: string[]) {
  const { values } = parseArgs({ args, options: REPORT_OPTIONS });
  const { source, live } = await openSource(choiceOf(values), GATE_WATCHES);
  try {
    await source.connected();
    const tracker = new PendingTracker(source, live?.client);
    const items = await tracker.settledItems();
    const { state, message } = source.sync();
    if (state !== "live") throw new InputError(message);
    const problem = recordsProblem(source);
    const report = reportOf(items, [
      ...tracker.unread(),
      ...(problem ? [{ cluster: "management", reason: problem }] : []),
    ]);
    if (values.json) console.log(JSON.stringify(report, null, 2));
    else print(reportText(report));
    return exitStatusOf(report, values["allow-unread"] ?? false);
  } finally {
    source.close();
  }
}
