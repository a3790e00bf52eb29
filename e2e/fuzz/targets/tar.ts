import { Header } from "tar";

const BLOCK = 512;

export function tarOf(files: [path: string, content: Buffer | string][]) {
  const entries = files.flatMap(([path, content]) => {
    const body = Buffer.from(content);
    const header = new Header({ path, size: body.length, type: "File", mode: 0o644, mtime: new Date(0) });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & (BLOCK - 1))];
  });
  return Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]);
}
