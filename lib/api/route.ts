import type { z } from "zod";
import type { Visitor } from "@/lib/access/visitor";
import type { Dashboard } from "@/lib/dashboard/dashboard";

export interface Call<Query, Body> {
  dashboard: Dashboard;
  visitor: Visitor;
  /** An empty parameter counts as absent. */
  query: Query;
  /** The same parameters, for `listOf`. */
  search: URLSearchParams;
  body: Body;
  /** The path's `{id}`. */
  id: string;
}

/** One route of the HTTP API. Its schemas both check a request and describe it. */
export interface Route<Query = unknown, Body = unknown> {
  method: "GET" | "POST";
  /** Below /api, such as `/deletions/{id}`. */
  path: string;
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Of success. By default 200. */
  status?: number;
  /** JSON, or a Response. It throws a Refusal to turn the request down. */
  answer(call: Call<Query, Body>): unknown;
}

export const route = <Query, Body>(definition: Route<Query, Body>): Route => definition;
