import { defineConfig } from "vitest/config";

/** These replace a module, so each needs the others loaded anew. */
const MOCKING = ["lib/kube/transport.test.ts"];

/** With these, CI would take over 20 minutes, so they run only with `npm run test:campaigns`. */
const CAMPAIGNS = ["chart", "faults", "large-fleet", "many-clusters", "random-changes"].map(
  (name) => `e2e/scenarios/${name}.test.ts`,
);

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    globalSetup: "./lib/render/programs.fixture.ts",
    // `holdfast snapshot` would otherwise leave its key in the home folder.
    env: { XDG_STATE_HOME: `${import.meta.dirname}/node_modules/.cache/state` },
    experimental: { fsModuleCache: true },
    projects: [
      {
        extends: true,
        test: { name: "seeded", include: ["e2e/{fuzz,simulator}/*.test.ts"], maxWorkers: 2, testTimeout: 30_000 },
      },
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{lib,components,sandbox,scripts}/**/*.test.ts"],
          exclude: MOCKING,
          // Loading the modules for each file anew takes as long as the tests do.
          isolate: false,
          restoreMocks: true,
          maxWorkers: 2,
          testTimeout: 30_000,
        },
      },
      { extends: true, test: { name: "unit-mocking", include: MOCKING, maxWorkers: 2, testTimeout: 30_000 } },
      {
        extends: true,
        test: {
          name: "scenarios",
          include: ["e2e/scenarios/*.test.ts"],
          exclude: process.env.CAMPAIGNS ? [] : CAMPAIGNS,
          // Each file starts several API servers, and spends about a third of its time waiting.
          maxWorkers: 2,
          isolate: false,
          sequence: { groupOrder: 1 },
          testTimeout: 180_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 60_000, interval: 200 } },
        },
      },
    ],
  },
});
