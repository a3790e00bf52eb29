import { diffArrays } from "diff";
import { isRecord } from "@/lib/kube/documents";
import type { Edit, Keys } from "./edits";

/** Values that a chart puts into a longer text, such as an argument, a line of a file or an image. */

const MOST_EDITS = 200;
const tokensOf = (text: string) => text.split(/([^\w.-])/).filter(Boolean);

/** The old text with one of its changes, for each of them. Nothing when the two have too little in common. */
export function singleChanges(old: string, wanted: string): string[] {
  const runs = diffArrays(tokensOf(old), tokensOf(wanted), { maxEditLength: MOST_EDITS }) ?? [];
  let change = 0;
  const numbered = runs.map((run) => ({ ...run, change: run.added || run.removed ? change : change++ }));
  const changes = new Set(numbered.filter(({ added, removed }) => added || removed).map((run) => run.change));
  return [...changes].map((chosen) =>
    numbered
      .filter((run) => (run.change === chosen ? !run.removed : !run.added))
      .flatMap((run) => run.value)
      .join(""),
  );
}

const MOST_OCCURRENCES = 50;
const isWordAt = (text: string, at: number) => /\w/.test(text.charAt(at));

/** What `part` must become, if `old` has it and differs from `wanted` nowhere else. */
export function replacementOf(part: string, old: string, wanted: string) {
  let from = old.indexOf(part);
  for (let seen = 0; part && from >= 0 && seen < MOST_OCCURRENCES; seen++, from = old.indexOf(part, from + 1)) {
    const [start, end] = [old.slice(0, from), old.slice(from + part.length)];
    const isCut = part.length < 3 && (isWordAt(old, from - 1) || isWordAt(end, 0));
    if (!isCut && wanted.length >= start.length + end.length && wanted.startsWith(start) && wanted.endsWith(end))
      return wanted.slice(start.length, wanted.length - end.length);
  }
  return undefined;
}

/** Helm prints a larger number in exponent form. */
const LARGEST_PRINTED = 999_999;

/** The text in the type of the value that it replaces, where it reads back the same. */
export function typedLike(old: unknown, text: string): unknown[] {
  if (typeof old === "boolean" && /^(true|false)$/.test(text)) return [text === "true"];
  if (typeof old !== "number" || String(Number(text)) !== text || !Number.isFinite(Number(text))) return [text];
  return Math.abs(Number(text)) > LARGEST_PRINTED ? [Number(text), text] : [Number(text)];
}

export function imageParts(image: string) {
  const [, name = "", tag = "", digest = ""] = image.match(/^(.*?)(?::([\w][\w.-]*))?(?:@(.+))?$/) ?? [];
  const [, registry = "", repository = name] = name.match(/^([^/]*[.:][^/]*|localhost)\/(.+)$/) ?? [];
  return { name, registry, repository, tag, digest };
}

const REPOSITORY_KEYS = ["repository", "repo", "image", "name"];

/** For a map of values that may stand for an image. `isOwn` tells whether it names the old one's repository. */
export function imageEdits(keys: Keys, map: unknown, oldImage: string, wantedImage: string) {
  if (!isRecord(map)) return undefined;
  const repositoryKey = REPOSITORY_KEYS.find((key) => typeof map[key] === "string");
  const tagKey = ["tag", "imageTag", "version"].find((key) => key in map);
  if (!repositoryKey || !(tagKey || repositoryKey === "repository")) return undefined;
  const [old, wanted] = [imageParts(oldImage), imageParts(wantedImage)];
  const hasRegistry = "registry" in map && (Boolean(map.registry) || map[repositoryKey] !== old.name);
  const changed: [string, string, string][] = [
    ["registry", hasRegistry ? old.registry : "", hasRegistry ? wanted.registry : ""],
    [repositoryKey, hasRegistry ? old.repository : old.name, hasRegistry ? wanted.repository : wanted.name],
    [tagKey ?? "tag", old.tag, wanted.tag || old.tag],
    ["digest", old.digest, wanted.digest],
  ];
  const edits = changed.flatMap(([key, was, value]): Edit[] =>
    was === value ? [] : [{ keys: [...keys, key], value }],
  );
  return { edits, isOwn: Boolean(map[repositoryKey]) && old.name.endsWith(String(map[repositoryKey])) };
}
