import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The headless shell comes first, since it takes less of the processor. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

/** The system's Chromium. Without one, Playwright uses its own. */
export const systemBrowser =
  process.env.CHROMIUM ||
  NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name))).find(
    existsSync,
  );

if (process.argv[1] === import.meta.filename && !systemBrowser) {
  const { status } = spawnSync("npx", ["playwright", "install", "chromium"], { stdio: "inherit" });
  if (status !== 0) console.error("The browser tests need Chromium. Install it, or name it in CHROMIUM.");
  process.exit(status ?? 1);
}
