import { mergeMaps, parseValues, type Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { type Files, within } from "@/lib/render/files";
import { at, type Edit, edited, type Keys } from "./edits";

/** The values that a chart takes, with those of its subcharts. */
export interface ChartValues {
  defaults: Values;
  /** What its templates read, which need not have a default. */
  read: string[][];
}

function mapIn(files: Files, name: string): Values {
  try {
    return parseValues(files.get(name)?.toString() ?? "");
  } catch {
    return {};
  }
}

export function valuesOfChart(files: Files): ChartValues {
  const texts = [...files].filter(([name]) => name.startsWith("templates/")).map(([, content]) => content.toString());
  const chains = new Set(texts.flatMap((text) => text.match(/(?<=\.Values\.)\w+(\.\w+)*/g) ?? []));
  const read = [...chains].map((chain) => chain.split("."));
  let defaults = mapIn(files, "values.yaml");
  const dependencies = [mapIn(files, "Chart.yaml").dependencies].flat();
  for (const folder of [...files.keys()].flatMap((name) => name.match(/^charts\/[^/]+(?=\/Chart\.yaml$)/) ?? [])) {
    const own = within(files, folder);
    const { name, type } = mapIn(own, "Chart.yaml");
    if (type === "library") continue;
    const listed = dependencies.filter((it) => childOf(it, "name") === name).map((it) => childOf(it, "alias") ?? name);
    const subchart = valuesOfChart(own);
    for (const key of (listed.length ? listed : [name]).map(String)) {
      defaults = mergeMaps({ [key]: subchart.defaults }, defaults);
      read.push(...subchart.read.map((keys) => (keys[0] === "global" ? keys : [key, ...keys])));
    }
  }
  return { defaults, read };
}

/** Helm and Fleet replace a list whole, so an edit inside one sets all of it. */
export function keysSetBy({ keys }: Edit): Keys {
  const depth = keys.findIndex((key) => typeof key === "number");
  return depth < 0 ? keys : keys.slice(0, depth);
}

/** Whether these values have a say at these keys, where they lie over others. */
export const sets = (values: unknown, keys: Keys) =>
  keys.some((_, depth) => {
    const value = at(values, keys.slice(0, depth + 1));
    return value !== undefined && (depth === keys.length - 1 || !isRecord(value));
  });

/** Makes an edit in values that lie over the `inherited` ones. */
export function withValueEdit(own: Values, inherited: Values, edit: Edit): Values {
  const keys = keysSetBy(edit);
  const isInList = keys.length < edit.keys.length;
  const list = at(inherited, keys);
  const whole =
    isInList && at(own, keys) === undefined && Array.isArray(list) ? edited(own, { keys, value: list }) : own;
  const mustUnset = !isInList && edit.value === undefined && list !== undefined;
  return edited(whole, mustUnset ? { keys, value: null } : edit) as Values;
}
