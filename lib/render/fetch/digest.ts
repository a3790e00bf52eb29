import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { FetchError, MIB } from "./limits";

const KEPT_MIB = 64;

export const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest("hex");

/** `digest` is `ALGORITHM:HEX`. */
export function verified(data: Buffer, digest: string, what: string) {
  const [algorithm = "", expected] = digest.toLowerCase().split(":");
  if (!["md5", "sha1", "sha256", "sha512"].includes(algorithm))
    throw new FetchError(`the digest of ${what} is of an unknown kind`);
  if (createHash(algorithm).update(data).digest("hex") !== expected)
    throw new FetchError(`${what} does not match its digest`);
  return data;
}

const downloads = new LRUCache<string, Buffer, () => Promise<Buffer>>({
  maxSize: KEPT_MIB * MIB,
  sizeCalculation: (data) => data.length + 1,
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context }) => context(),
});

/** What has a digest cannot change, so it is downloaded once for each `asker`: an address, and the credentials for it. */
export const downloadOnce = (asker: object, digest: string, what: string, download: () => Promise<Buffer>) =>
  downloads.forceFetch(sha256(JSON.stringify([asker, digest])), {
    context: async () => verified(await download(), digest, what),
  });
