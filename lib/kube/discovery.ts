import { LRUCache } from "lru-cache";
import { apiRoot, type KubeClient } from "./client";
import { groupOf, type Kind, type Resource } from "./object";
import { kindKey } from "./object-keys";

const LIFETIME_MS = 15 * 60_000;

export interface ApiGroup {
  name: string;
  /** The preferred one first. */
  versions: { groupVersion: string }[];
}

export interface ApiResources {
  resources: { name: string; kind: string; namespaced: boolean; verbs?: string[] }[] | null;
}

export interface Served extends Resource {
  namespaced: boolean;
  /** Whether its status is a subresource. */
  hasStatus?: boolean;
}

export const discover = <T>(client: KubeClient, path: string, query?: Record<string, string>) =>
  client.call<T>({ method: "GET", path, query, action: `discover ${path}` });

/** Which kinds one cluster serves. Only what was found is remembered, since a CRD can come at any time. */
export class Discovery {
  private readonly known = new LRUCache<string, Served>({ max: 2_000, ttl: LIFETIME_MS });
  /** For each API version, the hash of its OpenAPI document when that was last asked for. */
  readonly schemaHashes = new Map<string, string | undefined>();

  /** `ask` makes the request, and gives `undefined` for a path that does not exist. */
  async served({ apiVersion, kind }: Kind, ask: DiscoveryRequest): Promise<Served | undefined> {
    const key = `${apiVersion} ${kind}`;
    const inVersion = async (version: string) => {
      const { resources } = (await ask<ApiResources>(apiRoot(version))) ?? {};
      const found = resources?.find((resource) => resource.kind === kind && !resource.name.includes("/"));
      const hasStatus = resources?.some(({ name }) => name === `${found?.name}/status`);
      return found && { apiVersion: version, kind, plural: found.name, namespaced: found.namespaced, hasStatus };
    };
    if (!/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/.test(apiVersion)) return undefined;
    let served = this.known.get(key);
    if (served) return served;
    served = await inVersion(apiVersion);
    const group = !served && groupOf(apiVersion) ? await ask<ApiGroup>(`/apis/${groupOf(apiVersion)}`) : undefined;
    for (const { groupVersion } of group?.versions ?? []) served ??= await inVersion(groupVersion);
    this.known.set(key, served);
    return served;
  }

  /** In every version, since one that is not served stands for one that is. */
  forget(type: Kind) {
    for (const [key, served] of [...this.known]) if (kindKey(served) === kindKey(type)) this.known.delete(key);
  }
}

export type DiscoveryRequest = <T>(path: string, query?: Record<string, string>) => Promise<T | undefined>;
