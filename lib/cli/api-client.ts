import { isIPv4 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, EnvHttpProxyAgent, fetch } from "undici";
import { InputError, messageOf } from "@/lib/base/errors";
import { LOOPBACK_NAMES } from "@/lib/server/access/settings";
import type { Api } from "@/lib/server/views/api";
import { LARGEST_MIB } from "@/lib/server/views/constants";
import { inGroup, valueFlag } from "./command";
import { printAside } from "./run";

export const SERVER_OPTIONS = inGroup("Reaching clusters:", {
  server: valueFlag("Ask the Holdfast at this URL, with the token in HOLDFAST_TOKEN, and use no kubeconfig"),
});

const WHILE_UNAVAILABLE = { tries: 15, apartMs: 2_000 };
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/;

const ON_NGINX = "On ingress-nginx, that is the annotation nginx.ingress.kubernetes.io";
const BY_PROXY: Record<number, string | undefined> = {
  413: `refused the request as too large. Raise its limit to Holdfast's ${LARGEST_MIB.bundles} MiB. ${ON_NGINX}/proxy-body-size.`,
  504: `gave up waiting for the answer. If Holdfast is up, raise the proxy's time limit. ${ON_NGINX}/proxy-read-timeout.`,
};

interface CallOptions {
  /** For a caller that repeats the request itself: it is given up after this long, and a 503 is not waited out. */
  timeoutMs?: number;
}

/** Holdfast's HTTP API. Paths are below /api. An answer that is not 2xx throws an `ApiError`. */
export interface ApiClient {
  get<Answer>(path: string, options?: CallOptions): Promise<Answer>;
  post<Answer>(path: string, body: unknown, options?: CallOptions): Promise<Answer>;
  /** Where its pages are, with no slash at the end. Absent when this process answers for itself. */
  url?: string;
}

export class ApiError extends InputError {
  constructor(
    /** 0 when no answer came, or none of Holdfast's. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the request may have been carried out all the same, and may work if it is repeated. */
export const leavesDoubt = (error: unknown) => error instanceof ApiError && (error.status === 0 || error.status >= 500);

export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

interface Reply {
  status: number;
  /** Absent unless it is JSON. */
  body?: { error?: unknown };
}
type Send = (method: string, path: string, body: string | undefined, options: CallOptions) => Promise<Reply>;
type Pause = (ms: number) => Promise<unknown>;

function parsed(text: string): Reply["body"] {
  try {
    const body = JSON.parse(text);
    return typeof body === "object" && body ? body : undefined;
  } catch {
    return undefined;
  }
}

function failureOf({ status, body }: Reply, who: string) {
  if (typeof body?.error === "string") return new ApiError(status, body.error);
  if (BY_PROXY[status]) return new ApiError(status, `A proxy in front of ${who} ${BY_PROXY[status]}`);
  const isRefusal = status >= 400 && status < 500 && status !== 404;
  return new ApiError(isRefusal ? status : 0, `${who} answered ${status}, and not as Holdfast does.`);
}

/** Holdfast's own 503 comes before it acts. A proxy's may come after. */
const isWorthWaiting = (method: string, { status, body }: Reply) =>
  status === 503 && (method === "GET" || typeof body?.error === "string");

function clientOf(send: Send, url: string | undefined, pause: Pause): ApiClient {
  async function call<Answer>(method: string, path: string, body: string | undefined, options: CallOptions = {}) {
    for (let tries = 1; ; tries++) {
      const reply = await send(method, path, body, options);
      if (reply.status < 300 && reply.body) return reply.body as Answer;
      const failure = failureOf(reply, url ?? "Holdfast");
      if (!isWorthWaiting(method, reply) || options.timeoutMs || tries >= WHILE_UNAVAILABLE.tries) throw failure;
      if (tries === 1) printAside(`Waiting: ${failure.message}`);
      await pause(WHILE_UNAVAILABLE.apartMs);
    }
  }
  return {
    url,
    get: (path, options) => call("GET", path, undefined, options),
    post: (path, body, options) => call("POST", path, JSON.stringify(body), options),
  };
}

const isLoopback = ({ hostname }: URL) =>
  LOOPBACK_NAMES.includes(hostname) || (isIPv4(hostname) && hostname.startsWith("127."));

/** No message repeats what was typed, which may hold a token. */
function addressOf(server: string) {
  const text = server.trim();
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new InputError("--server takes a URL, such as https://holdfast.example.com");
  const url = new URL(text);
  if (url.protocol === "http:" && !isLoopback(url))
    throw new InputError("--server needs https beyond loopback, since anyone on the way could read the token.");
  if (url.href !== `${url.origin}/`)
    throw new InputError(`--server takes only the address, ${url.origin}. The token goes in HOLDFAST_TOKEN.`);
  return url;
}

/** A header that is not valid would be quoted in an error. */
function tokenIn(given = "") {
  const token = given.trim().replace(/^Bearer +/i, "");
  if (!token) throw new InputError("--server needs a token in HOLDFAST_TOKEN.");
  if (/[^!-~]/.test(token))
    throw new InputError("HOLDFAST_TOKEN is not a token: it has a space, a line break or a character beyond ASCII.");
  return token;
}

function whyUnreached(error: Error) {
  const cause = (error.cause ?? error) as Error & { code?: unknown; cause?: unknown };
  const text = messageOf(cause.cause ?? cause) || String(cause.code);
  const advice = ". If a private authority signed its certificate, put that authority's file in NODE_EXTRA_CA_CERTS.";
  return UNTRUSTED.test(String(cause.code)) ? text + advice : text;
}

export function serverClient(server: string, given = process.env.HOLDFAST_TOKEN, pause: Pause = sleep): ApiClient {
  const address = addressOf(server);
  const url = address.origin;
  const token = tokenIn(given);
  // A proxy would see the token in plain HTTP, and its loopback is not ours.
  const dispatcher = isLoopback(address) ? new Agent() : new EnvHttpProxyAgent();
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const unreached = (error: Error) => {
    throw new ApiError(0, `Cannot reach ${url}: ${whyUnreached(error)}`);
  };
  const send: Send = async (method, path, body, { timeoutMs }) => {
    const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined;
    const request = { method, headers, body, dispatcher, signal, redirect: "manual" } as const;
    const response = await fetch(`${url}/api${path}`, request).catch(unreached);
    const { status } = response;
    const answer = parsed(await response.text().catch(unreached));
    if (status >= 300 && status < 400)
      throw new ApiError(
        status,
        `${url} redirects elsewhere, and the token is not sent there. Give --server the address at which Holdfast itself answers.`,
      );
    if (status === 401)
      throw new ApiError(
        status,
        `${url} did not accept the token in HOLDFAST_TOKEN. It may have expired, or that Holdfast may lack --token-sign-in.`,
      );
    // Whatever answers in Holdfast's place may quote the request.
    if (typeof answer?.error === "string") answer.error = answer.error.replaceAll(token, "(the token)");
    return { status, body: answer };
  };
  return clientOf(send, url, pause);
}

/** The same API, answered by this process. */
export function clientOfApi(api: Api, pause: Pause = sleep): ApiClient {
  const send: Send = async (method, path, body) => {
    const response = await api(new Request(`http://localhost/api${path}`, { method, body }));
    return { status: response.status, body: parsed(await response.text()) };
  };
  return clientOf(send, undefined, pause);
}

const IN_PLACE_OF_SERVER = ["kubeconfig", "context", "cluster-context", "snapshot"] as const;
export type ServerChoice = { server?: string } & { [Flag in (typeof IN_PLACE_OF_SERVER)[number]]?: unknown };

/** The client for `--server`, if that was given. */
export function serverIn(flags: ServerChoice): ApiClient | undefined {
  if (flags.server === undefined) return undefined;
  const other = IN_PLACE_OF_SERVER.find((flag) => flags[flag] !== undefined);
  if (other) throw new InputError(`--server asks a running Holdfast, so it cannot go with --${other}.`);
  return serverClient(flags.server);
}
