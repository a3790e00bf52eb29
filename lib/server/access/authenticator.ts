import type { IncomingHttpHeaders } from "node:http";
import type { Visitor } from "@/lib/policy/visitor";
import type { OpenRoute } from "../api/route";
import { LARGEST_MIB } from "../views/constants";

/** These read a body only once they know who sent it. The routes that need no sign-in must never be among them. */
const TAKING_BUNDLES = ["/api/what-if", "/api/reviews"];

/** The server sets this on each request, since Next's routes do not see the socket. */
export const ADDRESS_HEADER = "x-holdfast-address";

export interface Visit {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
}

export type Access =
  | { kind: "allowed" }
  | { kind: "refused"; status: number; message: string }
  | { kind: "redirected"; location: string; cookie?: string };

/** How people get in: as the one admin on loopback, or by signing in. */
export interface Authenticator {
  /** What to add to the address that is printed at the start. */
  search: string;
  hasSignIn: boolean;
  /** Decides on each request before Next sees it. */
  admit(visit: Visit): Promise<Access>;
  /** Throws a Refusal when nobody is signed in. */
  visitorOf(request: Request): Promise<Visitor>;
  routes: OpenRoute[];
}

export const refused = (status: number, message: string): Access => ({ kind: "refused", status, message });

export const isRead = ({ method }: { method: string }) => method === "GET" || method === "HEAD";

export function refusalOfWrite({ url, headers }: Visit, origin: string, hasBearer: boolean) {
  // A browser always says where a write comes from. A script need not, but must then hold a token itself.
  if (headers.origin ? headers.origin !== origin : !hasBearer)
    return refused(403, `Only Holdfast's own pages, at ${origin}, may change anything.`);
  const length = Number(headers["content-length"]);
  if (Number.isNaN(length)) return refused(411, "A request must state its Content-Length.");
  const hasBundles = TAKING_BUNDLES.includes(url.split("?")[0] ?? "");
  const most = hasBundles ? LARGEST_MIB.bundles : LARGEST_MIB.body;
  if (length <= most * 2 ** 20) return undefined;
  const advice = hasBundles ? " Send the Bundles of fewer GitRepos at a time." : "";
  return refused(413, `A request can have at most ${most} MiB.${advice}`);
}
