import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { certificateFile, fillFolder } from "@/lib/admission/webhook/certificate";
import { listen } from "@/lib/base/listen";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { CRDS, LEASES, SECRETS } from "@/lib/kube/resources";
import { startSandbox } from "@/sandbox";
import { run } from "@/sandbox/system/child";
import { BIN } from "../../../browser/support/holdfast";
import { grantAsChart, kubeconfigAs } from "../holdfast-chart";
import { setPolicy } from "../policy";
import { bindingOf } from "../team";
import { WORKSPACE } from "../world";
import { patiently } from "./patience";
import { startPod } from "./pod";
import { startRelay } from "./relay";
import { startService } from "./service";

export const CLUSTERS = ["prod-1", "prod-2"];
/** The one that has a guard. */
export const GUARDED = "prod-1";
const namespace = "holdfast";
const accountOf = (role) => ({ namespace, name: `holdfast-${role}` });

async function freePorts(count) {
  const probes = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(probes.map((probe) => listen(probe, "127.0.0.1", 0)));
  for (const probe of probes) probe.close();
  return ports;
}

/** Puts a relay into the route that Holdfast takes to a cluster. */
async function relayTo(sandbox, name, tls, onRequest) {
  const { server } = sandbox.cluster(name).client;
  const { client } = sandbox.management;
  const relay = await startRelay(server, tls, onRequest);
  const address = { namespace: WORKSPACE, name: `${name}-kubeconfig` };
  const stored = Buffer.from((await client.get(SECRETS, address)).data.value, "base64").toString();
  await client.patch(SECRETS, address, { stringData: { value: stored.replace(server, relay.url) } });
  return relay;
}

/**
 * A sandbox with two gates behind one address, two guards behind another, and two dashboards. Each is a process under the
 * chart's account for it, with a relay of its own to its cluster. Gates and dashboards share one to each downstream cluster.
 */
export async function startRig(record, bin = BIN) {
  const sandbox = await startSandbox({ clusters: CLUSTERS.map((name) => ({ name, labels: {}, route: "secret" })) });
  const { client } = sandbox.management;
  const guarded = sandbox.cluster(GUARDED);
  const read = (name) => readFileSync(join(sandbox.dir, name), "utf8");
  const tls = { cert: read("tls.crt"), key: read("tls.key") };
  const certDir = join(sandbox.dir, "webhooks");
  const traps = new Set();

  async function spring(request) {
    for (const trap of [...traps]) if ((await trap(request)) === "lost") return "lost";
  }

  async function startReplica(role, number, args) {
    const name = `${role}-${number}`;
    const [context, source] = role === "guard" ? [GUARDED, guarded.client] : ["management", client];
    const relay = await startRelay(source.server, tls, (request) => spring({ ...request, source, role, pods: [pod] }));
    const config = read("kubeconfig").replace(source.server, relay.url);
    const file = kubeconfigAs(config, context, accountOf(role), join(sandbox.dir, name));
    const pod = startPod(name, [...args, "--kubeconfig", file], {
      bin,
      note: record.note,
      onCrash: (text) => record.violation("crash", text),
    });
    return Object.assign(pod, { relay });
  }

  function startWebhook(role, ports) {
    const serve = [role, "serve", `--cert-dir=${certDir}`, `--lease-namespace=${namespace}`];
    return Promise.all(ports.map((port, at) => startReplica(role, at + 1, [...serve, `--port=${port}`])));
  }

  /** A shared route cannot tell who sent a request. Those about a guard's attempt or a rescue are a dashboard's. */
  async function startRoute(name) {
    const source = sandbox.cluster(name).client;
    const onRequest = (request) => spring({ ...request, source, role: "dashboard", pods: dashboards });
    return [name, await relayTo(sandbox, name, tls, onRequest)];
  }

  const dashboards = [];
  const [routes, ports, chart] = await Promise.all([
    Promise.all(CLUSTERS.map(startRoute)).then(Object.fromEntries),
    freePorts(4),
    grantAsChart(sandbox.management, namespace),
    grantAsChart(guarded, namespace, { mode: "guard" }),
    fillFolder(certDir, ["127.0.0.1"]),
  ]);
  const [gatePorts, guardPorts] = [ports.slice(0, 2), ports.slice(2)];
  const gates = await startWebhook("gate", gatePorts);
  const guards = await startWebhook("guard", guardPorts);
  for (const number of [1, 2]) dashboards.push(await startReplica("dashboard", number, ["--port=0"]));
  const pods = [...gates, ...guards, ...dashboards];
  const services = await Promise.all([gatePorts, guardPorts].map(startService));
  const lease = { namespace, name: GATE_NAME };

  return {
    sandbox,
    client,
    gates,
    guards,
    dashboards,
    pods,
    routes,
    /** Each is shown every request of Holdfast's but its watches, and can delay it or have it `lost`. */
    traps,
    /** Registers the webhooks, with the program that the pods run. */
    async install(policy = {}) {
      await Promise.all(pods.map((pod) => pod.ready()));
      const common = [`--ca-file=${certificateFile(certDir)}`, `--kubeconfig=${sandbox.kubeconfig}`, "--wait=60"];
      const install = (role, { url }, ...more) =>
        run({ program: process.execPath, args: [pods[0].bin, role, "install", `--url=${url}`, ...common, ...more] });
      await Promise.all([
        install("gate", services[0], ...["gate", "dashboard"].map((role) => `--trust=${namespace}/holdfast-${role}`)),
        install("guard", services[1], `--context=${GUARDED}`, `--own-namespace=${namespace}`),
      ]);
      await setPolicy(client, policy);
    },
    leader: () =>
      patiently("a gate to hold the Lease", async () => {
        const { spec } = await client.get(LEASES, lease);
        return gates[gatePorts.findIndex((port) => spec.holderIdentity.endsWith(`:${port}`))];
      }),
    async letGateDeleteCrd(name) {
      const binding = bindingOf(name, name, { kind: "ServiceAccount", ...accountOf("gate") });
      const rules = [{ verbs: ["delete"], apiGroups: ["*"], resources: [CRDS.plural], resourceNames: [name] }];
      await chart.apply({ apiVersion: binding.apiVersion, kind: "ClusterRole", metadata: { name }, rules });
      await chart.apply(binding);
    },
    /** Saves the 15 seconds in which it would run out. */
    freeLease: () => client.patch(LEASES, lease, { spec: { holderIdentity: null } }),
    async stop() {
      await Promise.all(pods.map((pod) => pod.stop()));
      for (const server of [...services, ...Object.values(routes), ...pods.map(({ relay }) => relay)]) server.stop();
      await sandbox.stop();
    },
  };
}
