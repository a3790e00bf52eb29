import { rootCertificates } from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { FetchError, MIB } from "./limits";

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** How to reach one repository or registry. */
export interface RegistryLogin {
  username?: string;
  password?: string;
  /** PEM. */
  authorities?: string;
  insecure?: boolean;
  plainHttp?: boolean;
}

export interface HttpRequest {
  url: URL;
  /** Completes "asked for …". */
  what: string;
  limitMiB: number;
  authorization?: string;
  accept?: string;
}

export interface HttpResponse {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  headers: Dispatcher.ResponseData["headers"];
  /** Empty unless the status is 200. */
  body: Buffer;
}

export const basicAuthHeader = ({ username, password }: RegistryLogin) =>
  username ? `Basic ${Buffer.from(`${username}:${password ?? ""}`).toString("base64")}` : undefined;

export function httpUrl(text: string, what: string, base?: URL) {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new FetchError(`${what} is not an HTTP or HTTPS address`);
}

const keepsCredentials = (from: URL, to: URL) =>
  from.origin === to.origin || (from.hostname === to.hostname && from.protocol === "http:" && to.protocol === "https:");

const loginIn = ({ username, password }: URL) =>
  basicAuthHeader({ username: decodeURIComponent(username), password: decodeURIComponent(password) });

function refusal({ url, status }: HttpResponse, { what, authorization }: HttpRequest) {
  if (status === 404) return `${url.host} does not have ${what}`;
  if (status !== 401 && status !== 403) return `${url.host} answered with HTTP status ${status} when asked for ${what}`;
  return authorization || url.username
    ? `${url.host} refused the credentials when asked for ${what}`
    : `${url.host} wants credentials for ${what}, and none were sent`;
}

export function bodyOf(answer: HttpResponse, call: HttpRequest) {
  if (answer.status !== 200) throw new FetchError(refusal(answer, call));
  return answer.body;
}

/** The requests that lead to one set of files. They share connections and a deadline. */
export class DownloadSession {
  private readonly dispatcher: Dispatcher;
  private readonly signal: AbortSignal;

  constructor(
    readonly access: RegistryLogin,
    private readonly seconds: number,
  ) {
    const ca = access.authorities ? [...rootCertificates, access.authorities] : undefined;
    const tls = { ca, rejectUnauthorized: !access.insecure };
    // Go never uses a proxy for the machine itself.
    const noProxy = [process.env.no_proxy ?? process.env.NO_PROXY, "localhost", "127.0.0.1", "[::1]"];
    this.dispatcher = new EnvHttpProxyAgent({
      connect: tls,
      requestTls: tls,
      noProxy: noProxy[0] === "*" ? "*" : noProxy.join(","),
    });
    this.signal = AbortSignal.timeout(seconds * 1000);
  }

  async download(call: HttpRequest) {
    return bodyOf(await this.get(call), call);
  }

  async get(call: HttpRequest, redirects = 0): Promise<HttpResponse> {
    const answer = await this.send(call).catch((error) => {
      throw error instanceof FetchError ? error : new FetchError(this.silence(call, error));
    });
    if (!REDIRECTS.includes(answer.status)) return answer;
    if (redirects === MOST_REDIRECTS) throw new FetchError(`${call.url.host} redirects more than ${redirects} times`);
    const url = httpUrl(String(answer.headers.location), `a redirect by ${call.url.host}`, call.url);
    const authorization = keepsCredentials(call.url, url) ? call.authorization : undefined;
    return this.get({ ...call, url, authorization }, redirects + 1);
  }

  close() {
    return this.dispatcher.destroy();
  }

  private silence({ url, what }: HttpRequest, { code }: { code?: string }) {
    if (this.signal.aborted) return `${url.host} did not send ${what} within ${this.seconds} seconds`;
    if (/CERT|SIGNATURE/.test(code ?? "")) return `the certificate of ${url.host} is not trusted (${code})`;
    return `${url.host} cannot be reached (${code ?? "no answer"})`;
  }

  private async send({
    url,
    what,
    limitMiB,
    authorization = loginIn(url),
    accept,
  }: HttpRequest): Promise<HttpResponse> {
    const { dispatcher, signal } = this;
    const sent = { authorization, accept, "user-agent": "holdfast" };
    const { statusCode: status, headers, body } = await request(url, { dispatcher, signal, headers: sent });
    if (status !== 200) {
      await body.dump();
      return { url, status, headers, body: Buffer.alloc(0) };
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (Math.max(size, Number(headers["content-length"] ?? 0)) > limitMiB * MIB)
        throw new FetchError(`${what} at ${url.host} is larger than the limit of ${limitMiB} MiB`);
      chunks.push(chunk);
    }
    return { url, status, headers, body: Buffer.concat(chunks) };
  }
}
