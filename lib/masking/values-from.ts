import { present } from "@/lib/base/collections";
import type { DeploymentOptions } from "@/lib/fleet/types";
import { parseHelmYaml, type Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { CONFIG_MAPS, type ConfigMap, SECRETS } from "@/lib/kube/resources";
import { secretLeaves } from "./secret-values";

/** The ConfigMaps and Secrets that these options take values from. One that `isCopied` comes from the management cluster. */
export const valuesSources = ({ helm, downstreamResources }: DeploymentOptions = {}) =>
  (helm?.valuesFrom ?? [])
    .flatMap(({ configMapKeyRef, secretKeyRef }) =>
      present([
        configMapKeyRef && { ...configMapKeyRef, type: CONFIG_MAPS as Resource },
        secretKeyRef && { ...secretKeyRef, type: SECRETS as Resource },
      ]),
    )
    .map((source) => ({
      ...source,
      key: source.key || "values.yaml",
      isCopied: downstreamResources?.some(
        ({ kind, name }) => name === source.name && kind.toLowerCase() === source.type.kind.toLowerCase(),
      ),
    }));

/**
 * The keys that any `valuesFrom` names, in whatever namespace. Another bundle often deploys such an object, and it must
 * be masked alike there and on the cluster, or it would seem to have drifted.
 */
export class ValuesKeys {
  private readonly keys: Set<string>;

  constructor(options: (DeploymentOptions | undefined)[]) {
    const sources = options.flatMap((each) => valuesSources(each));
    this.keys = new Set(sources.map(({ type, name, key }) => [type.kind, name, key].join("/")));
  }

  /** As the agent reads `text`, if it is under such a key and is a map. */
  valuesAt({ kind, metadata }: KubeObject, key: string, text: string): Values | undefined {
    if (!this.keys.has([kind, metadata.name, key].join("/"))) return undefined;
    try {
      const [values = {}] = parseHelmYaml(text);
      return isRecord(values) && text ? values : undefined;
    } catch {
      return undefined;
    }
  }

  secretsIn(object: KubeObject): string[] {
    const isSecret = isA(object, SECRETS);
    if (!isSecret && !isA(object as KubeObject, CONFIG_MAPS)) return [];
    return Object.entries((object as ConfigMap).data ?? {}).flatMap(([key, stored]) => {
      const text = Buffer.from(String(stored), isSecret ? "base64" : "utf8").toString();
      return secretLeaves(this.valuesAt(object, key, text), isSecret);
    });
  }
}
