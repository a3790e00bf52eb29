import { isDeepStrictEqual } from "node:util";
import { present, someOf } from "@/lib/base/collections";
import type { Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CONFIG_MAPS, SECRETS } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { dataSourcesOf } from "../references/of-pods";
import { isWorkloadKind, wordsGivenTo } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { entriesOf } from "./entries";

/** Does what the admin has set still reach the program? Helm ignores a value that a chart has renamed, and says nothing. */

/** Anything shorter turns up in a manifest by chance. */
const SHORTEST_TRACED = 4;

function leavesOf(value: unknown, path: string[] = []): { path: string[]; value: unknown }[] {
  if (!isRecord(value)) return value === null || value === undefined ? [] : [{ path, value }];
  return Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...path, key]));
}

const valueAt = (values: unknown, path: string[]) =>
  path.reduce((parent, key) => (isRecord(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined), values);

const textOf = (objects: KubeObject[], hooks: { manifest?: string | null }[] | null | undefined) =>
  JSON.stringify([objects.map((object) => (isA(object, SECRETS) ? entriesOf(object) : object)), hooks]);

/** An empty map among the defaults takes any key. */
function isDropped(path: string[], old: Values | null | undefined, next: Values | null | undefined) {
  const nearest = path.map((_, at) => valueAt(next, path.slice(0, at))).findLast((parent) => parent !== undefined);
  const takesAnyKey = nearest === null || (isRecord(nearest) && !Object.keys(nearest).length);
  return valueAt(old, path) !== undefined && valueAt(next, path) === undefined && !takesAnyKey;
}

function ignoredValues({ upgrade, pairs }: CheckContext): UpgradeFinding[] {
  const { values, rendered, baseline } = upgrade;
  const { record } = baseline;
  const isSameChart = isDeepStrictEqual(record?.chart.metadata.version, rendered.chart.metadata.version);
  if (!record || isSameChart) return [];
  const before = textOf(present(pairs.map((pair) => pair.before)), record.hooks);
  const after = textOf(present(pairs.map((pair) => pair.after)), rendered.hooks);
  const ignored = leavesOf(values).filter(({ path, value }) => {
    const [given, old] = [record.config, record.chart.values].map((layer) => valueAt(layer, path));
    if (!isDeepStrictEqual(given, value) || isDeepStrictEqual(old, value)) return false;
    const text = typeof value === "string" || typeof value === "number" ? JSON.stringify(`${value}`).slice(1, -1) : "";
    const isTraced = text.length >= SHORTEST_TRACED && before.includes(text);
    return isTraced ? !after.includes(text) : isDropped(path, record.chart.values, rendered.chart.values);
  });
  const names = ignored.map(({ path }) => path.join("."));
  if (!names.length) return [];
  return [
    {
      code: "setting-ignored",
      risk: "unknown",
      field: names[0],
      text: `The new chart no longer seems to use ${someOf(names, 5)}, which your values set.`,
      fix: "Look for the new names in the chart's upgrade notes, and rename or remove these values.",
    },
  ];
}

const reads = (workload: KubeObject | undefined, { metadata }: KubeObject) =>
  workload !== undefined &&
  isWorkloadKind(workload) &&
  (wordsGivenTo(workload).includes(metadata.name) ||
    dataSourcesOf(workload).some(({ type, name }) => type === CONFIG_MAPS && name === metadata.name));

function unreadConfigMaps({ pairs, continued, hooks }: CheckContext): UpgradeFinding[] {
  const written = [...present(pairs.map(({ after }) => after)), ...hooks.map(({ object }) => object)];
  return continued
    .filter(({ after }) => isA(after, CONFIG_MAPS) && Object.keys(entriesOf(after)).length)
    .flatMap(({ after: map }) => {
      const hurts = continued.filter(({ before }) => reads(before, map)).map(({ after }) => after);

      if (!hurts.length || written.some((object) => reads(object, map))) return [];
      const text = `${described(map)} stays, and ${someOf(hurts.map(described))} is no longer told to read it.`;
      const fix = "Look in the chart's upgrade notes for where those settings go now.";
      return [{ code: "setting-ignored", risk: "unknown", object: map, hurts, text, fix }];
    });
}

export const checkSettings: UpgradeCheck = (context) => [...ignoredValues(context), ...unreadConfigMaps(context)];
