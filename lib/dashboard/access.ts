import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];
const LARGEST_BODY = 2 ** 20;

export interface Visit {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
}

export type Access =
  | { kind: "allowed" }
  | { kind: "refused"; status: number; message: string }
  /** The start-up token is traded for a cookie, and taken out of the address bar. */
  | { kind: "signed-in"; cookie: string; location: string };

const hashed = (text: string) => createHash("sha256").update(text).digest();
const refused = (status: number, message: string): Access => ({ kind: "refused", status, message });

function refusalOfWrite({ headers }: Visit, hasBearer: boolean) {
  // A browser always says where a write comes from. A script need not, but must then hold the token itself.
  if (headers.origin ? headers.origin !== `http://${headers.host}` : !hasBearer)
    return refused(403, "Only Holdfast's own pages may change anything.");
  const length = Number(headers["content-length"]);
  if (Number.isNaN(length)) return refused(411, "A request must state its Content-Length.");
  return length > LARGEST_BODY ? refused(413, "A request can have at most 1 MiB.") : undefined;
}

/**
 * The dashboard acts as the kubeconfig's user. The token keeps out this machine's other users, the Host check a web
 * page whose name was made to resolve here, and the Origin check any other page that the admin has open.
 */
export function accessFor(visit: Visit, token: string, port: number): Access {
  const { method, headers } = visit;
  const host = headers.host ?? "";
  if (!LOOPBACK_NAMES.includes(host.replace(/:\d+$/, "")))
    return refused(403, "Holdfast answers only at 127.0.0.1 or localhost.");
  const isToken = (given: string | null | undefined) =>
    Boolean(given) && timingSafeEqual(hashed(given ?? ""), hashed(token));
  // Cookies are not kept apart by port, so two dashboards need two names.
  const cookieName = `holdfast-${port}`;
  const [path = "/", search] = visit.url.split("?", 2);
  const query = new URLSearchParams(search);
  const isRead = method === "GET" || method === "HEAD";

  if (isRead && isToken(query.get("token"))) {
    query.delete("token");
    const location = `http://${host}${path.startsWith("/") ? path : "/"}${query.size ? `?${query}` : ""}`;
    return { kind: "signed-in", cookie: `${cookieName}=${token}; Path=/; HttpOnly; SameSite=Lax`, location };
  }
  const hasBearer = isToken(headers.authorization?.replace(/^Bearer /, ""));
  const hasCookie = (headers.cookie ?? "")
    .split(/;\s*/)
    .some((pair) => pair.startsWith(`${cookieName}=`) && isToken(pair.slice(cookieName.length + 1)));
  if (!hasBearer && !hasCookie)
    return refused(401, "Open the URL that Holdfast printed when it started. It carries the token for this run.");
  return (isRead ? undefined : refusalOfWrite(visit, hasBearer)) ?? { kind: "allowed" };
}
