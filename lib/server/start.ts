import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { isIPv6 } from "node:net";
import { basename, resolve } from "node:path";
import { Counter } from "prom-client";
import { listen } from "@/lib/base/listen";
import { silentTelemetry, type Telemetry } from "@/lib/base/telemetry";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { openSource, type SourceChoice } from "@/lib/cluster/open";
import { whoAmI } from "@/lib/kube/identity";
import { ADDRESS_HEADER, type Authenticator } from "./access/authenticator";
import { loopbackAuthenticator } from "./access/loopback";
import type { SignInSettings } from "./access/settings";
import { teamAuthenticator } from "./access/team";
import { apiOf } from "./api/serve";
import { Dashboard } from "./dashboard/dashboard";
import { followDrift } from "./dashboard/drift-news/follow";
import { FleetMonitor } from "./dashboard/fleet-monitor";
import { pages } from "./dashboard/pages";
import { shareApi } from "./views/api";

const LOOPBACK = "127.0.0.1";
export const DEFAULT_PORT = 4680;
/** Longer than a proxy keeps an idle connection, or a request could meet one that is just closing. */
const KEEP_ALIVE_MS = 120_000;

export interface DashboardOptions extends SourceChoice {
  host?: string;
  port?: number;
  notice?: string;
  /** Without it, the dashboard is for the one admin who started it. */
  signIn?: SignInSettings;
  isReadOnly?: boolean;
  telemetry?: Telemetry;
}

/** Next reads the policy from the request, to put its nonce on the scripts that it writes. */
function secure(request: IncomingMessage, response: ServerResponse) {
  const nonce = randomBytes(16).toString("base64");
  const policy = `default-src 'none'; script-src 'self' 'nonce-${nonce}' 'strict-dynamic'; style-src 'self' 'unsafe-inline'; worker-src 'self'; connect-src 'self'; img-src 'self' data:; font-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'`;
  request.headers["content-security-policy"] = policy;
  request.headers["x-nonce"] = nonce;
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
}

/** Answers the request itself unless it may go on to the pages. */
async function admit(request: IncomingMessage, response: ServerResponse, authenticator: Authenticator) {
  const { method = "", url = "/", headers, socket } = request;
  headers[ADDRESS_HEADER] = socket.remoteAddress;
  const access = await authenticator.admit({ method, url, headers });
  secure(request, response);
  if (access.kind === "redirected")
    response.writeHead(303, { location: access.location, ...(access.cookie && { "set-cookie": access.cookie }) }).end();
  if (access.kind === "refused") {
    const isApi = url.startsWith("/api/");
    response.writeHead(access.status, { "content-type": isApi ? "application/json" : "text/plain; charset=utf-8" });
    response.end(isApi ? JSON.stringify({ error: access.message }) : access.message);
  }
  return access.kind === "allowed";
}

export async function startDashboard(options: DashboardOptions) {
  const { signIn, notice, isReadOnly, telemetry = silentTelemetry() } = options;
  const host = options.host ?? LOOPBACK;
  const { source, live } = await openSource({ ...options, showsProgress: true }, GATE_WATCHES);
  const user = live ? await whoAmI(live) : "";
  const name = live?.context ?? basename(resolve(options.snapshot ?? ""));
  const monitor = new FleetMonitor(source, live?.source, isReadOnly);
  const setup = {
    source,
    name,
    live: live && { source: live.source, user },
    contexts: signIn ? undefined : live?.contexts,
    notice,
    isReadOnly,
  };
  const dashboard = new Dashboard(setup, monitor);
  const requests = new Counter({
    name: "holdfast_http_requests_total",
    help: "Requests that the dashboard has answered",
    labelNames: ["status"],
    registers: [telemetry.registry],
  });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  server.on("close", followDrift(dashboard, telemetry).stop);
  let health: { close(): void } | undefined;
  const stop = async () => {
    health?.close();
    server.close();
    // An open event stream would otherwise keep the server up until its page was closed.
    server.closeAllConnections();
    dashboard.close();
  };
  try {
    const shared = signIn && live && (await teamAuthenticator(signIn, live.source, telemetry.log));
    const port = await listen(server, host, options.port ?? DEFAULT_PORT);
    const authenticator = shared ?? loopbackAuthenticator(port, user);
    shareApi(apiOf(dashboard, authenticator, monitor));
    const ready = pages(LOOPBACK, port);
    server.on("request", (request, response) => {
      response.on("finish", () => requests.inc({ status: response.statusCode }));
      admit(request, response, authenticator)
        .then(async (isAllowed) => isAllowed && (await ready)(request, response))
        .catch(() => response.destroy());
    });
    await ready;
    // A replica that is still reading must not take the place of one that can answer. After that it stays ready, since
    // stale data says its age, which is better than no dashboard during an outage.
    const whyNotReady = () => dashboard.whyIncomplete() && "The fleet has not been read yet";
    health = await telemetry.serve(host, { whyNotReady });
    return { url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}/${authenticator.search}`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
