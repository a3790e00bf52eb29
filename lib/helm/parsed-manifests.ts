import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { sum } from "@/lib/base/collections";
import { type Manifest, parseManifest, partsOf } from "./manifest";
import type { ReleaseRecord } from "./release";

/** Parsing is most of a check's work, and most clusters and revisions have the same documents. Nobody may change them. */
const PARSED = new LRUCache<string, Manifest>({ maxSize: 32 * 2 ** 20 });

export function parsedPart(part: string): Manifest {
  const key = createHash("sha256").update(part).digest("hex");
  const parsed = PARSED.get(key) ?? parseManifest(part);
  PARSED.set(key, parsed, { size: part.length + 1 });
  return parsed;
}

export function manifestOf({ manifest }: ReleaseRecord): Manifest {
  const parts = partsOf(manifest).map(parsedPart);
  return {
    objects: parts.flatMap(({ objects }) => objects),
    unreadable: sum(parts.map(({ unreadable }) => unreadable)),
  };
}
