import { unique } from "@/lib/base/collections";
import { apiRoot, type KubeClient } from "@/lib/kube/client";
import { type ApiGroup, type ApiResources, discover } from "@/lib/kube/discovery";
import { ignoring } from "@/lib/kube/errors";
import { type Resource, resource } from "@/lib/kube/object";
import type { Crd } from "@/lib/kube/resources";
import { NAMES_SHOWN, type ObjectCount } from "./at-risk";
import type { Policy } from "./policy";

/** One short page, however many there are. */
export async function countObjects(client: KubeClient, type: Resource): Promise<ObjectCount> {
  const first = [];
  for await (const { items, remaining, isLast } of client.pages(type, { metadataOnly: true, limit: NAMES_SHOWN })) {
    first.push(...items);
    if (isLast) break;
    if (first.length) return { first, count: remaining === undefined ? undefined : first.length + remaining };
  }
  return { first, count: first.length };
}

/** The stored version needs no conversion webhook, which may be the very thing that is being uninstalled. */
export function typeOfCrd({ spec }: Crd): Resource {
  const served = spec?.versions?.filter((version) => version.served) ?? [];
  const version = served.find(({ storage }) => storage) ?? served[0];
  if (!spec || !version) throw new Error("none of its versions is served");
  return resource(`${spec.group}/${version.name}`, spec.names.kind, spec.names.plural);
}

export function partsOf(name: string) {
  const [plural = "", ...group] = name.split(".");
  return { plural, group: group.join(".") };
}

/** The resource with a name such as `issuers.cert-manager.io`, unless the cluster does not serve it. */
export async function typeNamed(client: KubeClient, name: string): Promise<Resource | undefined> {
  const { plural, group } = partsOf(name);
  const versions = group
    ? (await discover<ApiGroup>(client, `/apis/${group}`).catch(ignoring(404)))?.versions
    : [{ groupVersion: "v1" }];
  for (const { groupVersion } of versions ?? []) {
    const { resources } = await discover<ApiResources>(client, apiRoot(groupVersion));
    const found = resources?.find((candidate) => candidate.name === plural);
    if (found) return resource(groupVersion, found.kind, plural);
  }
  return undefined;
}

export async function typesIn(client: KubeClient, { rules }: Policy): Promise<Map<string, Resource | undefined>> {
  const types = new Map<string, Resource | undefined>();
  for (const name of unique(rules.flatMap(({ refuse, whileAny }) => [refuse, ...whileAny])))
    types.set(name, await typeNamed(client, name));
  return types;
}
