import type { KubeClient } from "@/lib/kube/client";
import type { LiveSource } from "@/lib/store/live-source";
import type { Telemetry } from "@/lib/telemetry";

export const DEFAULT_RETENTION_DAYS = 90;

export interface ReportingOptions {
  retentionDays?: number;
  /** With no slash at its end. */
  dashboardUrl?: string;
  webhookUrl?: string;
  slackUrl?: string;
}

/** What the gate that holds the Lease tells others: the audit log, notifications, and metrics of what is held. */
export function startReporting(
  _context: { client: KubeClient; source: LiveSource; telemetry: Telemetry },
  _options: ReportingOptions = {},
): { stop(): Promise<void> } {
  return { async stop() {} };
}
