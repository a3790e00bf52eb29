import { defineConfig } from "@playwright/test";
import { systemBrowser } from "./scripts/find-browser.js";

export default defineConfig({
  testDir: "e2e/browser",
  globalSetup: "./e2e/browser/support/global-setup.ts",
  // All tests share one demo. A decision cannot be taken back, so those that decide run last, one at a
  // time, and none runs twice.
  workers: 2,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  timeout: 180_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  projects: [
    { name: "reading", testIgnore: "*decisions.spec.ts" },
    { name: "deciding", testMatch: "*decisions.spec.ts", dependencies: ["reading"], workers: 1 },
  ],
  use: {
    viewport: { width: 1366, height: 800 },
    actionTimeout: 45_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: systemBrowser,
      args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
    },
  },
});
