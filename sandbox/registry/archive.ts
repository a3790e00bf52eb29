import { gzipSync } from "node:zlib";
import { Header } from "tar";

const BLOCK = 512;

/** A .tgz of these files, by their paths. */
export function archiveOf(files: Record<string, string | Buffer | { linkTo: string }>) {
  const entries = Object.entries(files).flatMap(([path, file]) => {
    const linkpath = typeof file === "object" && "linkTo" in file ? file.linkTo : undefined;
    const data = Buffer.from(linkpath ? "" : (file as string));
    const header = Buffer.alloc(BLOCK);
    const type = linkpath ? "SymbolicLink" : "File";
    new Header({ path, type, linkpath, mode: 0o644, size: data.length, mtime: new Date(0) }).encode(header);
    return [header, data, Buffer.alloc(-data.length & (BLOCK - 1))];
  });
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]));
}
