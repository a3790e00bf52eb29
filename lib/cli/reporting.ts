import { InputError } from "@/lib/base/errors";
import { DEFAULT_RETENTION_DAYS, type ReportingOptions } from "@/lib/reporting/audit/start";
import { valueFlag } from "./command";
import { wholeNumber } from "./telemetry";

export const REPORTING_OPTIONS = {
  "dashboard-url": valueFlag("The dashboard's address, which notifications link to"),
  "audit-retention-days": valueFlag(`How long the audit log keeps an entry. Default: ${DEFAULT_RETENTION_DAYS}`),
};

/** The message leaves the value out, since a receiver's URL is a secret. */
function webUrl(setting: string, given: string | undefined) {
  const text = given?.trim();
  if (!text) return undefined;
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new InputError(`${setting} must be a URL that begins with https:// or http://.`);
  return new URL(text);
}

export function reportingOf(
  values: { "dashboard-url"?: string; "audit-retention-days"?: string },
  env: Record<string, string | undefined>,
): ReportingOptions {
  const { "audit-retention-days": days = String(DEFAULT_RETENTION_DAYS) } = values;
  const dashboard = webUrl("--dashboard-url", values["dashboard-url"]);
  const webhookUrl = webUrl("HOLDFAST_WEBHOOK_URL", env.HOLDFAST_WEBHOOK_URL)?.href;
  const slackUrl = webUrl("HOLDFAST_SLACK_URL", env.HOLDFAST_SLACK_URL)?.href;
  if (dashboard && dashboard.href !== dashboard.origin + dashboard.pathname)
    throw new InputError("--dashboard-url must have no user, query or fragment.");
  if ((webhookUrl || slackUrl) && !dashboard)
    throw new InputError("A notification links to the dashboard. Say where that is with --dashboard-url.");
  return {
    retentionDays: wholeNumber("--audit-retention-days", days, 1, 3650),
    dashboardUrl: dashboard?.href.replace(/\/+$/, ""),
    webhookUrl,
    slackUrl,
  };
}
