import { parseArgs } from "node:util";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { driftExitStatus, driftReportOf } from "@/lib/analysis/drift-scan/report";
import { InputError } from "@/lib/base/errors";
import { openSource } from "@/lib/cluster/open";
import { driftText } from "./drift-text";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { print } from "./run";

export async function drift(args: string[]) {
  const { values } = parseArgs({ args, options: REPORT_OPTIONS });
  const { source } = await openSource(choiceOf(values), []);
  try {
    await source.connected();
    const driftScan = new DriftScan(source);
    await driftScan.settled();
    const { state, message } = source.sync();
    if (state !== "live") throw new InputError(message);
    const report = driftReportOf(driftScan, source.fleet());
    if (values.json) console.log(JSON.stringify(report, null, 2));
    else print(driftText(report));
    return driftExitStatus(report, values["allow-unread"] ?? false);
  } finally {
    source.close();
  }
}
