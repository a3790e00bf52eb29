import { LRUCache } from "lru-cache";
import { apiRoot, type KubeClient } from "./client";
import { groupOf, type Kind, type Resource } from "./object";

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
}

export const discover = <T>(client: KubeClient, path: string, query?: Record<string, string>) =>
  client.call<T>({ method: "GET", path, query, action: `discover ${path}` });

/** Which kinds one cluster serves. Only what was found is remembered, since a CRD can come at any time. */
export class Discovery {
  private readonly known = new LRUCache<string, Served>({ max: 2_000, ttl: LIFETIME_MS });

  /** `ask` makes the request, and gives `undefined` for a path that does not exist. */
  async served({ apiVersion, kind }: Kind, ask: DiscoveryRequest): Promise<Served | undefined> {
    const key = `${apiVersion} ${kind}`;
    const inVersion = async (version: string) => {
      const { resources } = (await ask<ApiResources>(apiRoot(version))) ?? {};
      const found = resources?.find((resource) => resource.kind === kind && !resource.name.includes("/"));
      return found && { apiVersion: version, kind, plural: found.name, namespaced: found.namespaced };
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

  forget({ apiVersion, kind }: Kind) {
    this.known.delete(`${apiVersion} ${kind}`);
  }
}

export type DiscoveryRequest = <T>(path: string, query?: Record<string, string>) => Promise<T | undefined>;
