import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { basename, resolve } from "node:path";
import { GATE_WATCHES } from "@/lib/gate/watched";
import { whoAmI } from "@/lib/kube/identity";
import { listen } from "@/lib/listen";
import { openSource, type SourceChoice } from "@/lib/store/open";
import { accessFor } from "./access";
import { shareDashboard } from "./api";
import { Dashboard } from "./dashboard";
import { pages } from "./pages";

const HOST = "127.0.0.1";
export const DEFAULT_PORT = 4680;

export interface DashboardOptions extends SourceChoice {
  port?: number;
  notice?: string;
}

/** Next reads the policy from the request, to put its nonce on the scripts that it writes. */
function secure(request: IncomingMessage, response: ServerResponse) {
  const nonce = randomBytes(16).toString("base64");
  const policy = `default-src 'none'; script-src 'self' 'nonce-${nonce}' 'strict-dynamic'; style-src 'self' 'unsafe-inline'; worker-src 'self'; connect-src 'self'; img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'`;
  request.headers["content-security-policy"] = policy;
  request.headers["x-nonce"] = nonce;
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
}

/** Answers the request itself unless it may go on to the pages. */
function admit(request: IncomingMessage, response: ServerResponse, token: string): boolean {
  const { method = "", url = "/", headers, socket } = request;
  const access = accessFor({ method, url, headers }, token, socket.localPort ?? 0);
  secure(request, response);
  if (access.kind === "signed-in")
    response.writeHead(303, { "set-cookie": access.cookie, location: access.location }).end();
  if (access.kind === "refused") {
    const isApi = url.startsWith("/api/");
    response.writeHead(access.status, { "content-type": isApi ? "application/json" : "text/plain; charset=utf-8" });
    response.end(isApi ? JSON.stringify({ error: access.message }) : access.message);
  }
  return access.kind === "allowed";
}

export async function startDashboard(options: DashboardOptions) {
  const { source, live } = await openSource(options, GATE_WATCHES);
  const dashboard = new Dashboard({
    source,
    name: live?.context ?? basename(resolve(options.snapshot ?? "")),
    live: live && { source: live.source, user: await whoAmI(live) },
    notice: options.notice,
  });
  shareDashboard(dashboard);
  const token = randomBytes(24).toString("base64url");
  const server = createServer();
  const stop = async () => {
    server.close();
    // An open event stream would otherwise keep the server up until its page was closed.
    server.closeAllConnections();
    dashboard.close();
  };
  try {
    const port = await listen(server, HOST, options.port ?? DEFAULT_PORT);
    const ready = pages(HOST, port);
    server.on("request", (request, response) => {
      if (admit(request, response, token))
        ready.then((handle) => handle(request, response)).catch(() => response.destroy());
    });
    await ready;
    return { url: `http://${HOST}:${port}/?token=${token}`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
