import { randomUUID } from "node:crypto";
import http, { type IncomingMessage, type OutgoingHttpHeaders, type RequestListener } from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { listen } from "@/lib/base/listen";
import { digestOf, MANIFEST_TYPE, Shelves } from "./shelves";

const TAGS_A_PAGE = 3;

export interface RegistryOptions {
  /** `USER:PASSWORD`. With none, anyone may read and write. */
  login?: string;
  /** Whether the OCI side exchanges the login for a token, as public registries do. */
  tokens?: boolean;
  tls?: { cert: string; key: string };
}

type Reply = [status: number, headers?: OutgoingHttpHeaders, body?: string | Buffer];

function tagPage(shelves: Shelves, { pathname, searchParams }: URL): Reply {
  const all = shelves.tags(pathname.replace("/tags/list", "")).sort();
  const rest = all.filter((tag) => tag > (searchParams.get("last") ?? ""));
  const tags = rest.slice(0, TAGS_A_PAGE);
  const next = rest.length > tags.length ? { link: `<${pathname}?last=${tags.at(-1)}>; rel="next"` } : {};
  return all.length ? [200, next, JSON.stringify({ tags })] : [404];
}

async function written(shelves: Shelves, request: IncomingMessage, { pathname }: URL): Promise<Reply> {
  const data = await buffer(request);
  if (request.method === "POST") return [202, { location: pathname }];
  if (request.method === "DELETE") return [shelves.files.delete(pathname) ? 202 : 404];
  if (pathname.includes("/manifests/")) shelves.putManifest(pathname, data);
  else shelves.files.set(pathname.replace("uploads/", digestOf(data)), data);
  return [201, { "docker-content-digest": digestOf(data) }];
}

function read(shelves: Shelves, url: URL): Reply {
  if (url.pathname === "/v2/") return [200];
  if (url.pathname.endsWith("/tags/list")) return tagPage(shelves, url);
  const data = shelves.files.get(url.pathname);
  if (!data) return [404];
  const type = url.pathname.includes("/manifests/") ? MANIFEST_TYPE : "application/octet-stream";
  return [200, { "content-type": type, "content-length": data.length, "docker-content-digest": digestOf(data) }, data];
}

/** A Helm repository and an OCI registry on one loopback port, with as much of each as Fleet and Helm use. */
export async function startRegistry({ login, tokens, tls }: RegistryOptions = {}) {
  const shelves = new Shelves();
  const requests: { path: string; authorization?: string }[] = [];
  /** Answers that take the place of the usual ones, by path. */
  const overrides = new Map<string, RequestListener>();
  const token = randomUUID();
  const basic = login && `Basic ${Buffer.from(login).toString("base64")}`;

  async function reply(request: IncomingMessage, url: URL): Promise<Reply> {
    const needsToken = tokens && url.pathname.startsWith("/v2/");
    const expected = needsToken ? `Bearer ${token}` : basic;
    if (expected && request.headers.authorization !== expected) {
      const challenge = needsToken ? `Bearer realm="${url.origin}/token",service="sandbox"` : `Basic realm="sandbox"`;
      return [401, { "www-authenticate": challenge }];
    }
    if (url.pathname === "/token") return [200, {}, JSON.stringify({ token })];
    return request.method === "GET" || request.method === "HEAD" ? read(shelves, url) : written(shelves, request, url);
  }

  const handle: RequestListener = async (request, response) => {
    const url = new URL(request.url ?? "/", origin);
    requests.push({ path: url.pathname, authorization: request.headers.authorization });
    const override = overrides.get(url.pathname);
    if (override) return override(request, response);
    const [status, headers, body] = await reply(request, url);
    response.writeHead(status, headers).end(body);
  };
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  const host = `127.0.0.1:${await listen(server, "127.0.0.1", 0)}`;
  const origin = `${tls ? "https" : "http"}://${host}`;

  return {
    host,
    origin,
    shelves,
    requests,
    overrides,
    stop: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
