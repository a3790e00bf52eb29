import type { z } from "zod";
import type { Visitor } from "@/lib/policy/visitor";
import type { Dashboard } from "../dashboard/dashboard";

export interface OpenCall<Query, Body> {
  request: Request;
  /** An empty parameter counts as absent. */
  query: Query;
  /** The same parameters, for `listOf`. */
  search: URLSearchParams;
  body: Body;
  /** The path's `{id}`. */
  id: string;
}

export interface Call<Query, Body> extends OpenCall<Query, Body> {
  visitor: Visitor;
  /** Limited to the workspaces that the visitor may view. */
  dashboard: Dashboard;
  /** The whole fleet's. */
  whole: Dashboard;
  /** Asks again who the visitor is, for an answer that goes on. */
  visitorNow(): Promise<Visitor>;
}

/** One route of the HTTP API. Its schemas both check a request and describe it. */
export interface Description<Query = unknown, Body = unknown, Answer = unknown> {
  method: "GET" | "POST";
  /** Below /api, such as `/deletions/{id}`. */
  path: string;
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Of success. By default 200. */
  status?: number;
  /** Its JSON. The compiler holds the route to this schema, so no answer is checked as it is sent. */
  answers?: z.ZodType<Answer>;
  /** What else it can answer with, such as `text/csv`. */
  mediaTypes?: string[];
}

/** It throws an HttpError to turn the request down. */
type Answering<Given, Answer> = {
  answer(call: Given): Answer | Response | Promise<Answer | Response>;
};

export type Route = Description & { answer(call: Call<unknown, unknown>): unknown };
/** One that needs no sign-in. */
export type OpenRoute = Description & { answer(call: OpenCall<unknown, unknown>): unknown };

export const route = <Query, Body, Answer>(
  definition: Description<Query, Body, Answer> & Answering<Call<Query, Body>, NoInfer<Answer>>,
): Route => definition;

export const openRoute = <Query, Body, Answer>(
  definition: Description<Query, Body, Answer> & Answering<OpenCall<Query, Body>, NoInfer<Answer>>,
): OpenRoute => definition;
