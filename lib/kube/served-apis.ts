import pLimit from "p-limit";
import { apiRoot, type KubeClient } from "./client";
import { type ApiGroup, type ApiResources, discover } from "./discovery";

const PARALLEL_REQUESTS = 8;
/** A server from Kubernetes 1.27 on then answers with the resources of all groups at once. */
const AGGREGATED = ["v2", "v2beta1"].map(
  (v) => `application/json;g=apidiscovery.k8s.io;v=${v};as=APIGroupDiscoveryList`,
);

type Resources = NonNullable<ApiResources["resources"]>;

interface AggregatedResource {
  resource: string;
  responseKind?: { kind: string };
  scope: string;
  verbs?: string[];
  subresources?: { subresource: string; responseKind?: { kind: string } }[];
}

interface Groups {
  groups?: ApiGroup[];
  items?: {
    metadata?: { name?: string };
    versions?: { version: string; freshness?: string; resources?: AggregatedResource[] }[];
  }[];
}

/** One version of an API group. `failure` says why its resources are not known. */
export interface ServedApi {
  apiVersion: string;
  resources: Resources;
  failure?: unknown;
}

function flattened({ resource: name, responseKind, scope, verbs, subresources = [] }: AggregatedResource): Resources {
  const namespaced = scope === "Namespaced";
  const below = subresources.map((it) => ({ name: `${name}/${it.subresource}`, kind: it.responseKind?.kind }));
  return [{ name, kind: responseKind?.kind, verbs }, ...below].flatMap(({ kind, ...rest }) =>
    kind ? [{ ...rest, kind, namespaced }] : [],
  );
}

/** A version has no `resources` here if the server did not give them, or cannot vouch for them. */
function versionsIn({ groups, items }: Groups): { apiVersion: string; resources?: Resources }[] | undefined {
  if (groups)
    return groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => ({ apiVersion: groupVersion })));
  return items?.flatMap(({ metadata, versions = [] }) =>
    versions.map(({ version, freshness, resources = [] }) => ({
      apiVersion: metadata?.name ? `${metadata.name}/${version}` : version,
      resources: freshness === "Current" ? resources.flatMap(flattened) : undefined,
    })),
  );
}

/** All that a cluster serves, with each group's preferred version first. */
export async function servedApis(client: KubeClient, isWanted = (_apiVersion: string) => true): Promise<ServedApi[]> {
  const headers = { accept: [...AGGREGATED, "application/json"].join(",") };
  const ask = (path: string) => client.call<Groups>({ method: "GET", path, headers, action: `discover ${path}` });
  const [core, named] = await Promise.all([ask("/api"), ask("/apis")]);
  const others = versionsIn(named);
  if (!others) throw new Error(`The server at ${client.server} does not list its API groups`);
  const versions = [...(versionsIn(core) ?? [{ apiVersion: "v1", resources: undefined }]), ...others];
  const limit = pLimit(PARALLEL_REQUESTS);
  const askAlone = (apiVersion: string) =>
    limit(() => discover<ApiResources>(client, apiRoot(apiVersion))).then(
      ({ resources }) => ({ apiVersion, resources: resources ?? [] }),
      (failure) => ({ apiVersion, resources: [], failure }),
    );
  return Promise.all(
    versions
      .filter(({ apiVersion }) => isWanted(apiVersion))
      .map(({ apiVersion, resources }) => (resources ? { apiVersion, resources } : askAlone(apiVersion))),
  );
}
