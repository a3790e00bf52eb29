import { createServer } from "node:https";
import { isIPv6 } from "node:net";
import { unique } from "@/lib/collections";
import { listen } from "@/lib/listen";
import { type LiveChoice, openLive } from "@/lib/store/open";
import { Readings } from "@/lib/store/readings";
import { UpgradePlanner } from "@/lib/upgrade/planner";
import { Admission } from "./admission";
import { loadCertificate } from "./certificate";
import { HoldStore } from "./hold-store";
import { Reconciler } from "./reconciler";
import { admissionHandler } from "./server";
import { UpgradeAdmission } from "./upgrades/admission";
import { GATE_WATCHES } from "./watched";

/** The gate never reuses a reading, so this is only how long one stays in memory. */
const READING_LIFETIME_MS = 10_000;

export interface GateOptions extends LiveChoice {
  host: string;
  port: number;
  certDir: string;
  /** The names by which the API server will call the gate. */
  names?: string[];
  log?: (line: string) => void;
}

export async function startGate(options: GateOptions) {
  const { host, certDir, names = [], log = () => {} } = options;
  const address = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
  const { client, source } = await openLive(options, GATE_WATCHES);
  try {
    const tls = await loadCertificate(certDir, unique([...names, address, "127.0.0.1", "localhost"]), names);
    const handler = admissionHandler(new Admission(client, source), new UpgradeAdmission(client, source, log), log);
    const server = createServer(tls, handler);
    // Longer than the API server keeps an idle connection, or a request could meet one that is just closing.
    server.keepAliveTimeout = 120_000;
    const port = await listen(server, host, options.port);
    const readings = new Readings(source, READING_LIFETIME_MS);
    const planner = new UpgradePlanner(source);
    const reconciler = new Reconciler({ client, source, readings, planner, holds: new HoldStore(client), log });
    const name = names[0] ?? address;
    return {
      url: `https://${isIPv6(name) ? `[${name}]` : name}:${port}`,
      caPem: tls.cert,
      async stop() {
        server.close();
        server.closeAllConnections();
        await reconciler.stop();
        source.close();
      },
    };
  } catch (error) {
    source.close();
    throw error;
  }
}
