import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Parser } from "tar";
import type { BundleFile } from "@/lib/fleet/types";
import { ignoredAmong } from "./ignore";
import { FetchError, LIMITS, MIB } from "./limits";

const unreadable = () => new FetchError("the archive is not a whole .tgz file");

/** The files of a .tgz by their paths. Nothing is written to disk. */
export async function unpack(archive: Buffer) {
  const tar = await promisify(gunzip)(archive, { maxOutputLength: LIMITS.unpackedMiB * MIB }).catch(({ code }) => {
    if (code !== "ERR_BUFFER_TOO_LARGE") throw unreadable();
    throw new FetchError(`the archive unpacks to more than the limit of ${LIMITS.unpackedMiB} MiB`);
  });
  // The parser would unpack a second layer of compression, with no limit.
  if (tar.toString("latin1", 257, 262) !== "ustar" || tar[0] === 0x1f) throw unreadable();
  return new Promise<Map<string, Buffer>>((resolve, reject) => {
    const files = new Map<string, Buffer>();
    const parser = new Parser({ strict: true, zstd: false, brotli: false });
    parser.on("entry", (entry) => {
      if (entry.type === "Directory") return entry.resume();
      if (entry.type !== "File") return reject(new FetchError("the archive holds a link or a device"));
      if (files.size === LIMITS.files)
        return reject(new FetchError(`the archive holds more than the limit of ${LIMITS.files} files`));
      const chunks: Buffer[] = [];
      entry.on("end", () => files.set(posix.join("/", entry.path).slice(1), Buffer.concat(chunks)));
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    });
    parser.on("error", () => reject(unreadable()));
    parser.on("end", () => resolve(files));
    parser.end(tar);
  });
}

/** What the agent keeps of a download: nothing hidden, so no `.helmignore`, and nothing that a `.fleetignore` names. */
export function bundleFiles(files: Map<string, Buffer>, folder: string): BundleFile[] {
  const isIgnored = ignoredAmong(files);
  return [...files]
    .filter(([path]) => !/(^|\/)\./.test(path) && !isIgnored(path))
    .map(([path, data]) => ({
      name: `${folder}/${path}`,
      ...(isUtf8(data) ? { content: data.toString() } : { content: data.toString("base64"), encoding: "base64" }),
    }));
}
