import { Hono, type HonoRequest } from "hono";
import { z } from "zod";
import type { Sync } from "@/lib/cluster/source";
import { EVERY_WORKSPACE } from "@/lib/fleet/workspaces";
import { maskedShapes } from "@/lib/masking/text";
import { onlyReading } from "@/lib/policy/visitor";
import type { Authenticator } from "../access/authenticator";
import type { Dashboard } from "../dashboard/dashboard";
import type { FleetMonitor } from "../dashboard/fleet-monitor";
import { HttpError, valid } from "../http-error";
import type { Api } from "../views/api";
import { PERCENT_READ_HEADER } from "../views/constants";
import { RateLimits } from "./limits";
import { openApiOf } from "./open-api";
import { type Description, type OpenCall, openRoute } from "./route";
import { routesOf } from "./routes";

const headers = { "cache-control": "no-store" };

const WHILE_LOADING = ["/status", "/session", "/events"];

const failure = (status: number, error: string) =>
  Response.json({ error }, { status, headers: status === 429 ? { ...headers, "retry-after": "60" } : headers });

/**
 * Until the fleet is read, nobody knows its workspaces, and so whether this visitor has a role in any. They are told how
 * far that has come, but not of how many deployments, nor why it failed.
 */
function notYetRead({ state, progress }: Sync) {
  if (state === "failed")
    return failure(503, "Holdfast cannot read the fleet. Someone who may view every workspace can see why.");
  const answer = failure(503, "Holdfast is still reading the fleet. Ask again in a moment.");
  const share = progress?.total ? Math.min(1, progress.read / progress.total) : 0;
  answer.headers.set(PERCENT_READ_HEADER, String(Math.floor(100 * share)));
  return answer;
}

/** Our own refusals keep their status. An API server's 401 must not read as this dashboard's. */
function statusOf(error: unknown) {
  if (error instanceof HttpError) return error.status;
  const { status } = error as { status?: number };
  if (status === undefined) return 500;
  return [400, 403, 404, 409, 413].includes(status) ? status : 502;
}

async function callOf({ query, body }: Description, request: HonoRequest): Promise<OpenCall<unknown, unknown>> {
  const search = new URLSearchParams([...new URL(request.url).searchParams].filter(([, value]) => value));
  const json = () =>
    request.raw.json().catch(() => {
      throw new HttpError(400, "The request's body is not JSON.");
    });
  return {
    request: request.raw,
    search,
    // Of a repeated parameter, `search.get` gives the first.
    query: query && valid(query, Object.fromEntries([...search].reverse()), "query"),
    body: body && valid(body, await json()),
    id: request.param("id") ?? "",
  };
}

export function apiOf(
  whole: Dashboard,
  authenticator: Pick<Authenticator, "visitorOf" | "routes" | "hasSignIn">,
  monitor: FleetMonitor,
): Api {
  const api = new Hono().basePath("/api");
  const limits = new RateLimits();
  const routes = routesOf({ limits, hasSignIn: authenticator.hasSignIn, monitor });
  const describing = openRoute({
    method: "GET",
    path: "/openapi.json",
    summary: "This description",
    answers: z.looseObject({}),
    answer: (): Record<string, unknown> => openApiOf(routes, [...authenticator.routes, describing]),
  });

  const serve = ({ method, path, status = 200 }: Description, answerTo: (request: HonoRequest) => Promise<unknown>) =>
    api.on(method, path.replace("{id}", ":id"), async ({ req }) => {
      const answer = await answerTo(req);
      return answer instanceof Response ? answer : Response.json(answer, { status, headers });
    });

  for (const route of [...authenticator.routes, describing])
    serve(route, async (it) => route.answer(await callOf(route, it)));
  for (const route of routes) {
    serve(route, async (request) => {
      const visitorNow = () =>
        authenticator.visitorOf(request.raw).then((it) => (whole.setup.isReadOnly ? onlyReading(it) : it));
      // Asked first, since the fleet may be whole by the time that a visitor is known who was judged without it.
      const [sync, incomplete] = [whole.source.sync(), whole.whyIncomplete()];
      const visitor = await visitorNow();
      await limits.count(route.method, visitor.user);
      if (incomplete && !visitor.may("view", EVERY_WORKSPACE)) return notYetRead(sync);
      if (incomplete && !WHILE_LOADING.includes(route.path)) throw new HttpError(503, incomplete);
      const dashboard = whole.within(visitor);
      if (!dashboard)
        throw new HttpError(
          403,
          `${visitor.user} may view no workspace that holds anything of Fleet's. An admin can bind the role holdfast-viewer.`,
        );
      return limits.inTurn(visitor.user, request.raw, async () =>
        route.answer({ ...(await callOf(route, request)), visitor, visitorNow, dashboard, whole }),
      );
    });
  }
  api.notFound(() => failure(404, "There is no such route."));
  api.onError((error) => failure(statusOf(error), maskedShapes(error.message)));
  return (request) => api.fetch(request);
}
