import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { installGate } from "@/lib/gate/install";
import { GATE_NAME } from "@/lib/gate/manifests";
import { LEASES, SECRETS } from "@/lib/kube/resources";
import { listen } from "@/lib/listen";
import { certificateFile, fillFolder } from "@/lib/webhook/certificate";
import { startSandbox } from "@/sandbox";
import { grantAsChart, kubeconfigAs } from "../holdfast-chart";
import { WORKSPACE } from "../world";
import { patiently } from "./patience";
import { startPod } from "./pod";
import { startRelay } from "./relay";
import { startService } from "./service";

export const CLUSTERS = ["prod-1", "prod-2"];
const namespace = "holdfast";
const accountOf = (role) => ({ namespace, name: `holdfast-${role}` });

async function freePorts(count) {
  const probes = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(probes.map((probe) => listen(probe, "127.0.0.1", 0)));
  for (const probe of probes) probe.close();
  return ports;
}

/** Puts a relay into the route that Holdfast takes to a cluster. */
async function relayTo(sandbox, name, tls) {
  const { server } = sandbox.cluster(name).client;
  const { client } = sandbox.management;
  const relay = await startRelay(server, tls);
  const address = { namespace: WORKSPACE, name: `${name}-kubeconfig` };
  const stored = Buffer.from((await client.get(SECRETS, address)).data.value, "base64").toString();
  await client.patch(SECRETS, address, { stringData: { value: stored.replace(server, relay.url) } });
  return relay;
}

/**
 * A sandbox with two gates behind one address and two dashboards, each a process under the chart's account for it.
 * Each has a relay of its own to the management cluster, and they share one to each downstream cluster.
 */
export async function startRig(record) {
  const sandbox = await startSandbox({ clusters: CLUSTERS.map((name) => ({ name, labels: {}, route: "secret" })) });
  const { client } = sandbox.management;
  const read = (name) => readFileSync(join(sandbox.dir, name), "utf8");
  const tls = { cert: read("tls.crt"), key: read("tls.key") };
  const certDir = join(sandbox.dir, "gate");
  const traps = new Set();

  async function startReplica(role, number, args) {
    const name = `${role}-${number}`;
    const relay = await startRelay(client.server, tls, async (write) => {
      for (const trap of [...traps]) if ((await trap({ ...write, role, pod })) === "lost") return "lost";
    });
    const config = read("kubeconfig").replace(client.server, relay.url);
    const file = kubeconfigAs(config, "management", accountOf(role), join(sandbox.dir, name));
    const pod = startPod(name, [...args, "--kubeconfig", file], {
      note: record.note,
      onCrash: (text) => record.violation("crash", text),
    });
    return Object.assign(pod, { relay });
  }

  const [routes, ports] = await Promise.all([
    Promise.all(CLUSTERS.map(async (name) => [name, await relayTo(sandbox, name, tls)])).then(Object.fromEntries),
    freePorts(2),
    grantAsChart(sandbox.management, namespace),
    fillFolder(certDir, ["127.0.0.1"]),
  ]);
  const serve = ["gate", "serve", `--cert-dir=${certDir}`, `--lease-namespace=${namespace}`];
  const gates = await Promise.all(ports.map((port, at) => startReplica("gate", at + 1, [...serve, `--port=${port}`])));
  const dashboards = await Promise.all([1, 2].map((number) => startReplica("dashboard", number, ["--port=0"])));
  const pods = [...gates, ...dashboards];
  const service = await startService(ports);

  return {
    sandbox,
    client,
    gates,
    dashboards,
    pods,
    routes,
    /** Each is shown every write of Holdfast's to the management cluster, and can delay it or have it `lost`. */
    traps,
    async install() {
      await Promise.all(pods.map((pod) => pod.ready()));
      const address = { url: service.url, caPem: readFileSync(certificateFile(certDir), "utf8") };
      await installGate(client, address, { trusted: ["gate", "dashboard"].map(accountOf), patienceMs: 60_000 });
    },
    leader: () =>
      patiently("a gate to hold the Lease", async () => {
        const { spec } = await client.get(LEASES, { namespace, name: GATE_NAME });
        return gates[ports.findIndex((port) => spec.holderIdentity.endsWith(`:${port}`))];
      }),
    async stop() {
      await Promise.all(pods.map((pod) => pod.stop()));
      for (const server of [service, ...Object.values(routes), ...pods.map(({ relay }) => relay)]) server.stop();
      await sandbox.stop();
    },
  };
}
