import { unique } from "@/lib/base/collections";
import type { Capabilities } from "@/lib/kube/capabilities";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";

/** The cluster once the CRDs among these objects are deployed. */
export function withCrds(capabilities: Capabilities, objects: KubeObject[]): Capabilities {
  const added = objects.flatMap((object) => {
    const spec = isA(object, CRDS) ? object.spec : undefined;
    const served = (spec?.versions ?? [])
      .filter((version) => version.served)
      .map(({ name }) => `${spec?.group}/${name}`);
    return served.flatMap((apiVersion) => [apiVersion, `${apiVersion}/${spec?.names?.kind}`]);
  });
  return added.length
    ? { ...capabilities, apiVersions: unique([...capabilities.apiVersions, ...added]).sort() }
    : capabilities;
}
