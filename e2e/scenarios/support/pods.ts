import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { listen } from "@/lib/base/listen";
import { ignoring } from "@/lib/kube/errors";
import { resource } from "@/lib/kube/object";
import { PODS, SECRETS } from "@/lib/kube/resources";
import { ControlLoop } from "@/sandbox/kubernetes/control-loop";
import { fromBase64, objectOf, patchStatus, remove } from "@/sandbox/kubernetes/objects";
import { until } from "@/sandbox/system/wait";

const SERVICES = resource("v1", "Service", "services");
const SLICES = resource("discovery.k8s.io/v1", "EndpointSlice", "endpointslices");
const HOLDFAST = join(import.meta.dirname, "../../../bin/holdfast.js");

async function freePort() {
  const server = createServer();
  const port = await listen(server, "127.0.0.1", 0);
  await once(server.close(), "close");
  return port;
}

async function kubeconfigOf(client, { metadata: { namespace }, spec }) {
  const { status } = await client.call({
    method: "POST",
    path: `/api/v1/namespaces/${namespace}/serviceaccounts/${spec.serviceAccountName}/token`,
    action: "create a token",
    body: { spec: {} },
  });
  const config = JSON.parse(client.kubeconfig());
  config.users[0].user = { token: status.token };
  return JSON.stringify(config);
}

async function environmentOf(client, namespace, { env = [] }) {
  const entries = env.map(async ({ name, value, valueFrom }) => {
    if (!valueFrom) return [name, value];
    const { name: secret, key, optional } = valueFrom.secretKeyRef;
    const data = (await client.find(SECRETS, { namespace, name: secret }))?.data?.[key];
    if (!data && !optional) throw new Error(`The Secret ${secret} has no ${key}`);
    return [name, data && fromBase64(data)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/**
 * Runs the pods of these namespaces as processes, with the arguments, variables and account that each names. Only the
 * host and the ports differ, since all share loopback.
 */
export function runPods(sandbox, namespaces) {
  const { client } = sandbox.management;
  const runs = [];
  const log = [];
  const loop = new ControlLoop((line) => log.push(line));
  const report = ({ metadata }, status) => patchStatus(client, PODS, metadata, status).catch(ignoring(404));

  async function start(pod) {
    const [container] = pod.spec.containers;
    const ports = {};
    let { args } = container;
    for (const { name, containerPort } of container.ports ?? []) {
      ports[name] = await freePort();
      args = args.map((arg) =>
        arg.replace(`port=${containerPort}`, `port=${ports[name]}`).replace("0.0.0.0", "127.0.0.1"),
      );
    }
    const HOME = mkdtempSync(join(sandbox.dir, "pod-"));
    const KUBECONFIG = join(HOME, "account");
    writeFileSync(KUBECONFIG, await kubeconfigOf(client, pod));
    const env = await environmentOf(client, pod.metadata.namespace, container);
    const PATH = dirname(sandbox.programs.helm);
    const child = spawn(process.execPath, [HOLDFAST, ...args], { cwd: HOME, env: { ...env, HOME, KUBECONFIG, PATH } });
    const run = { pod, child, ports, output: "", exited: once(child, "close").then(([status]) => status) };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (run.output += chunk));
    runs.push(run);
    void (container.readinessProbe ? serve(run) : finish(run)).catch((error) => log.push(error.message));
  }

  const finish = async ({ pod, exited }) => report(pod, { phase: (await exited) === 0 ? "Succeeded" : "Failed" });

  async function serve(run) {
    const { metadata, spec } = run.pod;
    const { port, path } = spec.containers[0].readinessProbe.httpGet;
    await until(metadata.name, async () => (await fetch(`http://127.0.0.1:${run.ports[port]}${path}`)).ok, loop.signal);
    const service = (await client.list(SERVICES, { namespace: metadata.namespace })).find((one) =>
      Object.entries(one.spec.selector).every(([label, value]) => metadata.labels[label] === value),
    );
    const labels = { "kubernetes.io/service-name": service.metadata.name };
    const slice = {
      // Kubernetes takes no loopback address as an IP.
      addressType: "FQDN",
      endpoints: [{ addresses: ["127.0.0.1"], conditions: { ready: true } }],
      ports: service.spec.ports.map(({ name, targetPort }) => ({ name, port: run.ports[targetPort] })),
    };
    await client.create(
      SLICES,
      objectOf(SLICES, { namespace: metadata.namespace, name: metadata.name, labels }, slice),
    );
    run.isReady = true;
    await report(run.pod, { phase: "Running", conditions: [{ type: "Ready", status: "True" }] });
  }

  async function reconcile(address) {
    const pod = await client.find(PODS, address);
    const run = runs.find((one) => one.pod.metadata.name === address.name);
    if (pod) return run ?? start(pod);
    if (!run || run.child.killed) return;
    run.isReady = false;
    await remove(client, SLICES, address);
    run.child.kill("SIGTERM");
  }

  const queue = loop.queue(reconcile);
  for (const namespace of namespaces)
    loop.watch(client, PODS, ({ object }) => queue.add(object.metadata), { namespace });

  const of = (component) => runs.filter(({ pod }) => pod.metadata.labels["app.kubernetes.io/component"] === component);
  return {
    of,
    ready: (component) => of(component).filter(({ isReady }) => isReady),
    logs: () => [...log, ...runs.map(({ pod, output }) => `--- ${pod.metadata.name}\n${output}`)].join("\n"),
    async stop() {
      await loop.stop();
      for (const { child } of runs) child.kill("SIGKILL");
      await Promise.all(runs.map(({ exited }) => exited));
    },
  };
}
