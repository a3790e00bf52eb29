export type Api = (request: Request) => Response | Promise<Response>;

/** Next gives each route its own copy of a module, so the launcher shares the one API through a global. */
const SHARED = Symbol.for("holdfast.api");
const globals = globalThis as { [SHARED]?: Api };

export function shareApi(api: Api) {
  globals[SHARED] = api;
}

export function sharedApi(): Api {
  const api = globals[SHARED];
  if (!api) throw new Error("Start the dashboard with the holdfast command, not with Next's own.");
  return api;
}
