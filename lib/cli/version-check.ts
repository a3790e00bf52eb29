import { exitStatusOf } from "@/lib/analysis/pending/report";
import { distinctPlans } from "@/lib/plan/hazards/predicted-uninstalls";
import { versionMarkdown } from "@/lib/server/dashboard/versions-markdown";
import type { VersionReport } from "@/lib/server/views/upgrades";
import { print, printJson } from "./run";
import { versionText } from "./version-text";

interface Output {
  json?: boolean;
  markdown?: boolean;
  allowUnread?: boolean;
}

/** Prints what a version of Fleet or Rancher would delete, and returns the exit status. */
export function reportVersion(report: VersionReport, output: Output): number {
  // Nothing is held yet: a finding's `gate` says whether it would be.
  const plans = distinctPlans(report.findings.flatMap((finding) => finding.plans)).map((plan) => ({
    ...plan,
    held: false,
  }));
  if (output.json) printJson({ plans, ...report });
  else print(output.markdown ? versionMarkdown(report).trimEnd() : versionText(report));
  return exitStatusOf({ plans, unread: report.unread }, output.allowUnread ?? false);
}
