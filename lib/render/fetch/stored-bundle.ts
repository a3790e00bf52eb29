import { posix } from "node:path";
import { z } from "zod";
import type { Download } from "./chart";
import { sha256 } from "./digest";
import type { DownloadSession } from "./http";
import { FetchError } from "./limits";
import { parsed, Repository } from "./registry";

const FILE = z.object({
  name: z.string().default(""),
  content: z.string().optional(),
  encoding: z.string().optional(),
});
export const CONTENT = z.object({ resources: z.array(FILE).nullish() });

/** The files of a bundle that Fleet keeps in a registry. Its ID is the start of their hash. */
export async function downloadStoredBundle(session: DownloadSession, reference: string, id: string): Promise<Download> {
  const repository = new Repository(session, posix.join(reference, id));
  const layer = await repository.pull("latest", ["application/fleet.file"], "the bundle");
  const what = `the bundle at ${repository.host}`;
  if (id !== `s-${sha256(layer).slice(0, 61)}`) throw new FetchError(`${what} does not match the digest in its ID`);
  return { files: parsed(CONTENT, layer, what).resources ?? [], notes: [] };
}
