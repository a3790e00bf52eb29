import { createSecureServer } from "node:http2";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { generate } from "selfsigned";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "@/lib/base/listen";
import { SharedConnection } from "./shared-connection";

const { cert, private: key } = await generate([{ name: "commonName", value: "test" }], {
  keyType: "ec",
  algorithm: "sha256",
  extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }],
});

/** `/watch` stays open, `/reset` is cut off, and any other path answers with the credentials that it got. */
function answer({ url, headers, stream }, response) {
  response.writeHead(url === "/expired" ? 401 : 200);
  if (url === "/watch") response.write("{");
  else if (url === "/reset") response.write("{", () => stream.session.destroy());
  else response.end(headers.authorization);
}

async function connectTo(server, pingMs?) {
  const serverPort = await listen(server, "127.0.0.1", 0);
  const callers = [];
  const network = createServer((caller) => {
    const onward = connect(serverPort, "127.0.0.1").on("error", () => {});
    callers.push(caller.on("error", () => {}).on("close", () => onward.destroy()));
    caller.pipe(onward).pipe(caller);
  });
  const port = await listen(network, "127.0.0.1", 0);
  const shared = new SharedConnection(pingMs);
  onTestFinished(() => {
    shared.close();
    for (const caller of callers) caller.destroy();
    network.close();
    server.close();
  });
  const send = (path, more = {}) =>
    shared.send(new URL(`https://127.0.0.1:${port}${path}`), { method: "GET", ca: cert, ...more });
  return { send, callers };
}

const http2 = (more = {}) => createSecureServer({ cert, key, ...more }, answer);

test("many watches share one connection, and each request carries its credentials", async () => {
  const { send, callers } = await connectTo(http2());
  await Promise.all(Array.from({ length: 20 }, () => send("/watch")));
  expect(await text(await send("/", { headers: { Authorization: "Bearer a" } }))).toBe("Bearer a");
  expect(await text(await send("/", { auth: "a:b" }))).toBe("Basic YTpi");
  expect(callers).toHaveLength(1);
});

test("a server that is not trusted gets no request", async () => {
  const { send } = await connectTo(http2());
  await expect(send("/", { ca: undefined })).rejects.toThrow(/self.signed/);
});

test("it declines where the server has no HTTP/2, or takes no more streams", async () => {
  const old = await connectTo(createHttpsServer({ cert, key }, answer));
  expect([await old.send("/"), await old.send("/"), old.callers.length]).toEqual([undefined, undefined, 1]);
  const full = await connectTo(http2({ settings: { maxConcurrentStreams: 1 } }));
  await full.send("/watch");
  expect(await full.send("/")).toBeUndefined();
});

test("a connection that goes silent ends its watches with an error", async () => {
  const { send, callers } = await connectTo(http2(), 100);
  const watch = await send("/watch");
  callers[0].unpipe();
  await expect(text(watch)).rejects.toThrow("stopped answering");
});

test.each(["/reset", "/expired"])("after %s, the next request has a new connection", async (path) => {
  const { send, callers } = await connectTo(http2());
  await send(path)
    .then(text)
    .catch(() => {});
  expect([(await send("/")).statusCode, callers.length]).toEqual([200, 2]);
});
