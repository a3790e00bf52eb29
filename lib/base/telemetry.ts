import { collectDefaultMetrics, Registry } from "prom-client";
import { type Health, serveHealth } from "./health";
import type { Log } from "./log";

/** How a process tells of itself: its log, its metrics, and whether it is well. */
export interface Telemetry {
  /** `line` says it all in words. `fields` repeat its parts for a log in JSON. */
  log: Log;
  registry: Registry;
  /** Serves /healthz, /readyz and /metrics, if a port was chosen for them. */
  serve(host: string, health: Health): Promise<{ url?: string; close(): void }>;
}

export function createTelemetry(log: Log, healthPort?: number): Telemetry {
  const registry = new Registry();
  if (healthPort !== undefined) collectDefaultMetrics({ register: registry });
  return {
    log,
    registry,
    serve: async (host, health) =>
      healthPort === undefined ? { close() {} } : serveHealth({ host, port: healthPort }, registry, health),
  };
}

export const silentTelemetry = () => createTelemetry(() => {});
