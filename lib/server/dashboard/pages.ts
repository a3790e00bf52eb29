import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import type createApp from "next";
import { InputError } from "@/lib/base/errors";
import { PACKAGE_ROOT } from "@/lib/base/package-root";

/** The built pages, with the part of Next that serves them. */
const dir = join(PACKAGE_ROOT, "dist", "web");
const manifest = join(dir, ".next", "required-server-files.json");

/** Next's handler of the built pages and routes. */
export async function pages(hostname: string, port: number) {
  if (!existsSync(manifest)) throw new InputError("The pages have not been built. Run: npm run build");
  const load = createRequire(manifest);
  // As in Next's own standalone server. That part of Next cannot read a next.config.js.
  Object.assign(process.env, {
    NODE_ENV: "production",
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(load(manifest).config),
  });
  const next: typeof createApp = load("next");
  // Next listens for upgrades on the server that it is given. This one never listens, so none can bypass the checks.
  const app = next({ dir, hostname, port, httpServer: createServer() });
  await app.prepare();
  return app.getRequestHandler();
}
