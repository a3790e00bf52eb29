import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { finished } from "node:stream/promises";
import { createSecureContext } from "node:tls";
import { Histogram, type Registry } from "prom-client";
import { messageOf } from "@/lib/base/errors";
import { listen } from "@/lib/base/listen";
import type { Log } from "@/lib/base/log";
import type { KeyPair } from "./certificate";
import { NOTICE_PATH, routeOf } from "./paths";
import { type AdmissionAnswer, type AdmissionRequest, readBody, requestIn, reviewOf, uidIn } from "./review";

/** By the route that each answers at. Whatever one throws is a refusal, except at `NOTICE_PATH`. */
export type AdmissionHandlers = Record<string, (request: AdmissionRequest) => Promise<AdmissionAnswer>>;

export interface Tls extends KeyPair {
  /** When set, a caller needs a certificate that this authority has signed. */
  ca?: string;
}

interface Answering {
  answerers: AdmissionHandlers;
  isRegistered(path: string): Promise<boolean>;
  registry: Registry;
  log: Log;
}

type Outcome = "allowed" | "changed" | "refused" | "failed" | "turned-away";

const outcomeOf = ({ refusal, patch }: AdmissionAnswer): Outcome =>
  refusal ? "refused" : patch?.length ? "changed" : "allowed";

const NOUNS = { CREATE: "write", UPDATE: "write", DELETE: "deletion" };
const MALFORMED = "it is not a well-formed AdmissionReview of at most 8 MiB";

async function replyTo(incoming: IncomingMessage, { answerers, isRegistered, log }: Answering) {
  const path = incoming.url?.split("?")[0] ?? "";
  const route = routeOf(path) ?? "";
  const answerer = answerers[route];
  const turnAway = (status: number, error: string) => ({ status, body: { error }, outcome: "turned-away" as Outcome });
  if (!answerer || incoming.method !== "POST" || !(await isRegistered(path)))
    return turnAway(403, "Only the API server may call this, at the path that is registered");
  const body = await readBody(incoming).catch(() => "");
  const request = requestIn(body);
  // A hook that fails open takes an HTTP error for an allow. So whatever has a UID to answer to gets a refusal.
  const uid = request?.uid ?? uidIn(body);
  if (uid === undefined) return turnAway(400, `The body has no UID, so ${MALFORMED}`);

  try {
    if (!request) throw new Error(MALFORMED);
    const answer = await answerer(request);
    return { status: 200, body: reviewOf(uid, answer), outcome: outcomeOf(answer) };
  } catch (error) {
    const what = request ? NOUNS[request.operation] : "request";
    const isRefused = route !== NOTICE_PATH;
    log(`${isRefused ? "Refused" : "Did not record"} a ${what} because of an error: ${messageOf(error)}`);
    const refusal = `Holdfast refuses this ${what}, because it cannot check it: ${messageOf(error)}`;
    return { status: 200, body: reviewOf(uid, isRefused ? { refusal } : {}), outcome: "failed" as Outcome };
  }
}

function handlerOf(answering: Answering) {
  const durations = new Histogram({
    name: "holdfast_admission_duration_seconds",
    help: "How long the webhook took to answer",
    labelNames: ["answer"],
    buckets: [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30],
    registers: [answering.registry],
  });
  return async (incoming: IncomingMessage, response: ServerResponse) => {
    const send = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (incoming.url === "/healthz") return send(200, { ok: true });
    const observe = durations.startTimer();
    const { status, body, outcome } = await replyTo(incoming, answering).catch((error) => {
      answering.log(`Cannot tell whether a call is the API server's: ${messageOf(error)}`);
      return { status: 503, body: { error: "The registration cannot be read" }, outcome: "failed" };
    });
    observe({ answer: outcome });
    return send(status, body);
  };
}

export async function serveWebhook({ host, port }: { host: string; port: number }, tls: Tls, answering: Answering) {
  const handle = handlerOf(answering);
  const underWay = new Set<Promise<unknown>>();
  const server = createServer({ ...tls, requestCert: tls.ca !== undefined }, (incoming, response) => {
    const answered = handle(incoming, response).then(finished);
    underWay.add(answered);
    void answered.catch(() => {}).then(() => underWay.delete(answered));
  });
  // Longer than the API server keeps an idle connection, or a request could meet one that is just closing.
  server.keepAliveTimeout = 120_000;
  let current = JSON.stringify(tls);
  return {
    port: await listen(server, host, port),
    /** Applies to new connections, and says whether anything changed. */
    use(next: Tls) {
      if (JSON.stringify(next) === current) return false;
      // This throws on a pair that is only half written, and the old one then stays.
      createSecureContext(next);
      server.setSecureContext(next);
      current = JSON.stringify(next);
      return true;
    },
    async close() {
      server.close();
      await Promise.allSettled(underWay);
      server.closeAllConnections();
    },
  };
}
