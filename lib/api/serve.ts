import { Hono } from "hono";
import type { z } from "zod";
import type { Visitor } from "@/lib/access/visitor";
import type { Dashboard } from "@/lib/dashboard/dashboard";
import { Refusal } from "@/lib/dashboard/refusal";
import type { Route } from "./route";

const headers = { "cache-control": "no-store" };

function valid<T>(schema: z.ZodType<T>, input: unknown, whole: string): T {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const [issue] = error.issues;
  throw new Refusal(400, `The request's ${issue?.path.join(".") || whole} is not valid. ${issue?.message}.`);
}

const jsonOf = (request: Request) =>
  request.json().catch(() => {
    throw new Refusal(400, "The request's body is not JSON.");
  });

/** Our own refusals keep their status. An API server's 401 must not read as this dashboard's. */
function statusOf(error: unknown) {
  const { status } = error as { status?: number };
  if (status === undefined) return 500;
  return [400, 403, 404, 409, 413].includes(status) ? status : 502;
}

export const failure = (status: number, error: string) => Response.json({ error }, { status, headers });

export function apiOf(routes: Route[]) {
  const api = new Hono<{ Bindings: { dashboard: Dashboard; visitor: Visitor } }>().basePath("/api");
  for (const route of routes) {
    api.on(route.method, route.path.replace("{id}", ":id"), async ({ req, env }) => {
      const search = new URLSearchParams([...new URL(req.url).searchParams].filter(([, value]) => value));
      const query = route.query && valid(route.query, Object.fromEntries(search), "query");
      const body = route.body && valid(route.body, await jsonOf(req.raw), "body");
      const answer = await route.answer({ ...env, query, search, body, id: req.param("id") ?? "" });
      return answer instanceof Response ? answer : Response.json(answer, { status: route.status ?? 200, headers });
    });
  }
  api.notFound(() => failure(404, "There is no such route."));
  api.onError((error) => failure(statusOf(error), error.message));
  return api;
}
