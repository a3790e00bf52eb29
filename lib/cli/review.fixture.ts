import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeEach, vi } from "vitest";
import { stringify } from "yaml";
import { objectsToApply } from "@/lib/analysis/forecast/what-if/input";
import {
  cluster,
  controller,
  deployment,
  gitRepo,
  object,
  PROD,
  release,
  storage,
} from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { writeSnapshotFolder } from "@/lib/kube/snapshot-files";
import { buildBundles } from "@/lib/render/fleet-apply";
import { readCheckout } from "@/lib/render/fleet-checkout";
import { reviewSourcesIn } from "@/lib/render/fleet-job";
import { findFleet } from "@/lib/render/fleet-program";
import { fleetProgram } from "@/sandbox/fleet-program/build.fixture";
import { holdfast } from "./main";

/** The GitRepo `infra`, with a `shop` that has a claim and a chart `web`, on prod-1 and prod-2. */

const [CLAIM, VOLUME] = storage("shop/data");
const page = (text) => object("ConfigMap", "web/page", { data: { text } });
const manifestOf = ({ apiVersion, kind, metadata: { name }, data }) => ({ apiVersion, kind, metadata: { name }, data });

export const webOptions = (text, more = {}) =>
  stringify({ defaultNamespace: "web", helm: { values: { text } }, ...more });

export const FILES = {
  "README.md": "Our fleet\n",
  "apps/shop/fleet.yaml": "defaultNamespace: shop\n",
  "apps/shop/claim.yaml": stringify(manifestOf(CLAIM)),
  "apps/web/fleet.yaml": webOptions("hello"),
  "apps/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "apps/web/templates/page.yaml": stringify(manifestOf(page("TEXT"))).replace("TEXT", "{{ .Values.text | quote }}"),
};
export const REMOTE = "https://git.example.com/acme/infra";
const SPEC = { repo: REMOTE, branch: "main", paths: ["apps"], targets: [PROD] };
const CLUSTERS = ["prod-1", "prod-2"];

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false", ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

/** `null` removes a file or a folder. */
export function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    if (content === null) rmSync(join(root, name), { recursive: true });
    else writeFileSync(join(root, name), content);
  }
  return root;
}

export function commit(root) {
  git(root, "add", "--all");
  git(root, "commit", "--allow-empty", "--message", "A change");
  return git(root, "rev-parse", "HEAD");
}

/** Gives the tests of one file their folders, and the `fleet` program: Fleet's own if `FLEET_BIN` is set. */
export async function reviewing() {
  const scratch = mkdtempSync(join(tmpdir(), "holdfast-test-"));
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));
  // These tests may themselves run for a pull request.
  beforeEach(() => {
    for (const name of ["GITHUB_BASE_REF", "GITHUB_EVENT_PATH", "CI_MERGE_REQUEST_IID"]) vi.stubEnv(name, "");
  });
  afterEach(() => vi.unstubAllEnvs());
  const folder = (files = {}) => write(mkdtempSync(join(scratch, "folder-")), files);
  const program = await findFleet(fleetProgram(scratch), undefined);

  /** A clone of `FILES`, with these changes committed. */
  function checkout(changes = {}) {
    const root = write(folder(FILES), changes);
    git(root, "init", "--initial-branch", "main");
    git(root, "remote", "add", "origin", "git@git.example.com:acme/infra.git");
    commit(root);
    return root;
  }

  const repoWith = (spec = {}) => gitRepo("infra", { ...SPEC, ...spec });
  const jobOf = (repo) => reviewSourcesIn(new Fleet([repo])).gitRepos[0];

  async function bundlesOf(root, repo = repoWith(), more = {}) {
    const { bundles } = await buildBundles(jobOf(repo), { program, checkout: await readCheckout(root), ...more });
    return objectsToApply(bundles);
  }

  const deployed = await bundlesOf(checkout());
  const helm = { values: { text: "hello" } };

  /** The fleet once `FILES` is deployed. */
  function snapshot({ repo = repoWith(), version = program.version, others = [] } = {}) {
    const root = join(folder(), "snapshot");
    const save = (name, objects) => writeSnapshotFolder(root, name, { objects, gaps: [], exhaustive: true });
    save(undefined, [
      controller(version),
      repo,
      ...others,
      ...deployed.map((bundle) => ({ ...bundle, metadata: { ...bundle.metadata, uid: bundle.metadata.name } })),
      ...CLUSTERS.flatMap((on) => [
        cluster(on),
        deployment("infra-apps-shop", { on, objects: [CLAIM] }),
        deployment("infra-apps-web", { on, objects: [page("hello")], options: { defaultNamespace: "web", helm } }),
      ]),
    ]);
    for (const name of CLUSTERS)
      save(`fleet-default/${name}`, [
        release("shop/infra-apps-shop", [manifestOf(CLAIM)]),
        CLAIM,
        VOLUME,
        release("web/infra-apps-web", [manifestOf(page("hello"))], { config: helm.values }),
        page("hello"),
      ]);
    return root;
  }

  /** Runs `holdfast review`. A refusal gives `refusal` in place of a status. */
  async function run(...args) {
    const [out, aside] = ["log", "error"].map((name) => vi.spyOn(console, name).mockImplementation(() => {}));
    const ended = await holdfast(["review", "--fleet", program.path, ...args]).then(
      (status) => ({ status }),
      (error) => ({ refusal: error.message }),
    );
    const [output, log] = [out, aside].map(({ mock }) => mock.calls.join("\n"));
    for (const spy of [out, aside]) spy.mockRestore();
    return { ...ended, output, log, ...(args.includes("--json") && output && JSON.parse(output)) };
  }

  const usual = snapshot();
  /** On the usual snapshot, unless the arguments name another. */
  const review = (root, ...args) => run(root, "--snapshot", usual, ...args);
  return { program, folder, checkout, repoWith, bundlesOf, snapshot, usual, run, review };
}
