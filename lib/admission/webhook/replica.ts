import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { hostname } from "node:os";
import { Gauge } from "prom-client";
import { unique } from "@/lib/base/collections";
import type { Log } from "@/lib/base/log";
import { repeat, type Stoppable } from "@/lib/base/repeat";
import { createTelemetry, type Telemetry } from "@/lib/base/telemetry";
import type { KubeClient } from "@/lib/kube/client";
import type { Address } from "@/lib/kube/object";
import { fillFolder, pairInFolder } from "./certificate";
import { Election } from "./lease";
import { WebhookMaintenance } from "./maintenance";
import { type Registered, Registrations } from "./registrations";
import { type AdmissionHandlers, serveWebhook } from "./server";
import { SharedCertificate } from "./shared-certificate";

/** The one namespace that every cluster has. */
export const DEFAULT_LEASE_NAMESPACE = "kube-system";

const PACE = {
  tickMs: 2_000,
  /** How long every API server is given to learn of a changed registration. */
  overlapMs: 60_000,
};

export interface ServingOptions {
  host: string;
  port: number;
  certDir: string;
  /** Takes the place of `certDir`. */
  certSecret?: Address;
  clientCaFile?: string;
  /** The names by which the API server will call it. */
  names?: string[];
  leaseNamespace?: string;
  pace?: typeof PACE;
  telemetry?: Telemetry;
  /** For a caller with no `telemetry`. */
  log?: Log;
}

export interface ReplicaJobs {
  client: KubeClient;
  telemetry: Telemetry;
  registered: Registered;
  answerers: AdmissionHandlers;
  /** Starts what only the holder of the Lease does. */
  lead(): Stoppable[];
  whyNotReady(): string | undefined;
}

export const telemetryIn = ({ telemetry, log = () => {} }: ServingOptions) => telemetry ?? createTelemetry(log);

const ownAddress = (host: string) => (["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host);

async function openTls(client: KubeClient, { host, names = [], certDir, certSecret, clientCaFile }: ServingOptions) {
  const hosts = unique([...names, ownAddress(host), "127.0.0.1", "localhost"]);
  const shared = certSecret && new SharedCertificate(client, certSecret, hosts);
  if (!shared) await fillFolder(certDir, hosts);
  const read = async () => ({
    ...(shared ? (await shared.read()).serving : pairInFolder(certDir, names)),
    ca: clientCaFile === undefined ? undefined : await readFile(clientCaFile, "utf8"),
  });
  return { shared, read };
}

/** Every replica of a gate or a guard answers the API server. The one that holds the Lease also acts. */
export async function startReplica(options: ServingOptions, jobs: ReplicaJobs) {
  const { host, names = [], leaseNamespace = DEFAULT_LEASE_NAMESPACE, pace = PACE } = options;
  const { client, telemetry, registered, answerers } = jobs;
  const { log, registry } = telemetry;
  const chore = (what: string, step: () => Promise<unknown>) =>
    repeat(pace.tickMs, step, (failure) => log(`Cannot ${what}: ${failure}`));
  const endings: (() => unknown)[] = [];
  async function stop() {
    for (const end of endings.splice(0).reverse()) await end();
  }

  try {
    const registrations = new Registrations(client, registered, pace.overlapMs);
    endings.push(() => registrations.stop());
    await registrations.opened();

    const { shared, read } = await openTls(client, options);
    const tls = await read();
    const isRegistered = (path: string) => registrations.has(path);
    const server = await serveWebhook(options, tls, { answerers, isRegistered, registry, log });
    endings.push(server.close);
    const reload = async () => server.use(await read()) && log("Serving with a new certificate");
    endings.push(chore("read the certificate", reload).stop);

    const leader = new Gauge({ name: "holdfast_leader", help: "1 on the replica that acts", registers: [registry] });
    const election = new Election(client, {
      lease: { namespace: leaseNamespace, name: registered.main },
      // Whoever listens here knows that an earlier process of this identity is dead, and need not wait for its Lease.
      identity: `${hostname()}_${host}:${server.port}`,
      log,
      isReady: () => !jobs.whyNotReady(),
      lead() {
        const maintenance = new WebhookMaintenance(client, registrations, log);
        const running = [
          ...jobs.lead(),
          chore("change the key in the webhook's path", () => maintenance.changeKeys()),
          ...(shared ? [chore("renew the certificate", () => maintenance.renew(shared, pace.overlapMs))] : []),
        ];
        leader.set(1);
        return {
          async stop() {
            leader.set(0);
            await Promise.allSettled(running.map((one) => one.stop()));
          },
        };
      },
    });
    endings.push(() => election.stop());
    await election.start();

    const health = await telemetry.serve(host, jobs);
    endings.push(health.close);
    const name = names[0] ?? ownAddress(host);
    return { url: `https://${isIPv6(name) ? `[${name}]` : name}:${server.port}`, caPem: tls.cert, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
