import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { InputError } from "@/lib/kube/errors";
import { PACKAGE_ROOT } from "@/lib/package-root";

/** Next's handler of the built pages and routes. */
export async function pages(hostname: string, port: number) {
  if (!existsSync(join(PACKAGE_ROOT, ".next", "BUILD_ID")))
    throw new InputError("The pages have not been built. Run: npm run build");
  const { default: next } = await import("next");
  // Next listens for upgrades on the server that it is given. This one never listens, so none can bypass the checks.
  const app = next({ dir: PACKAGE_ROOT, hostname, port, httpServer: createServer() });
  await app.prepare();
  return app.getRequestHandler();
}
