import { defineConfig } from "@playwright/test";
import { systemBrowser } from "./scripts/find-browser.js";

const FEATURES_OFF = [
  // A full Chromium loads two pages for its address bar in each test's window, which costs as much as the test's own.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  // The flag replaces Playwright's own. These are the ones from there that change navigation or call other hosts.
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "DestroyProfileOnBrowserClose",
  "HttpsUpgrades",
  "HttpsFirstBalancedModeAutoEnable",
  "PaintHolding",
  "LensOverlay",
  "MediaRouter",
  "AimEnabled",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PreconnectToSearch",
];

/** These never look at the demo, so they can have the second worker while the first one decides. */
const ON_SNAPSHOTS = ["large-*.spec.ts", "snapshot.spec.ts"];

/** With it, CI would take over 20 minutes, so it runs only with `npm run test:campaigns`. */
const CAMPAIGNS = process.env.CAMPAIGNS ? [] : ["accessibility.spec.ts"];

export default defineConfig({
  testDir: "e2e/browser",
  globalSetup: "./e2e/browser/support/global-setup.ts",
  // All tests share one demo. A decision cannot be taken back, so those that decide run last, one at a
  // time, and none runs twice.
  workers: 2,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  timeout: 300_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  projects: [
    { name: "reading", testIgnore: ["*decisions.spec.ts", ...ON_SNAPSHOTS, ...CAMPAIGNS] },
    { name: "deciding", testMatch: "*decisions.spec.ts", dependencies: ["reading"], workers: 1 },
    { name: "snapshots", testMatch: ON_SNAPSHOTS, dependencies: ["reading"], workers: 1 },
  ],
  use: {
    viewport: { width: 1366, height: 800 },
    // With no GPU, a spinner takes the processor from what it waits for.
    contextOptions: { reducedMotion: "reduce" },
    actionTimeout: 45_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: systemBrowser,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--disable-gpu",
        // No page lives long enough to repay a process for drawing, or the optimising compilers.
        "--in-process-gpu",
        "--js-flags=--no-turbofan --no-maglev",
        `--disable-features=${FEATURES_OFF.join(",")}`,
      ],
    },
  },
});
