import { apiRoot } from "./client";
import type { ApiGroup, ApiResources, DiscoveryRequest } from "./discovery";

/** What a chart sees of a cluster as `.Capabilities`. */
export interface Capabilities {
  kubeVersion: string;
  /** Only where it is not the version's own number: some providers say "30+". */
  minor?: string;
  /** Sorted, in both of Helm's forms: `apps/v1` and `apps/v1/Deployment`. */
  apiVersions: string[];
}

/** Like Helm, this goes on past a group whose server is down, and then knows its version but not its kinds. */
export async function readCapabilities(ask: DiscoveryRequest): Promise<Capabilities | undefined> {
  const [version, apis] = await Promise.all([
    ask<{ gitVersion: string; minor?: string }>("/version"),
    ask<{ groups: ApiGroup[] }>("/apis"),
  ]);
  if (!version || !apis) return undefined;
  const versions = ["v1", ...apis.groups.flatMap((group) => group.versions.map(({ groupVersion }) => groupVersion))];
  const kinds = await Promise.all(
    versions.map(async (apiVersion) => {
      const served = await ask<ApiResources>(apiRoot(apiVersion)).catch(() => undefined);
      return (served?.resources ?? []).map(({ kind }) => `${apiVersion}/${kind}`);
    }),
  );
  const minor = version.minor?.endsWith("+") ? { minor: version.minor } : {};
  return {
    kubeVersion: version.gitVersion,
    ...minor,
    apiVersions: [...new Set([...versions, ...kinds.flat()])].sort(),
  };
}
