import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { KubeConfig } from "@kubernetes/client-node";
import { KubeError } from "@/lib/kube/errors";
import { Transport } from "@/lib/kube/transport";

async function portOf(server: Server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

/** The first byte of a TLS record that is not part of a handshake's clear text. */
const APPLICATION_DATA = 23;

/**
 * Stands between the API server and a webhook, and times each request from its first byte to the answer's. The
 * webhook's own metric would leave out the time that a request waits for a busy process.
 */
export async function timingRelay(to: number) {
  const times: number[] = [];
  const server = createServer({ noDelay: true }, (caller) => {
    const webhook = connect({ port: to, host: "127.0.0.1", noDelay: true });
    let askedAt: number | undefined;
    caller.on("data", (chunk: Buffer) => {
      if (chunk[0] === APPLICATION_DATA) askedAt ??= performance.now();
    });
    webhook.on("data", () => {
      if (askedAt !== undefined) times.push(performance.now() - askedAt);
      askedAt = undefined;
    });
    pipeline(caller, webhook, caller).catch(() => {});
  });
  return { port: await portOf(server), times };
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
