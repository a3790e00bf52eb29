import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { isIPv6 } from "node:net";
import { unique } from "@/lib/collections";
import { messageOf } from "@/lib/kube/errors";
import { listen } from "@/lib/listen";
import { loadCertificate } from "./certificate";
import { type AdmissionRequest, type Answer, readRequest, reviewOf } from "./review";

export type Log = (line: string) => void;
/** By the path that each answers at. Whatever one throws is a refusal. */
export type Answerers = Record<string, (request: AdmissionRequest) => Promise<Answer>>;

export interface ServingOptions {
  host: string;
  port: number;
  certDir: string;
  /** The names by which the API server will call it. */
  names?: string[];
  log?: Log;
}

function send(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function handlerOf(answerers: Answerers, log: Log) {
  const byPath = new Map(Object.entries(answerers));
  return async (incoming: IncomingMessage, response: ServerResponse) => {
    const path = incoming.url?.split("?")[0] ?? "";
    if (path === "/healthz") return send(response, 200, { ok: true });
    const answerer = byPath.get(path);
    if (!answerer || incoming.method !== "POST") return send(response, 404, { error: "Not found" });
    const request = await readRequest(incoming);
    if (!request) return send(response, 400, { error: "The body is not an AdmissionReview of at most 8 MiB" });

    const answer = await answerer(request).catch((error) => {
      const what = request.operation === "DELETE" ? "deletion" : "write";
      log(`Refused a ${what} for lack of an answer: ${messageOf(error)}`);
      return { refusal: `Holdfast refuses this ${what}, because it cannot check it: ${messageOf(error)}` };
    });
    send(response, 200, reviewOf(request, answer));
  };
}

export async function serveWebhook(options: ServingOptions, answerers: Answerers) {
  const { host, certDir, names = [], log = () => {} } = options;
  const address = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
  const tls = await loadCertificate(certDir, unique([...names, address, "127.0.0.1", "localhost"]), names);
  const server = createServer(tls, handlerOf(answerers, log));
  // Longer than the API server keeps an idle connection, or a request could meet one that is just closing.
  server.keepAliveTimeout = 120_000;
  const port = await listen(server, host, options.port);
  const name = names[0] ?? address;
  return {
    url: `https://${isIPv6(name) ? `[${name}]` : name}:${port}`,
    caPem: tls.cert,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
