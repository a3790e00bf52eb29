export interface TypeRef {
  apiVersion: string;
  kind: string;
}

/** What the API server does with a field's zero value: `false`, `0`, `""`, `[]` or `{}`. */
export type ZeroValueHandling = "dropped" | "stored" | "replaced";

/** What the API server does with the zero value, if it could be probed, and the default, if there is one. */
export type ProbedField = [ZeroValueHandling | null, unknown?];

/** By schema type and field. */
export type ProbedFields = Record<string, Record<string, ProbedField>>;

/** What a comparison needs to know of a value. Schemas can refer to themselves, so one is not JSON. */
export interface Schema {
  /** Absent when the value may be anything. */
  type?: "struct" | "map" | "list" | "string" | "number" | "boolean" | "quantity" | "int-or-string" | "bytes" | "time";
  /** The name in OpenAPI, which only Kubernetes' own types have here. */
  name?: string;
  fields?: Map<string, Schema>;
  /** Of each item of a list, or each value of a map. */
  element?: Schema;
  /** The fields that identify an item of a list. Empty for a set, and absent when position does. */
  keys?: string[];
  /** A struct or map that is written and owned as a whole. */
  atomic?: boolean;
  /** A struct that keeps the fields that it does not list. */
  open?: boolean;
  default?: unknown;
  zero?: ZeroValueHandling;
  /** On a whole object's schema that is not the cluster's own: Holdfast's copy of this version, or of another. */
  copy?: "same-version" | "other-version";
}

/** The part of an OpenAPI v3 schema that is read. */
export interface OpenApiSchema {
  $ref?: string;
  allOf?: OpenApiSchema[];
  type?: string;
  format?: string;
  pattern?: string;
  default?: unknown;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema | boolean;
  items?: OpenApiSchema;
  "x-kubernetes-group-version-kind"?: { group: string; version: string; kind: string }[];
  "x-kubernetes-embedded-resource"?: boolean;
  "x-kubernetes-int-or-string"?: boolean;
  "x-kubernetes-list-type"?: string;
  "x-kubernetes-list-map-keys"?: string[];
  "x-kubernetes-map-type"?: string;
  "x-kubernetes-patch-merge-key"?: string;
  "x-kubernetes-patch-strategy"?: string;
  "x-kubernetes-preserve-unknown-fields"?: boolean;
}

export type Definitions = Record<string, OpenApiSchema>;
