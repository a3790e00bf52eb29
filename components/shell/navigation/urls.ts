export type Params = Record<string, string | number | null | undefined>;

export function withParams(path: string, params: Params = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value && !(name === "page" && value === 1)) query.set(name, String(value));
  }
  return query.size > 0 ? `${path}?${query}` : path;
}

const list = (path: string) => (params?: Params) => withParams(path, params);

/** `id` is a `NAMESPACE/NAME`. */
const segments = (id: string) => id.split("/").map(encodeURIComponent).join("/");

export const urls = {
  overview: "/",
  inbox: list("/inbox"),
  deletions: list("/deletions"),
  deletion: (id: string) => `/deletions/${encodeURIComponent(id)}`,
  upgrades: list("/upgrades"),
  upgrade: (id: string) => `/upgrades/${encodeURIComponent(id)}`,
  versions: list("/upgrades/versions"),
  whatIf: "/upgrades/what-if",
  reviews: list("/reviews"),
  review: (id: string) => `/reviews/${encodeURIComponent(id)}`,
  recovery: list("/recovery"),
  recoveryPoint: (id: string) => `/recovery/${encodeURIComponent(id)}`,
  drift: list("/drift"),
  falseAlarms: list("/drift/false-alarms"),
  acceptedDrift: list("/drift/accepted"),
  ignoreRules: list("/drift/rules"),
  driftRow: (id: string, params?: Params) => withParams(`/drift/${encodeURIComponent(id)}`, params),
  guard: list("/guard"),
  crds: list("/guard/crds"),
  guardPolicy: list("/guard/policy"),
  unfinished: list("/guard/unfinished"),
  releases: list("/releases"),
  releaseValues: list("/releases/values"),
  releaseHooks: list("/releases/hooks"),
  bundles: list("/bundles"),
  bundle: (id: string, params?: Params) => withParams(`/bundles/${segments(id)}`, params),
  deployment: (bundle: string, cluster: string) => `/bundles/${segments(bundle)}/on/${segments(cluster)}`,
  deployments: list("/deployments"),
  clusters: list("/clusters"),
  cluster: (id: string, params?: Params) => withParams(`/clusters/${segments(id)}`, params),
  matrix: list("/matrix"),
  history: list("/history"),
  audit: list("/history/audit"),
  trial: "/history/trial",
  policy: list("/policy"),
};

/** The API mirrors the pages' paths and parameters. */
export const apiUrl = (path: string) => `/api${path}`;
