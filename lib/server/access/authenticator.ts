import type { IncomingHttpHeaders } from "node:http";
import type { Visitor } from "@/lib/policy/visitor";
import type { OpenRoute } from "../api/route";

const LARGEST_BODY = 2 ** 20;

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

export function refusalOfWrite({ headers }: Visit, origin: string, hasBearer: boolean) {
  // A browser always says where a write comes from. A script need not, but must then hold a token itself.
  if (headers.origin ? headers.origin !== origin : !hasBearer)
    return refused(403, `Only Holdfast's own pages, at ${origin}, may change anything.`);
  const length = Number(headers["content-length"]);
  if (Number.isNaN(length)) return refused(411, "A request must state its Content-Length.");
  return length > LARGEST_BODY ? refused(413, "A request can have at most 1 MiB.") : undefined;
}
