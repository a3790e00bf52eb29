import type { Dashboard } from "./dashboard";

/** Next gives each route its own copy of a module, so the launcher shares the one dashboard through a global. */
const SHARED = Symbol.for("holdfast.dashboard");
const globals = globalThis as { [SHARED]?: Dashboard };

export function shareDashboard(dashboard: Dashboard) {
  globals[SHARED] = dashboard;
}

export function sharedDashboard(): Dashboard {
  const dashboard = globals[SHARED];
  if (!dashboard) throw new Error("Start the dashboard with the holdfast command, not with Next's own.");
  return dashboard;
}

/** Our own refusals keep their status. An API server's 401 must not read as this dashboard's. */
function statusOf(error: unknown) {
  const { status } = error as { status?: number };
  if (status === undefined) return 500;
  return [400, 403, 404, 409, 413].includes(status) ? status : 502;
}

export async function answer(ask: (dashboard: Dashboard) => unknown, status = 200): Promise<Response> {
  const headers = { "cache-control": "no-store" };
  try {
    const body = await ask(sharedDashboard());
    return body instanceof Response ? body : Response.json(body, { status, headers });
  } catch (error) {
    return Response.json({ error: (error as Error).message }, { status: statusOf(error), headers });
  }
}

export const queryOf = (request: Request) => new URL(request.url).searchParams;
