import { isRecord } from "@/lib/kube/documents";
import { groupOf } from "@/lib/kube/object";
import { valueAt } from "@/lib/kube/pointer";
import bundled from "./generated/open-api.json";
import probed from "./generated/zero-values.json";
import { kindsIn, SchemaReader } from "./open-api";
import type { Definitions, OpenApiSchema, ProbedFields, Schema, TypeRef } from "./types";

export type { Schema } from "./types";

const DEFINITIONS = bundled.types as Definitions;
const PROBED = probed.types as unknown as ProbedFields;
const BUNDLED_KINDS = kindsIn(DEFINITIONS);
const bundledReader = new SchemaReader(DEFINITIONS, PROBED);

/** The group that held workloads, ingresses and policies before each got its own. */
const FORMER_GROUP = "extensions";

/** For an object of which nothing is known but that it has metadata. */
export const ANY_OBJECT = bundledReader.resource({});

export const isBuiltInGroup = (apiVersion: string) =>
  groupOf(apiVersion) === FORMER_GROUP || BUNDLED_KINDS.some((it) => groupOf(it.apiVersion) === groupOf(apiVersion));

/** The schemas in one of a cluster's `/openapi/v3` documents. The document itself is not kept. */
export function schemasIn(document: unknown): (type: TypeRef) => Schema | undefined {
  const found = valueAt(document, "/components/schemas");
  const definitions = (isRecord(found) ? found : {}) as Definitions;
  const reader = new SchemaReader({ ...DEFINITIONS, ...definitions }, PROBED);
  return lookupIn(
    new Map(kindsIn(definitions).map((type) => [typeText(type), reader.resource(reader.named(type.name))])),
  );
}

const typeText = ({ apiVersion, kind }: TypeRef) => `${apiVersion} ${kind}`;
const lookupIn = (schemas: Map<string, Schema>) => (type: TypeRef) => schemas.get(typeText(type));

/** Undefined when the CRD does not describe that version, or stores whatever it is given. */
export function schemaOfCrd(crd: unknown, apiVersion: string): Schema | undefined {
  const versions = valueAt(crd, "/spec/versions");
  const name = apiVersion.split("/").at(-1);
  const version = Array.isArray(versions) ? versions.find((it) => valueAt(it, "/name") === name) : undefined;
  const root = valueAt(version, "/schema/openAPIV3Schema");
  if (!isRecord(root) || valueAt(crd, "/spec/preserveUnknownFields") === true) return undefined;
  return bundledReader.resource(bundledReader.inline(root as OpenApiSchema));
}

/** For a built-in kind. A version that Kubernetes no longer serves gets its successor's schema, marked as such. */
export function bundledSchema({ apiVersion, kind }: TypeRef): Schema | undefined {
  const group = groupOf(String(apiVersion));
  const versions = BUNDLED_KINDS.filter(
    (it) => it.kind === kind && (group === FORMER_GROUP || groupOf(it.apiVersion) === group),
  );
  const exact = versions.find((it) => it.apiVersion === apiVersion);
  const nearest = exact ?? versions.at(-1);
  return nearest && { ...bundledReader.named(nearest.name), copy: exact ? "same-version" : "other-version" };
}
