import { setTimeout as sleep } from "node:timers/promises";
import { Counter, Registry } from "prom-client";
import { messageOf } from "@/lib/base/errors";
import type { Telemetry } from "@/lib/base/telemetry";
import { Guards } from "@/lib/cluster/guards";
import { type Notifying, notifiersOf } from "../notifications/notifier";
import type { ReportingContext } from "./context";
import { measureHolds } from "./hold-metrics";
import { openHolds } from "./open-holds";
import { HeldPlans } from "./plans";
import { Recorder } from "./recorder";

export const DEFAULT_RETENTION_DAYS = 90;

const TICK_MS = 1_000;
const AFTER_FAILURE_MS = 5_000;
const RETENTION_APART_MS = 3600_000;
/** A step that waits for a cluster must not keep the Lease from the next gate. */
const LAST_ENTRIES_WITHIN_MS = 3_000;

export interface ReportingOptions extends Notifying {
  retentionDays?: number;
}

/** What the gate that holds the Lease tells others: the audit log, notifications, and metrics of what is held. */
export function startReporting(
  {
    client,
    source,
    points,
    telemetry,
  }: Pick<ReportingContext, "client" | "source" | "points"> & { telemetry: Telemetry },
  options: ReportingOptions = {},
): { stop(): Promise<void> } {
  const { log } = telemetry;
  const own = new Registry();
  const registers = [own, telemetry.registry];
  const [stopping, abandoning] = [new AbortController(), new AbortController()];
  const guards = new Guards(source);
  const context = { client, source, guards, points, plans: new HeldPlans(client, source), log, registers };
  const failures = new Counter({
    name: "holdfast_reporting_failures_total",
    help: "Failed steps of the audit log, its retention and the notifications",
    labelNames: ["step"],
    registers,
  });

  /** A step may answer with how long to wait for the next. */
  async function repeat(step: string, run: () => Promise<unknown>) {
    let lastFailure: string | undefined;
    failures.inc({ step }, 0);
    for (let waitMs = 0; await sleep(waitMs, true, { signal: stopping.signal }).catch(() => false); ) {
      try {
        const answer = await run();
        waitMs = typeof answer === "number" ? answer : TICK_MS;
        lastFailure = undefined;
      } catch (error) {
        failures.inc({ step });
        if (messageOf(error) !== lastFailure) log(`Failed at the ${step}, and will try again: ${messageOf(error)}`);
        [waitMs, lastFailure] = [AFTER_FAILURE_MS, messageOf(error)];
      }
    }
  }

  const recorder = new Recorder(
    { ...context, signal: abandoning.signal },
    options.retentionDays ?? DEFAULT_RETENTION_DAYS,
  );
  // At once, since the gate is about to delete the holds of deployments that went while it was away.
  recorder.observe();
  const unsubscribe = source.subscribe(() => recorder.observe());
  measureHolds(registers, () => openHolds(source, guards.attempts()));
  const auditing = [
    repeat("audit", () => recorder.write()).then(() => recorder.writeRest()),
    repeat("retention", async () => ((await recorder.expire()) ? RETENTION_APART_MS : TICK_MS)),
  ].map((loop) =>
    loop.catch((error) =>
      log(`Cannot write the last audit entries, so the next leader will write them: ${messageOf(error)}`),
    ),
  );
  const notifiers = notifiersOf({ ...context, signal: stopping.signal }, options);
  const notifying = notifiers.map((notifier) => repeat("notifications", () => notifier.run()));

  return {
    async stop() {
      stopping.abort();
      unsubscribe();
      recorder.close();
      for (const { name } of own.getMetricsAsArray()) telemetry.registry.removeSingleMetric(name);
      own.clear();
      await Promise.race([Promise.all([...auditing, ...notifying]), sleep(LAST_ENTRIES_WITHIN_MS, 0, { ref: false })]);
      abandoning.abort();
      // A message that is on its way must be noted as sent, or the next gate would repeat it.
      await Promise.all(notifiers.map((notifier) => notifier.close()));
      guards.close();
    },
  };
}
