import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { driftExitStatus, driftReportOf } from "@/lib/analysis/drift-scan/report";
import { InputError } from "@/lib/base/errors";
import { openSource } from "@/lib/cluster/open";
import { defineCommand, type Flags } from "./command";
import { driftText } from "./drift-text";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { print } from "./run";

async function run(values: Flags<typeof REPORT_OPTIONS>) {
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

export const drift = defineCommand({
  name: "drift",
  summary: "Print what has drifted across the fleet, Fleet's false alarms, and ignore rules that cannot work",
  flags: REPORT_OPTIONS,
  details: "Exit status: 0 no drift, 1 drift, 2 could not tell.",
  run,
});
