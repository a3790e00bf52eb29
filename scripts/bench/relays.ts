import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo, Server } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { KubeConfig } from "@kubernetes/client-node";
import { KubeError } from "@/lib/kube/errors";
import { Transport } from "@/lib/kube/transport";

async function portOf(server: Server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

/** `times` gives how long each of the webhook's answers took, since it was last called. */
export async function timingRelay(to: number) {
  const relay = fork(join(import.meta.dirname, "timing-relay.js"), [String(to)]);
  const [port] = await once(relay, "message");
  async function times(): Promise<number[]> {
    relay.send("times");
    return (await once(relay, "message"))[0];
  }
  return { pid: relay.pid as number, port: port as number, times, stop: () => relay.disconnect() };
}

/** Stands between a program and the API server, and notes each request that is not a watch. */
export async function countingRelay(kubeconfig: string) {
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  const transport = new Transport(config);
  const requests: string[] = [];
  const server = createHttpServer(async (request, response) => {
    const { method = "", url: path = "" } = request;
    if (!path.includes("watch=true")) requests.push(`${method} ${path.split("?")[0]}`);
    try {
      const body = await text(request);
      const call = { method, path, action: "relay", body: body ? JSON.parse(body) : undefined, idleLimitMs: 300_000 };
      const answer = await transport.open(call);
      response.flushHeaders();
      await pipeline(answer, response);
    } catch (error) {
      if (error instanceof KubeError && !response.headersSent) response.statusCode = error.status || 502;
      response.end(JSON.stringify({ message: String(error) }));
    }
  });
  const cluster = { server: `http://127.0.0.1:${await portOf(server)}`, "insecure-skip-tls-verify": true };
  const relayed = {
    "current-context": "relay",
    clusters: [{ name: "relay", cluster }],
    users: [{ name: "relay", user: {} }],
    contexts: [{ name: "relay", context: { cluster: "relay", user: "relay" } }],
  };
  return { kubeconfig: JSON.stringify(relayed), requests, close: () => transport.close() };
}
