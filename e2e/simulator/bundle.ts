import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, relative, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import type * as Campaign from "./campaign";
import type { PlantedBug } from "./planted";

/** Bundles the simulator with the product's source, in which a bug may be planted. It runs from the repository's root. */

export function planted(source: string, { name, file, edit: [from, to] }: PlantedBug) {
  const parts = source.split(from);
  if (parts.length !== 2) throw new Error(`"${name}" edits text that ${file} has ${parts.length - 1} times: ${from}`);
  return parts.join(to);
}

const planting = (bug: PlantedBug): Plugin => ({
  name: "planting",
  setup(bundler) {
    let isPlanted = false;
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      if (relative(".", path) !== bug.file) return undefined;
      isPlanted = true;
      return { contents: planted(await readFile(path, "utf8"), bug), loader: "ts" };
    });
    bundler.onEnd(() => (isPlanted ? undefined : { errors: [{ text: `The simulator does not run ${bug.file}` }] }));
  },
});

export async function bundled(bug?: PlantedBug): Promise<typeof Campaign> {
  const folder = await mkdtemp(resolve("node_modules/.simulator-"));
  const outfile = join(folder, "campaign.cjs");
  try {
    await build({
      entryPoints: ["e2e/simulator/campaign.ts"],
      outfile,
      bundle: true,
      platform: "node",
      // Large libraries that it never calls are loaded once, and not with each bundle.
      external: ["proper-lockfile", "semver", "yaml", "zod"],
      logLevel: "error",
      plugins: bug ? [planting(bug)] : [],
    });
    return createRequire(outfile)(outfile);
  } finally {
    await rm(folder, { recursive: true });
  }
}
