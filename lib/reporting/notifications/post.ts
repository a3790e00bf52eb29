import { EnvHttpProxyAgent, request } from "undici";

export const ANSWER_WITHIN_MS = 10_000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export interface DeliveryFailure {
  /** Never the URL, nor anything that the receiver wrote, which could quote it. */
  text: string;
  retryAfterMs?: number;
}

/** Whether a failure's text says that the receiver answered, and refused this very message. */
export const isRejection = (text = "") => /^it answered 4(00|13|15|22)$/.test(text);

function headersFor({ username, password }: URL, id: string) {
  const login = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`).toString("base64");
  return {
    "content-type": "application/json",
    "user-agent": "holdfast",
    "idempotency-key": id,
    ...((username || password) && { authorization: `Basic ${login}` }),
  };
}

/** Follows no redirect, and never rejects. */
export async function post(address: string, id: string, body: object): Promise<DeliveryFailure | undefined> {
  const url = new URL(address);
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const dispatcher = new EnvHttpProxyAgent(LOOPBACK.includes(url.hostname) ? { noProxy: "*" } : {});
  try {
    const options = { method: "POST", headers: headersFor(url, id), body: JSON.stringify(body), signal, dispatcher };
    const { statusCode, headers, body: answer } = await request(url.origin + url.pathname + url.search, options);
    answer.on("error", () => {});
    if (statusCode >= 200 && statusCode < 300) return undefined;
    return { text: `it answered ${statusCode}`, retryAfterMs: Number(headers["retry-after"]) * 1000 || undefined };
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    return { text: signal.aborted ? "it did not answer in time" : `it could not be reached (${code ?? name})` };
  } finally {
    await dispatcher.destroy();
  }
}
