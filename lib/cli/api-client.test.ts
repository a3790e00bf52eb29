import { createServer } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { listen } from "@/lib/base/listen";
import { leavesDoubt, serverClient, serverIn } from "./api-client";

const TOKEN = "token-abcde:0123456789";

/** Gives these answers in turn, and then the last again. */
async function serving(...answers) {
  const requests = [];
  const server = createServer((request, response) => {
    const [status, body, headers] = answers[Math.min(requests.push(request), answers.length) - 1];
    if (!status) return request.socket.destroy();
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const url = `http://127.0.0.1:${await listen(server, "127.0.0.1", 0)}`;
  onTestFinished(() => server.close().closeAllConnections());
  return { url, requests, client: serverClient(url, TOKEN, async () => {}) };
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["holdfast.example.com", TOKEN, "takes a URL"],
  ["localhost:4680", TOKEN, "takes a URL"],
  ["http://holdfast.example.com", TOKEN, "needs https"],
  ["http://127.0.0.1.example.com", TOKEN, "needs https"],
  [`http://127.0.0.1:4680/?token=${TOKEN}`, TOKEN, "takes only the address, http://127.0.0.1:4680."],
  [`https://me:${TOKEN}@holdfast.example.com`, TOKEN, "takes only the address"],
  ["https://holdfast.example.com", " ", "needs a token"],
  ["https://holdfast.example.com", `${TOKEN}\nmore`, "is not a token"],
])("--server %s is refused before anything is sent, without quoting the token", (server, token, message) => {
  expect(() => serverClient(server, token)).toThrow(message);
  expect(() => serverClient(server, token)).not.toThrow("0123456789");
});

test.each(["kubeconfig", "context", "cluster-context", "snapshot"])("--server does not go with --%s", (flag) =>
  expect(() => serverIn({ server: "https://holdfast.example.com", [flag]: "a" })).toThrow(`with --${flag}`),
);

test("a token is sent as it was meant, and never through a proxy to loopback", async () => {
  const [proxy, holdfast] = [await serving([200, {}]), await serving([200, { user: "a" }])];
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, proxy.url);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  expect(await serverClient(`${holdfast.url}/`, ` Bearer ${TOKEN}\n`).get("/session")).toEqual({ user: "a" });
  expect(holdfast.requests).toMatchObject([{ url: "/api/session", headers: { authorization: `Bearer ${TOKEN}` } }]);
  expect(proxy.requests).toEqual([]);
});

test("a redirect is not followed", async () => {
  const elsewhere = await serving([200, {}]);
  const { client } = await serving([307, "", { location: elsewhere.url }]);
  await expect(client.get("/session")).rejects.toThrow("redirects elsewhere");
  expect(elsewhere.requests).toEqual([]);
});

test("a server that is loading is waited for, but not for ever", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const loading = [503, { error: "Holdfast is still reading the fleet." }];
  expect(await (await serving(loading, [503, "<html>"], [200, { a: 1 }])).client.get("/x")).toEqual({ a: 1 });
  expect(await (await serving(loading, [201, { a: 1 }])).client.post("/x", {})).toEqual({ a: 1 });
  await expect((await serving(loading)).client.get("/x")).rejects.toThrow("still reading");
});

test.each([
  [[401, { error: "Sign in first." }], "did not accept the token in HOLDFAST_TOKEN", false],
  [[400, { error: `Bad header ${TOKEN}` }], "Bad header (the token)", false],
  [[413, "<html>"], "proxy-body-size", false],
  [[504, "<html>"], "proxy-read-timeout", true],
  [[200, "<html>"], "not as Holdfast does", true],
  [[503, "<html>"], "answered 503", true],
  [[0], "Cannot reach", true],
])("the answer %j to a POST is explained, and the POST is not repeated", async (answer, message, isInDoubt) => {
  const { client, requests } = await serving(answer);
  const error = await client.post("/decisions", {}).catch((failure) => failure);
  expect([error.message, leavesDoubt(error), requests.length]).toEqual([
    expect.stringContaining(message),
    isInDoubt,
    1,
  ]);
});
