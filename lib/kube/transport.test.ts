import { once } from "node:events";
import { createServer } from "node:http";
import { KubeConfig } from "@kubernetes/client-node";
import { expect, onTestFinished, test, vi } from "vitest";
import { Transport } from "./transport";

vi.mock("node:timers/promises", () => ({ setTimeout: async () => {} }));

async function answerAfter(statuses) {
  const server = createServer((_, response) => {
    const status = statuses.shift() ?? 200;
    response.writeHead(status).end(JSON.stringify({ message: status === 200 ? "ready" : "not now" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const config = new KubeConfig();
  const cluster = { name: "test", server: `http://127.0.0.1:${server.address().port}`, skipTLSVerify: true };
  config.loadFromClusterAndUser(cluster, { name: "test" });
  return new Transport(config).json({ method: "GET", path: "/", action: "list bundles" });
}

test("a request that the API server is too busy for is sent again", async () => {
  expect(await answerAfter([429, 429])).toEqual({ message: "ready" });
});

test.each([
  ["stays busy", Array(5).fill(429)],
  ["fails, and so may have acted", [500]],
])("its refusal is passed on when it %s", async (_, statuses) => {
  await expect(answerAfter(statuses)).rejects.toThrow("Cannot list bundles: not now");
});
