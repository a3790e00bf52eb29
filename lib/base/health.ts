import { createServer } from "node:http";
import type { Registry } from "prom-client";
import { InputError, messageOf } from "./errors";
import { listen } from "./listen";

export interface Health {
  whyNotReady(): string | undefined;
}

async function answerTo(path: string | undefined, registry: Registry, health: Health) {
  if (path === "/metrics") return { status: 200, type: registry.contentType, body: await registry.metrics() };
  if (path === "/healthz") return { status: 200, body: "ok\n" };
  if (path !== "/readyz") return { status: 404, body: "There are /healthz, /readyz and /metrics.\n" };
  const reason = health.whyNotReady();
  return { status: reason ? 503 : 200, body: `${reason ?? "ok"}\n` };
}

/** On a port of its own, with no sign-in. So nothing here may name a workspace, a cluster or a release. */
export async function serveHealth({ host, port }: { host: string; port: number }, registry: Registry, health: Health) {
  const server = createServer(async (request, response) => {
    const { status, type, body } = await answerTo(request.url?.split("?")[0], registry, health).catch((error) => ({
      status: 500,
      type: undefined,
      body: `${messageOf(error)}\n`,
    }));
    response.writeHead(status, { "content-type": type ?? "text/plain; charset=utf-8" }).end(body);
  });
  const bound = await listen(server, host, port).catch((error) => {
    throw new InputError(messageOf(error).replace("--port", "--health-port"));
  });
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${bound}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
