import http from "node:http";
import https, { type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeConfig } from "@kubernetes/client-node";
import { messageOf } from "@/lib/base/errors";
import { KubeError } from "./errors";
import { type Answer, SharedConnection } from "./shared-connection";

const IDLE_LIMIT_MS = 30_000;
/** An API server closes a connection that is unused for 90 s, and a request could meet it just then. */
const UNUSED_LIMIT_MS = 45_000;
const KEEP_ALIVE_MS = 10_000;
/** An API server answers 429, and has done nothing, while it is overloaded or is filling a resource's cache. */
const WAITS_WHEN_BUSY_MS = [250, 1_000, 2_000, 4_000];

export interface KubeRequest {
  method: string;
  path: string;
  /** What the call does, in RBAC's words, such as "list secrets". Errors quote it. */
  action: string;
  query?: Record<string, string | undefined>;
  headers?: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal;
  idleLimitMs?: number;
  /** For a GET. It then needs no connection of its own, where the server speaks HTTP/2. */
  sharesConnection?: boolean;
}

/**
 * Raw JSON over HTTP, with the library's credentials. The library's own typed client renames and drops fields,
 * and opens a connection for every request.
 */
export class Transport {
  readonly server: string;
  private readonly keepAlive = new https.Agent({ keepAlive: true, timeout: UNUSED_LIMIT_MS });
  private readonly shared = new SharedConnection();

  constructor(private readonly config: KubeConfig) {
    this.server = (config.getCurrentCluster()?.server ?? "").replace(/\/$/, "");
  }

  async json<T>(call: KubeRequest): Promise<T> {
    const response = await this.open(call);
    try {
      return JSON.parse(await text(response)) as T;
    } catch (error) {
      // A parser's message quotes the body, which may hold a Secret.
      throw this.noAnswer(call, error instanceof SyntaxError ? "its answer is not JSON" : error);
    }
  }

  async open(call: KubeRequest): Promise<Answer> {
    const response = await this.sendUntilAdmitted(call).catch((error) => {
      throw this.noAnswer(call, error);
    });
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    throw new KubeError(status, refusalText(call.action, status, await text(response).catch(() => "")));
  }

  close() {
    this.keepAlive.destroy();
    this.shared.close();
  }

  private noAnswer(call: KubeRequest, error: unknown) {
    return new KubeError(0, `Cannot ${call.action} at ${this.server}: ${messageOf(error) || "no connection"}`);
  }

  private async sendUntilAdmitted(call: KubeRequest) {
    for (const waitMs of WAITS_WHEN_BUSY_MS) {
      const response = await this.send(call);
      if (response.statusCode !== 429) return response;
      response.resume();
      await sleep(waitMs, undefined, { signal: call.signal });
    }
    return this.send(call);
  }

  private async send(call: KubeRequest): Promise<Answer> {
    const url = new URL(this.server + call.path);
    for (const [name, value] of Object.entries(call.query ?? {})) if (value) url.searchParams.set(name, value);
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    const options: RequestOptions = {
      method: call.method,
      headers: {
        accept: "application/json",
        "user-agent": "holdfast",
        ...(body && { "content-type": "application/json", "content-length": Buffer.byteLength(body) }),
        ...call.headers,
      },
      signal: call.signal,
      timeout: call.idleLimitMs ?? IDLE_LIMIT_MS,
    };
    await this.config.applyToHTTPSOptions(options);
    // The user that a call impersonates wins over the one that the kubeconfig does.
    options.headers = { ...options.headers, ...call.headers };
    const secure = url.protocol === "https:";
    const isDirect = secure && !this.config.getCurrentCluster()?.proxyUrl;
    const answer = isDirect && call.sharesConnection && (await this.shared.send(url, options));
    if (answer) return answer;
    if (isDirect) options.agent = this.keepAlive;
    return new Promise((resolve, reject) => {
      const request = (secure ? https : http).request(url, options, resolve);
      request.on("timeout", () => request.destroy(new Error("timed out")));
      // A watch is silent for minutes, so only the kernel's probes can tell that its peer has vanished.
      request.setSocketKeepAlive(true, KEEP_ALIVE_MS);
      request.on("error", reject);
      request.end(body);
    });
  }
}

function refusalText(action: string, status: number, body: string): string {
  const detail = statusMessage(body) ?? `HTTP status ${status}`;
  if (status === 401) return `Cannot ${action}: the server does not accept these credentials`;
  if (status === 403 && detail.includes(" cannot ")) return `Missing permission to ${action}: ${detail}`;
  return `Cannot ${action}: ${detail}`;
}

function statusMessage(body: string): string | undefined {
  try {
    return (JSON.parse(body) as { message?: string }).message;
  } catch {
    return undefined;
  }
}
