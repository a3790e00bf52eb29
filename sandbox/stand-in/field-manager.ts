import { readFileSync } from "node:fs";
import { Agent, createServer, request } from "node:https";
import { pipeline } from "node:stream";
import { listen } from "@/lib/base/listen";
import type { ControlPlane } from "../kubernetes/control-plane";

/**
 * Fleet's agent has Helm built in, and so writes as `fleetagent`. The `helm` program always writes as `helm`. This gives
 * it an address that changes that name, and passes the rest to the API server as it is, credentials included.
 */
export async function serveAsFleetAgent({ server: target, host }: ControlPlane, signal: AbortSignal) {
  const [cert, key] = [host.credentials.certFile, host.credentials.keyFile].map((file) => readFileSync(file));
  const agent = new Agent({ ca: cert, keepAlive: true });
  const server = createServer({ cert, key }, (asked, answer) => {
    const path = asked.url?.replace(/(?<=[?&]fieldManager=)helm(?=&|$)/, "fleetagent");
    const passed = request(target, { agent, path, method: asked.method, headers: asked.headers }, (response) => {
      answer.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
      pipeline(response, answer, () => {});
    });
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  const port = await listen(server.unref(), "127.0.0.1", 0);
  signal.addEventListener("abort", () => {
    server.close().closeAllConnections();
    agent.destroy();
  });
  return `https://127.0.0.1:${port}`;
}
