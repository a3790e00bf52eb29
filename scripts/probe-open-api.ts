import type { BareServer } from "@/e2e/scenarios/support/bare-server";
import { kindsIn, referenceOf } from "@/lib/drift/schema/open-api";
import type { Definitions, OpenApiSchema } from "@/lib/drift/schema/types";
import type { Resource } from "@/lib/kube/object";

export type Kind = Resource & { name: string; namespaced: boolean };

interface Discovery {
  groupVersion: string;
  resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[];
}

const KEPT = [
  "type",
  "default",
  "x-kubernetes-group-version-kind",
  "x-kubernetes-list-map-keys",
  "x-kubernetes-map-type",
] as const;

/** Drops the prose, and all else that a comparison does not read. */
function trimmed(node: OpenApiSchema, refer: (name: string) => void): OpenApiSchema {
  const { format, items, additionalProperties: values, properties, "x-kubernetes-list-type": listType } = node;
  const $ref = referenceOf(node);
  if ($ref) refer($ref);
  const element = (schema: OpenApiSchema) => ({ ...trimmed(schema, refer), default: undefined });
  // The status of an object is never compared.
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [
    name,
    name === "status" && properties?.metadata ? {} : trimmed(field, refer),
  ]);
  return {
    $ref,
    ...Object.fromEntries(KEPT.map((key) => [key, node[key]])),
    format: node.type === "integer" ? undefined : format,
    "x-kubernetes-list-type": listType === "atomic" ? undefined : listType,
    items: items && element(items),
    additionalProperties: typeof values === "object" ? element(values) : undefined,
    properties: properties && Object.fromEntries(fields),
  };
}

/** Every kind that the server stores, and the definitions that they use. */
export async function readKinds({ read }: BareServer) {
  const { paths } = await read<{ paths: object }>("/openapi/v3");
  const all: Definitions = {};
  const kinds: Kind[] = [];
  for (const path of Object.keys(paths).filter((it) => /^(api|apis\/[^/]+)\/v\d+$/.test(it))) {
    const { schemas } = (await read<{ components: { schemas: Definitions } }>(`/openapi/v3/${path}`)).components;
    Object.assign(all, schemas);
    const { groupVersion, resources } = await read<Discovery>(`/${path}`);
    for (const { name: plural, kind, namespaced, verbs } of resources) {
      const type = kindsIn(schemas).find((it) => it.apiVersion === groupVersion && it.kind === kind);
      if (type && verbs.includes("create") && verbs.includes("list")) kinds.push({ ...type, plural, namespaced });
    }
  }

  const definitions: Definitions = {};
  const wanted = new Set(kinds.map(({ name }) => name));
  for (const name of wanted) definitions[name] = trimmed(all[name] ?? {}, (other) => wanted.add(other));
  return { kinds: kinds.sort((a, b) => (a.name < b.name ? -1 : 1)), definitions };
}
