import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import type { Definitions, OpenApiSchema, ProbedField, ProbedFields, Schema, TypeRef } from "./types";

export const OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
const KUBERNETES_TYPE = /^io\.k8s\.(api|apimachinery|apiextensions-apiserver|kube-aggregator)\./;
/** OpenAPI says nothing of these unions, which in practice hold a schema. */
const SCHEMA_OR_OTHER = /(?<=\.JSONSchemaProps)Or(Array|Bool|StringArray)$/;
/** A CRD has no quantity type. Its generators write an int-or-string whose pattern lists the suffixes. */
const QUANTITY_PATTERN = /KMGTPE/;

const FORMATS = new Map<unknown, Schema["type"]>([
  ["byte", "bytes"],
  ["date-time", "time"],
  ["int-or-string", "int-or-string"],
]);
const SCALARS = new Map<unknown, Schema["type"]>([
  ["string", "string"],
  ["integer", "number"],
  ["number", "number"],
  ["boolean", "boolean"],
]);

export function referenceOf(node: OpenApiSchema) {
  const reference = node.$ref ?? node.allOf?.[0]?.$ref;
  return typeof reference === "string" ? reference.split("/").at(-1)?.replace(SCHEMA_OR_OTHER, "") : undefined;
}

/** Each kind that the definitions describe, with the name of its definition. */
export const kindsIn = (definitions: Definitions): (TypeRef & { name: string })[] =>
  Object.entries(definitions).flatMap(([name, definition]) =>
    [definition?.["x-kubernetes-group-version-kind"] ?? []]
      .flat()
      .map(({ group, version, kind }) => ({ apiVersion: group ? `${group}/${version}` : version, kind, name })),
  );

function keysOf(list: OpenApiSchema) {
  const { "x-kubernetes-list-type": type, "x-kubernetes-list-map-keys": keys } = list;
  if (type === "map" && Array.isArray(keys)) return keys;
  if (type) return type === "set" ? [] : undefined;
  const mergeKey = list["x-kubernetes-patch-merge-key"];
  if (mergeKey) return [mergeKey];
  return list["x-kubernetes-patch-strategy"] === "merge" ? [] : undefined;
}

/** Turns OpenAPI into schemas, and adds what a probe found out about Kubernetes' own types. */
export class SchemaReader {
  private readonly read = new Map<string, Schema>();

  constructor(
    private readonly definitions: Definitions,
    private readonly probed: ProbedFields,
  ) {}

  named(name: string): Schema {
    const known = this.read.get(name);
    if (known) return known;
    const definition = childOf(this.definitions, name) as OpenApiSchema | undefined;
    const isOwn = KUBERNETES_TYPE.test(name);
    if (isOwn && name.endsWith(".Quantity")) return { type: "quantity" };
    if (!definition || (isOwn && definition.type === "object" && !definition.properties)) return {};
    if (!isOwn || !definition.properties) {
      this.read.set(name, {});
      this.read.set(name, this.inline(definition));
      return this.named(name);
    }
    // Stored before its fields are read, since they may lead back to it.
    const fields = new Map<string, Schema>();
    this.read.set(name, { type: "struct", name, fields, atomic: definition["x-kubernetes-map-type"] === "atomic" });
    for (const [field, node] of Object.entries(definition.properties)) {
      fields.set(field, this.ownField(node, childOf(this.probed[name], field) as ProbedField | undefined));
    }
    return this.named(name);
  }

  /** A whole object. Whatever its schema says, the API server treats its metadata like any other's. */
  resource(schema: Schema): Schema {
    if (schema.name) return schema;
    const fields = new Map(schema.fields).set("metadata", this.named(OBJECT_META));
    for (const field of ["apiVersion", "kind"]) fields.set(field, { type: "string" });
    return { type: "struct", fields, open: schema.open || !schema.fields };
  }

  inline(node: OpenApiSchema | boolean | undefined): Schema {
    if (!node || typeof node !== "object") return {};
    const reference = referenceOf(node);
    const shape = reference ? this.named(reference) : this.shapeOf(node);
    const mapType = node["x-kubernetes-map-type"];
    return {
      ...(node["x-kubernetes-embedded-resource"] ? this.resource(shape) : shape),
      ...(mapType && { atomic: mapType === "atomic" }),
      default: node.default,
    };
  }

  private ownField(node: OpenApiSchema, [handling, probedDefault]: ProbedField = [null]): Schema {
    const schema = this.inline(node);
    // Storage cannot tell an empty list or map from none, nor a Go field that is no pointer from its zero value.
    const isAlwaysUnset = schema.type === "list" || schema.type === "map" || node.default === "" || node.default === 0;
    const isEmbedded = isRecord(node.default);
    const zero = handling !== "replaced" && (isAlwaysUnset || isEmbedded) ? "dropped" : (handling ?? undefined);
    return { ...schema, zero, default: probedDefault ?? schema.default };
  }

  private shapeOf(node: OpenApiSchema): Schema {
    if (node["x-kubernetes-int-or-string"]) {
      return { type: QUANTITY_PATTERN.test(node.pattern ?? "") ? "quantity" : "int-or-string" };
    }
    if (node.type === "array") return { type: "list", element: this.inline(node.items), keys: keysOf(node) };
    if (node.type !== "object" && !node.properties) return { type: FORMATS.get(node.format) ?? SCALARS.get(node.type) };
    if (node.additionalProperties && !node.properties) {
      return { type: "map", element: this.inline(node.additionalProperties) };
    }
    const fields = new Map(Object.entries(node.properties ?? {}).map(([name, field]) => [name, this.inline(field)]));
    const open = Boolean(node["x-kubernetes-preserve-unknown-fields"] || node.additionalProperties);
    return { type: "struct", fields, open };
  }
}
