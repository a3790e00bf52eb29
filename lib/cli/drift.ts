import { DriftScan } from "@/lib/analysis/drift-scan/drift-scan";
import { type DriftReport, driftExitStatus, driftReportOf } from "@/lib/analysis/drift-scan/report";
import { InputError } from "@/lib/base/errors";
import { openSource } from "@/lib/cluster/open";
import type { DriftProgress } from "@/lib/server/views/reports";
import { type ApiClient, SERVER_OPTIONS, serverIn } from "./api-client";
import { defineCommand, type Flags } from "./command";
import { driftText } from "./drift-text";
import { printReport, workspacesSeenBy } from "./limited-view";
import { choiceOf, REPORT_OPTIONS } from "./options";

const OPTIONS = { ...REPORT_OPTIONS, ...SERVER_OPTIONS };

/** The server waits 20 seconds for each, so this is half an hour. */
const MOST_REQUESTS = 90;

async function scanned(values: Flags<typeof OPTIONS>) {
  const { source } = await openSource(choiceOf(values), []);
  try {
    await source.connected();
    const driftScan = new DriftScan(source);
    await driftScan.settled();
    const { state, message } = source.sync();
    if (state !== "live") throw new InputError(message);
    return driftReportOf(driftScan, source.fleet());
  } finally {
    source.close();
  }
}

async function scannedBy(server: ApiClient): Promise<DriftReport> {
  let progress: DriftProgress | undefined;
  for (let asked = 0; asked < MOST_REQUESTS; asked++) {
    progress = await server.post<DriftProgress>("/reports/drift", { since: progress?.since });
    if (progress.report) return progress.report;
  }
  throw new InputError(`${server.url} has not finished checking the clusters after half an hour.`);
}

async function run(values: Flags<typeof OPTIONS>) {
  const server = serverIn(values);
  const report = await (server ? scannedBy(server) : scanned(values));
  printReport(report, driftText(report), { json: values.json, workspaces: await workspacesSeenBy(server) });
  return driftExitStatus(report, values["allow-unread"] ?? false);
}

export const drift = defineCommand({
  name: "drift",
  summary: "Print what has drifted across the fleet, Fleet's false alarms, and ignore rules that cannot work",
  flags: OPTIONS,
  details: "Exit status: 0 no drift, 1 drift, 2 could not tell.",
  run,
});
