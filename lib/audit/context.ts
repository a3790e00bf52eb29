import type { Registry } from "prom-client";
import type { Guards } from "@/lib/guard/watch";
import type { KubeClient } from "@/lib/kube/client";
import type { LiveSource } from "@/lib/store/live-source";
import type { Log } from "@/lib/telemetry/log";
import type { HeldPlans } from "./plans";

/** What the audit log, the notifications and the metrics work with. */
export interface ReportingContext {
  client: KubeClient;
  source: LiveSource;
  guards: Guards;
  plans: HeldPlans;
  log: Log;
  /** For metrics that end when the reporting does. */
  registers: Registry[];
  /** Once aborted, no further step begins. */
  signal: AbortSignal;
}
