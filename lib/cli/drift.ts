import { acceptancesIn } from "@/lib/analysis/drift-scan/accepted";
import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { type DriftReport, driftExitStatus, driftReportOf } from "@/lib/analysis/drift-scan/report";
import { InputError } from "@/lib/base/errors";
import { DRIFT_WATCHES } from "@/lib/cluster/gate-records";
import { openSource } from "@/lib/cluster/open";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import type { DriftProgress } from "@/lib/server/views/reports";
import { acceptedText } from "./accepted-drift-text";
import { type ApiClient, SERVER_OPTIONS, serverIn } from "./api-client";
import { defineCommand, type Flags } from "./command";
import { driftText } from "./drift-text";
import { printReport, workspacesSeenBy } from "./limited-view";
import { choiceOf, REPORT_OPTIONS } from "./options";
import { printAside } from "./run";

const OPTIONS = { ...REPORT_OPTIONS, ...SERVER_OPTIONS };

/** The server waits 20 seconds for each, so this is half an hour. */
const MOST_REQUESTS = 90;

async function scanned(values: Flags<typeof OPTIONS>) {
  const { source } = await openSource(choiceOf(values), DRIFT_WATCHES);
  try {
    await source.connected();
    const driftScan = new DriftScan(source);
    await driftScan.settled();
    const { state, message } = source.sync();
    if (state !== "live") throw new InputError(message);
    const problem = source.problemWith(DRIFT_ACTIONS);
    if (problem) printAside(`holdfast: Acceptances cannot be read, so accepted drift counts as drift. ${problem}`);
    return driftReportOf(driftScan, source.fleet(), acceptancesIn(source));
  } finally {
    source.close();
  }
}

async function scannedBy(server: ApiClient): Promise<DriftReport> {
  let progress: DriftProgress | undefined;
  for (let asked = 0; asked < MOST_REQUESTS; asked++) {
    progress = await server.post<DriftProgress>("/reports/drift", { since: progress?.since });
    // An older server knows of no acceptances.
    if (progress.report) return { ...progress.report, accepted: progress.report.accepted ?? [] };
  }
  throw new InputError(`${server.url} has not finished checking the clusters after half an hour.`);
}

async function run(values: Flags<typeof OPTIONS>) {
  const server = serverIn(values);
  const report = await (server ? scannedBy(server) : scanned(values));
  const text = [driftText(report), ...acceptedText(report.accepted)].join("\n\n");
  printReport(report, text, { json: values.json, workspaces: await workspacesSeenBy(server) });
  return driftExitStatus(report, values["allow-unread"] ?? false);
}

export const drift = defineCommand({
  name: "drift",
  summary: "Print what has drifted across the fleet, Fleet's false alarms, and ignore rules that cannot work",
  flags: OPTIONS,
  details: "Exit status: 0 no drift, or only accepted drift, 1 drift, 2 could not tell.",
  run,
});
