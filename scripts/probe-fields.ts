import { isDeepStrictEqual } from "node:util";
import { SchemaReader } from "@/lib/drift/schema/open-api";
import type { Definitions, ProbedField, ProbedFields, Schema, ZeroValueHandling } from "@/lib/drift/schema/types";
import { childOf } from "@/lib/kube/pointer";
import type { Kind } from "./probe-open-api";
import type { DryRun } from "./probe-recorder";
import { SAMPLES } from "./probe-samples";

/** A type that several kinds share is probed in the first. A bare Pod and a CronJob's template default differently. */
const FIRST_KINDS = ["Deployment", "Job", "PersistentVolumeClaim"];
const ZEROS = { struct: {}, map: {}, list: [], string: "", bytes: "", number: 0, boolean: false, "int-or-string": 0 };

type Path = (string | 0)[];

const zeroOf = ({ type = "" }: { type?: string }) => childOf(ZEROS, type);
const valueAt = (tree: unknown, path: Path) => path.map(String).reduce(childOf, tree);

function withValue(tree: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const child = withValue(childOf(tree, String(key)), rest, value);
  return key === 0 ? [child] : { ...(tree as object), [key]: child };
}

/** Each type below `schema` that is not in `seen`, with a way to reach it. */
function* typesBelow(schema: Schema, path: Path, seen: Set<string>): Generator<{ schema: Schema; path: Path }> {
  if (schema.element) yield* typesBelow(schema.element, [...path, schema.type === "list" ? 0 : "key"], seen);
  if (!schema.name || seen.has(schema.name)) return;
  seen.add(schema.name);
  yield { schema, path };
  for (const [name, field] of schema.fields ?? []) {
    // An object's own metadata must name it, so metadata is probed in a template.
    if (path.length || name !== "metadata") yield* typesBelow(field, [...path, name], seen);
  }
}

function fateOf(zero: unknown, stored: unknown, { type }: Schema): ZeroValueHandling {
  if (stored === undefined || stored === null) return "dropped";
  return type === "struct" || isDeepStrictEqual(stored, zero) ? "stored" : "replaced";
}

/** Sends each field twice, left out and as its zero value, and notes what the server makes of it. */
export async function probeFields(kinds: Kind[], definitions: Definitions, dryRun: DryRun) {
  const probe = async (kind: Kind, path: Path, field: Schema): Promise<ProbedField> => {
    const send = (value: unknown) =>
      dryRun(kind, withValue(SAMPLES[kind.kind], path, value) as Record<string, unknown>);
    const byDefault = valueAt(await send(undefined), path) ?? undefined;
    const zero = field.type === "quantity" ? "0" : zeroOf(field);
    const answer = await send(zero);
    const fate = valueAt(answer, path.slice(0, -1)) ? fateOf(zero, valueAt(answer, path), field) : null;
    return byDefault === undefined ? [fate] : [fate, byDefault];
  };

  const reader = new SchemaReader(definitions, {});
  const rank = ({ kind }: Kind) => (FIRST_KINDS.includes(kind) ? 0 : kind in SAMPLES ? 2 : 1);
  const seen = new Set<string>();
  const probed: ProbedFields = {};
  for (const kind of kinds.toSorted((a, b) => rank(a) - rank(b))) {
    for (const { schema, path } of typesBelow(reader.named(kind.name), [], seen)) {
      const rows: ProbedFields[string] = {};
      for (const [name, field] of schema.fields ?? []) {
        const isIdentity = !path.length && ["apiVersion", "kind", "metadata"].includes(name);
        const hasZero = field.type && field.type !== "time";
        if (hasZero && !isIdentity) rows[name] = await probe(kind, [...path, name], field);
      }
      probed[schema.name as string] = rows;
    }
  }
  return probed;
}
