import { type VersionTarget, versionReport } from "@/lib/analysis/forecast/version-report";
import { exitStatusOf } from "@/lib/analysis/pending/report";
import type { Source } from "@/lib/cluster/source";
import { distinctPlans } from "@/lib/plan/hazards/predicted-uninstalls";
import { versionMarkdown } from "@/lib/server/dashboard/versions-markdown";
import { print } from "./run";
import { versionText } from "./version-text";

interface Output {
  json?: boolean;
  markdown?: boolean;
  allowUnread?: boolean;
}

/** Prints what that version of Fleet or Rancher would delete, and returns the exit status. */
export async function checkVersion(source: Source, target: VersionTarget, output: Output): Promise<number> {
  const report = await versionReport(source, target);
  // Nothing is held yet: a finding's `gate` says whether it would be.
  const plans = distinctPlans(report.findings.flatMap((finding) => finding.plans)).map((plan) => ({
    ...plan,
    held: false,
  }));
  if (output.json) console.log(JSON.stringify({ plans, ...report }, null, 2));
  else print(output.markdown ? versionMarkdown(report).trimEnd() : versionText(report));
  return exitStatusOf({ plans, unread: report.unread }, output.allowUnread ?? false);
}
