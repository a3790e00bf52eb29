import { posix } from "node:path";
import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { bundle, deployment, gitRepo } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { defaultBundleName } from "@/lib/fleet/release-name";
import { isInside, layoutOf } from "./layout";
import { gitTrees, prunedDeployments } from "./upstream-uninstalls";

const LONG = "a-folder-whose-name-is-long-enough-for-fleet-to-cut-it-short";
const FOLDERS = [
  "apps",
  "apps/shop",
  "apps/shop/db",
  "apps/shop-web",
  "apps-old",
  "base",
  "base/x",
  "base/Y_1",
  `base/${LONG}`,
];
const PATHS = [
  ".",
  "apps",
  "./apps/",
  "apps/shop",
  "apps-old",
  "base",
  "/base/x",
  "apps/*",
  "base/*",
  "*",
  "*/x",
  "apps/shop*",
  "typo",
];

/** What the git job makes of each folder that the paths match. `git` has each folder's fleet.yaml, or null for none. */
function walksOf(git, paths, version) {
  const folders = new Set(["."]);
  for (const folder of Object.keys(git)) for (let at = folder; at !== "."; at = posix.dirname(at)) folders.add(at);
  const bundleAt = (folder) => ({
    name: git[folder]?.name ?? defaultBundleName("infra", folder, version),
    resources: Object.entries(git)
      .filter(([other]) => isInside(other, folder))
      .map(([other, settings]) => ({
        name: posix.join(posix.relative(folder, other), settings ? "fleet.yaml" : "app.yaml"),
        content: JSON.stringify(settings),
      })),
  });
  return paths
    .map((path) => posix.join(".", path).replace(/\/$/, ""))
    .flatMap((path) =>
      [...folders].filter((folder) => folder === path || (folder !== "." && picomatch.isMatch(folder, path))),
    )
    .map((root) =>
      [...folders].filter((folder) => folder === root || (isInside(folder, root) && git[folder])).map(bundleAt),
    );
}

const repos = fc.record({
  git: fc
    .uniqueArray(fc.tuple(fc.nat(FOLDERS.length - 1), fc.constantFrom("plain", "plain", "pinned", "none")), {
      minLength: 1,
      selector: ([at]) => at,
    })
    .map((entries) =>
      Object.fromEntries(
        entries.map(([at, kind]) => [FOLDERS[at], { plain: {}, pinned: { name: `own-${at}` }, none: null }[kind]]),
      ),
    ),
  paths: fc.uniqueArray(fc.constantFrom(...PATHS), { minLength: 1, maxLength: 3 }),
});

function predicted({ git, paths }, to, hasFiles) {
  const made = new Map(
    walksOf(git, paths, "v0.3.9")
      .flat()
      .map(({ name, resources }) => [name, resources]),
  );
  const fleet = new Fleet([
    gitRepo("infra", { paths }),
    ...[...made.keys()].flatMap((name) => [bundle(name), deployment(name)]),
  ]);
  const trees = gitTrees(fleet, ({ metadata }) => layoutOf(hasFiles ? made.get(metadata.name) : undefined), "v0.3.9");
  const deletions = prunedDeployments(fleet, trees, { from: "v0.3.9", to });
  const named = (some) => [...new Set(some.map((deletion) => deletion.deployment.metadata.name))].sort();
  return {
    existing: [...made.keys()].sort(),
    certain: named(deletions.filter(({ verdict }) => verdict.certainty === "will")),
    possible: named(deletions),
  };
}

const RUNS = { seed: 1, numRuns: 100 };
const lacks = (walk, name) => !walk.some((made) => made.name === name);

test.each([true, false])(
  "v0.3.10: what will go does go, and nothing goes unannounced (files known: %s)",
  (hasFiles) => {
    fc.assert(
      fc.property(repos, (repo) => {
        const { existing, certain, possible } = predicted(repo, "v0.3.10", hasFiles);
        const walks = walksOf(repo.git, repo.paths, "v0.3.10");
        const deleted = existing.filter((name) => walks.some((walk) => lacks(walk, name)));
        expect(deleted).toEqual(expect.arrayContaining(certain));
        expect(possible).toEqual(expect.arrayContaining(deleted));
      }),
      RUNS,
    );
  },
);

test.each([true, false])("v0.3.11 raises no alarm while git has every bundle (files known: %s)", (hasFiles) => {
  fc.assert(
    fc.property(repos, (repo) => {
      expect(predicted(repo, "v0.3.11", hasFiles).possible).toEqual([]);
    }),
    RUNS,
  );
});

test("v0.6.0: a bundle that will be renamed is, and with no wildcard or pinned path none is missed", () => {
  fc.assert(
    fc.property(repos, (repo) => {
      const { existing, certain, possible } = predicted(repo, "v0.6.0", true);
      const deleted = existing.filter((name) => lacks(walksOf(repo.git, repo.paths, "v0.6.0").flat(), name));
      expect(deleted).toEqual(expect.arrayContaining(certain));
      if (!repo.paths.join().includes("*")) expect(possible).toEqual(deleted);
    }),
    RUNS,
  );
});
