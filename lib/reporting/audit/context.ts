import type { Registry } from "prom-client";
import type { Log } from "@/lib/base/log";
import type { Guards } from "@/lib/cluster/guards";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { RecoveryPoints } from "@/lib/cluster/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import type { HeldPlans } from "./plans";

/** What the audit log, the notifications and the metrics work with. */
export interface ReportingContext {
  client: KubeClient;
  source: LiveSource;
  guards: Guards;
  points: RecoveryPoints;
  plans: HeldPlans;
  log: Log;
  /** For metrics that end when the reporting does. */
  registers: Registry[];
  /** Once aborted, no further step begins. */
  signal: AbortSignal;
}
