import type { KubeClient } from "./client";
import { discover } from "./discovery";
import { servedApis } from "./served-apis";

/** What a chart sees of a cluster as `.Capabilities`. */
export interface Capabilities {
  kubeVersion: string;
  /** Only where it is not the version's own number: some providers say "30+". */
  minor?: string;
  /** Sorted, in both of Helm's forms: `apps/v1` and `apps/v1/Deployment`. */
  apiVersions: string[];
}

/** Like Helm, this goes on past a group whose server is down, and then knows its version but not its kinds. */
export async function readCapabilities(client: KubeClient): Promise<Capabilities> {
  const [version, apis] = await Promise.all([
    discover<{ gitVersion: string; minor?: string }>(client, "/version"),
    servedApis(client),
  ]);
  const names = apis.flatMap(({ apiVersion, resources }) => [
    apiVersion,
    ...resources.map(({ kind }) => `${apiVersion}/${kind}`),
  ]);
  const minor = version.minor?.endsWith("+") ? { minor: version.minor } : {};
  return {
    kubeVersion: version.gitVersion,
    ...minor,
    apiVersions: [...new Set(names)].sort(),
  };
}
