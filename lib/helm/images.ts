import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { unique } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { below } from "@/lib/kube/pointer";
import { parseManifest, partsOf } from "./manifest";

/** The container images that objects name, and those of a release's manifest. */

const LONGEST_IMAGE = 512;
const MOST_IMAGES = 200;
/** Of the documents that name an image. The gate reads every release record too, and must stay quick. */
const MOST_PARSED = { parts: 500, characters: 2 ** 21 };
const DEEPEST = 20;

const CONTAINERS = /^(initContainers|containers)$/;
/** Where custom resources such as Prometheus and CloudNativePG's Cluster have their image. */
const OPERATORS_FIELD = /^\/spec\/image(Name)?$/;
const RUNS_NOTHING = /^(CustomResourceDefinition|ConfigMap|Secret)$/;

export interface ImageField {
  path: string;
  image: string;
}

function fieldsBelow(value: unknown, path: string, keys: string[]): ImageField[] {
  if (typeof value === "string") {
    const isImage = (keys.at(-1) === "image" && CONTAINERS.test(keys.at(-3) ?? "")) || OPERATORS_FIELD.test(path);
    return isImage && value.trim() ? [{ path, image: value.trim() }] : [];
  }
  if (typeof value !== "object" || value === null || keys.length > DEEPEST) return [];
  return Object.entries(value).flatMap(([key, child]) => fieldsBelow(child, below(path, key), [...keys, key]));
}

/** In any kind that has a list of containers. */
export const imageFieldsOf = (object: unknown): ImageField[] =>
  isRecord(object) && !RUNS_NOTHING.test(String(object.kind)) ? fieldsBelow(object.spec, "/spec", []) : [];

export const imagesOf = (object: unknown) => imageFieldsOf(object).map(({ image }) => image);

/** Not masked. Equal ones are one object, so nobody may change it. */
export interface ReleaseImages {
  names: string[];
  /** The release's Helm values that are a part of those names, each at its place. They tell what must be masked. */
  values?: unknown;
  /** Set when the manifest may name more. */
  isPartial?: boolean;
}

const NAMES_AN_IMAGE = /\bimage(Name)?["']?\s*:/;
const WHOLE_ON_ITS_LINE = /^[\s-]*image(Name)?: ["']?\w[\w./:@-]*["']?\s*$/;
const KIND = /^kind: ["']?(\w+)/m;

type Found = Pick<ReleaseImages, "names" | "isPartial">;

const FOUND = new LRUCache<string, Found>({ max: 10_000 });
const SHARED = new LRUCache<string, ReleaseImages>({ maxSize: 2 ** 22, sizeCalculation: (_, key) => key.length });

/** A chart's workload differs a little on each cluster. It is parsed again only if the lines with its images differ. */
function foundIn(part: string, chart: string): Found {
  const lines = part.split("\n").filter((line) => NAMES_AN_IMAGE.test(line));
  const telling = lines.every((line) => WHOLE_ON_ITS_LINE.test(line)) ? [KIND.exec(part)?.[1], lines] : part;
  const key = createHash("sha256")
    .update(JSON.stringify([chart, telling]))
    .digest("base64");
  const known = FOUND.get(key);
  if (known) return known;
  const { objects, unreadable } = parseManifest(part);
  if (unreadable) return { names: [], isPartial: true };
  const all = objects.flatMap(imagesOf);
  const names = all.filter(({ length }) => length <= LONGEST_IMAGE).slice(0, MOST_IMAGES);
  // A piece of a text keeps the whole manifest in memory, and a copy does not.
  const found = { names: structuredClone(names), isPartial: names.length < all.length };
  FOUND.set(key, found);
  return found;
}

/** Texts shorter than this are never masked within another. */
const SHORTEST_VALUE = 5;

function valuesWithin(text: string, value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null) {
    const written = String(value).trim();
    return written.length >= SHORTEST_VALUE && text.includes(written) ? value : undefined;
  }
  if (depth > DEEPEST) return undefined;
  const kept = Object.entries(value)
    .map(([key, child]) => [key, valuesWithin(text, child, depth + 1)])
    .filter(([, child]) => child !== undefined);
  return kept.length ? Object.fromEntries(kept) : undefined;
}

/** Hooks are left out, since they do not keep running. */
export function releaseImages(manifest: string | null | undefined, config: unknown, chart = ""): ReleaseImages {
  const parts = partsOf(manifest).filter(
    (part) => !RUNS_NOTHING.test(KIND.exec(part)?.[1] ?? "") && NAMES_AN_IMAGE.test(part),
  );
  let characters = 0;
  const read = parts.filter((part, at) => {
    characters += part.length;
    return at < MOST_PARSED.parts && characters <= MOST_PARSED.characters;
  });
  const found = read.map((part) => foundIn(part, chart));
  const all = unique(found.flatMap(({ names }) => names)).sort();
  const names = all.slice(0, MOST_IMAGES);
  const isPartial = read.length < parts.length || names.length < all.length || found.some((one) => one.isPartial);
  const values = names.length ? valuesWithin(names.join("\n"), config) : undefined;
  const key = JSON.stringify({ names, values, isPartial: isPartial || undefined });
  const images = SHARED.get(key) ?? (JSON.parse(key) as ReleaseImages);
  SHARED.set(key, images);
  return images;
}
