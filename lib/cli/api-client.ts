import { EnvHttpProxyAgent, fetch } from "undici";
import { InputError, messageOf } from "@/lib/base/errors";
import { inGroup, valueFlag } from "./command";

export const SERVER_OPTIONS = inGroup("Reaching clusters:", {
  server: valueFlag("Ask the Holdfast at this URL, with the token in HOLDFAST_TOKEN, and use no kubeconfig"),
});

/** Holdfast's HTTP API. Paths are below /api. An answer that is not 2xx throws an `ApiError`. */
export interface ApiClient {
  get<Answer>(path: string): Promise<Answer>;
  post<Answer>(path: string, body: unknown): Promise<Answer>;
  /** Where its pages are, with no slash at the end. */
  url?: string;
}

export class ApiError extends InputError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function serverClient(server: string, token = process.env.HOLDFAST_TOKEN?.trim()): ApiClient {
  if (!URL.canParse(server)) throw new InputError("--server takes a URL, such as https://holdfast.example.com");
  if (!token) throw new InputError("--server needs a token in HOLDFAST_TOKEN.");
  const url = new URL(server).origin;
  const dispatcher = new EnvHttpProxyAgent();
  async function call<Answer>(method: string, path: string, body?: string) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api${path}`, { method, headers, body, dispatcher, redirect: "error" }).catch(
      (error) => {
        throw new InputError(`Cannot reach ${url}: ${messageOf(error.cause ?? error)}`);
      },
    );
    const answer = (await response.json().catch(() => undefined)) as { error?: string } | undefined;
    if (response.ok && answer) return answer as Answer;
    throw new ApiError(
      response.status,
      answer?.error ?? `${url} answered ${response.status}, and not as Holdfast does.`,
    );
  }
  return { url, get: (path) => call("GET", path), post: (path, body) => call("POST", path, JSON.stringify(body)) };
}
