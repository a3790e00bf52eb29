import { present } from "@/lib/base/collections";
import { TELLING_VERDICTS } from "@/lib/drift/constants";
import type { Located } from "@/lib/drift/types";
import { compareValues } from "@/lib/drift/values/compare";
import { compareData, drift, judgePlainly, located } from "@/lib/drift/values/data";
import { withChangedDefaults } from "@/lib/drift/values/merge";
import type { Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey, refKey } from "@/lib/kube/object-keys";
import { isAtOrBelow } from "@/lib/kube/pointer";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import { CHANGES } from "@/lib/plan/constants";
import { refOf } from "@/lib/plan/object-outcomes";
import type { Change, ChangedPart, Plan } from "@/lib/plan/types";
import { objectOf, type Pair } from "@/lib/plan/upgrade/pairs";

/** The two sides of each thing that an upgrade changes. They hold secret values, and stay in this process. */

export interface ValuesVersion {
  values: Values;
  defaults: Values;
}

export interface ObjectSides {
  before?: KubeObject;
  after?: KubeObject;
  differences: Located[];
}

export interface PartVersions {
  labels: { before: string; after: string };
  allSecrets: ReleaseSecrets[];
  /** Set when the new version is by someone who may not read secrets: its own secret values, which `allSecrets` lacks. */
  proposed?: string[];
  /** By the id of the part. */
  objects: Map<string, ObjectSides>;
  values: { before: ValuesVersion; after: ValuesVersion };
}

export const VALUES_PART = "values";

const FLEETS_OWN = /^objectset\.rio\.cattle\.io\//;

/** Fleet stamps every object with its bundle, and writes manifests again in its own way. */
function asWritten(object: KubeObject | undefined): KubeObject | undefined {
  if (!object) return undefined;
  const entries = Object.entries(object.metadata).flatMap(([field, value]) => {
    if (!isRecord(value)) return value === null || value === undefined ? [] : [[field, value]];
    const own = Object.entries(value).filter(([name]) => !FLEETS_OWN.test(name));
    return own.length ? [[field, Object.fromEntries(own)]] : [];
  });
  return { ...object, metadata: Object.fromEntries(entries) };
}

function sidesOf({ unknown, doubt, ...pair }: Pair): ObjectSides {
  const [before, after] = [asWritten(pair.before), asWritten(pair.after)];
  const whole = { path: "", left: before, right: after };
  if (doubt) return { before, after, differences: [located(whole, { verdict: "unknown", reason: doubt })] };
  if (!before || !after) return { before, after, differences: [located(whole, drift("Only one version has it."))] };
  const differences = compareData(whole, (field) =>
    unknown?.paths.some((path) => isAtOrBelow(field.path, path))
      ? { verdict: "unknown", reason: unknown.reason }
      : judgePlainly(field),
  );
  return { before, after, differences };
}

function changeOf({ before, after, differences }: ObjectSides, isKept: boolean): Change | undefined {
  if (!differences.length) return undefined;
  if (differences.every(({ verdict }) => verdict === "unknown")) return "unknown";
  if (!after) return isKept ? "kept" : "deleted";
  return before ? "changed" : "added";
}

function valuesChange({ before, after }: PartVersions["values"]) {
  const trees = withChangedDefaults([before.values, after.values], [before.defaults, after.defaults]);
  const differences = compareValues(...trees, { defaults: { left: before.defaults, right: after.defaults } });
  return differences.some(({ verdict }) => TELLING_VERDICTS.includes(verdict));
}

/** Most telling first. */
export function partsOf(plan: Plan, pairs: Record<"object" | "hook", Pair[]>, values: PartVersions["values"]) {
  const kept = new Set(plan.objects.filter(({ outcome }) => outcome === "kept").map(refKey));
  const all = (["object", "hook"] as const).flatMap((group) =>
    pairs[group].map((pair) => {
      const object = objectOf(pair);
      const sides = sidesOf(pair);
      const change = changeOf(sides, group === "object" && kept.has(objectKey(object)));
      return change && { part: { ...refOf(object), id: `${group} ${objectKey(object)}`, group, change }, sides };
    }),
  );
  const changed = present(all);
  const ofValues = { apiVersion: "", kind: "Values", namespace: "", name: "values", id: VALUES_PART } as const;
  const parts: ChangedPart[] = [
    ...changed.map(({ part }) => part),
    ...(valuesChange(values) ? [{ ...ofValues, group: "values", change: "changed" } as const] : []),
  ];
  return {
    parts: parts.sort((a, b) => CHANGES.indexOf(a.change) - CHANGES.indexOf(b.change) || a.id.localeCompare(b.id)),
    unchanged: all.length - changed.length,
    objects: new Map(changed.map(({ part, sides }) => [part.id, sides])),
  };
}
