import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { owner } from "@/lib/policy/visitor";
import { type Access, type Authenticator, isRead, refusalOfWrite, refused, type Visit } from "./authenticator";
import { LOOPBACK_NAMES } from "./settings";

const hashed = (text: string) => createHash("sha256").update(text).digest();

/**
 * The dashboard acts as the kubeconfig's user. The token keeps out this machine's other users, the Host check a web
 * page whose name was made to resolve here, and the Origin check any other page that the admin has open.
 */
export function accessFor(visit: Visit, token: string, port: number): Access {
  const { headers } = visit;
  const host = headers.host ?? "";
  if (!LOOPBACK_NAMES.includes(host.replace(/:\d+$/, "")))
    return refused(403, "Holdfast answers only at 127.0.0.1 or localhost.");
  const isToken = (given: string | null | undefined) =>
    Boolean(given) && timingSafeEqual(hashed(given ?? ""), hashed(token));
  // Cookies are not kept apart by port, so two dashboards need two names.
  const cookieName = `holdfast-${port}`;
  const [path = "/", search] = visit.url.split("?", 2);
  const query = new URLSearchParams(search);

  // The start-up token is traded for a cookie, and taken out of the address bar.
  if (isRead(visit) && isToken(query.get("token"))) {
    query.delete("token");
    const location = `http://${host}${path.startsWith("/") ? path : "/"}${query.size ? `?${query}` : ""}`;
    return { kind: "redirected", cookie: `${cookieName}=${token}; Path=/; HttpOnly; SameSite=Lax`, location };
  }
  const hasBearer = isToken(headers.authorization?.replace(/^Bearer /, ""));
  const hasCookie = (headers.cookie ?? "")
    .split(/;\s*/)
    .some((pair) => pair.startsWith(`${cookieName}=`) && isToken(pair.slice(cookieName.length + 1)));
  if (!hasBearer && !hasCookie)
    return refused(401, "Open the URL that Holdfast printed when it started. It carries the token for this run.");
  return (isRead(visit) ? undefined : refusalOfWrite(visit, `http://${host}`, hasBearer)) ?? { kind: "allowed" };
}

export function loopbackAuthenticator(port: number, user: string): Authenticator {
  const token = randomBytes(24).toString("base64url");
  return {
    search: `?token=${token}`,
    hasSignIn: false,
    admit: async (visit) => accessFor(visit, token, port),
    visitorOf: async () => owner(user),
    routes: [],
  };
}
