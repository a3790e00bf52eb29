import { stringify } from "yaml";
import { z } from "zod";
import type { ComparePatch } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";

export interface Operation {
  op: string;
  path: string;
  value: string;
}

/** An entry of `diff.comparePatches` as Fleet's agent holds it: what is left out is empty. */
export interface Rule {
  index: number;
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
  jsonPointers: string[];
  operations: Operation[];
}

// Fleet's reader turns a number or a boolean into text where it wants text.
const text = z
  .union([z.string(), z.number(), z.boolean()])
  .nullish()
  .transform((value) => String(value ?? ""));

const listOf = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

/** Go matches the names of fields whatever their case. */
function fields<T extends z.ZodRawShape>(shape: T) {
  const known = (key: string) => Object.keys(shape).find((name) => name.toLowerCase() === key.toLowerCase()) ?? key;
  const renamed = (map: object) => Object.fromEntries(Object.entries(map).map(([key, value]) => [known(key), value]));
  return z.preprocess((value) => (isRecord(value) ? renamed(value) : (value ?? {})), z.object(shape));
}

const ENTRY = fields({
  apiVersion: text,
  kind: text,
  namespace: text,
  name: text,
  jsonPointers: listOf(text),
  operations: listOf(fields({ op: text, path: text, value: text })),
});

/** The rule, or the field that has the wrong type. That is empty when the entry itself is no map. */
export function readRule(entry: unknown, index: number): Rule | { wrongField: string } {
  const { data, error } = ENTRY.safeParse(entry);
  return data ? { ...data, index } : { wrongField: error.issues[0]?.path.join(".") ?? "" };
}

export const entriesOf = (rules: readonly ComparePatch[] | undefined): unknown[] => (Array.isArray(rules) ? rules : []);

export const readRules = (rules: readonly ComparePatch[] | undefined) =>
  entriesOf(rules)
    .map(readRule)
    .filter((rule): rule is Rule => "index" in rule);

export const isIgnore = ({ op }: Operation) => op === "ignore";

export const editsOf = (rule: Rule) => rule.operations.filter((operation) => !isIgnore(operation));

/** People count from 1. */
export const ruleName = ({ index }: Pick<Rule, "index">) => `entry ${index + 1} of diff.comparePatches`;

const withoutEmpty = (map: object) => Object.fromEntries(Object.entries(map).filter(([, value]) => value?.length));

/** As one would write it in `fleet.yaml`. */
export const entryOf = ({ apiVersion, kind, namespace, name, jsonPointers, operations }: Partial<Rule>) =>
  withoutEmpty({ apiVersion, kind, namespace, name, jsonPointers, operations: operations?.map(withoutEmpty) });

/** Fleet reads YAML 1.1, where a bare `on` or `no` is no text. */
export const yamlOf = (value: unknown) => stringify(value, { compat: "yaml-1.1", lineWidth: 0 });
