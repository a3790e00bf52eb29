import { chmodSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { create } from "tar";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { digestsOfFiles } from "@/lib/analysis/forecast/what-if/bundle-contents";
import { gitRepo, PROD } from "@/lib/analysis/pending/world.fixture";
import { openSource } from "@/lib/cluster/open";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { apiOf } from "@/lib/server/api/serve";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { COMMENT_MARKER } from "./comment";
import { commit, FILES, git, REMOTE, reviewing, webOptions, write } from "./review.fixture";

/** These run the stand-in for `fleet`, or Fleet's own program if FLEET_BIN is set. */
const { program, folder, checkout, repoWith, bundlesOf, snapshot, usual, run, review } = await reviewing();

/** With no gate, some versions of Fleet may uninstall whatever they update. */
const HARMLESS = isWithin(program.version, VERSIONS.deletingOnFailedUpdate) ? "unknown" : "routine";
const BOTH = ["prod-1", "prod-2"];
const inShort = ({ plans }) =>
  plans.map(({ action, bundle, cluster, risk }) => `${action} ${bundle} ${cluster.split("/")[1]} ${risk}`);
const onBoth = (action, bundle, risk) => BOTH.map((name) => `${action} infra-apps-${bundle} ${name} ${risk}`);
const SHOP_GOES = onBoth("uninstall", "shop", "data-loss");
const shopAt = (path) => ({
  [`${path}/fleet.yaml`]: FILES["apps/shop/fleet.yaml"],
  [`${path}/claim.yaml`]: FILES["apps/shop/claim.yaml"],
});
const withSpec = (spec) => ["--snapshot", snapshot({ repo: repoWith(spec) })];

function script(body) {
  const version = `[ "$1" = --version ] && echo "fleet version ${program.version} (HEAD)" && exit`;
  const file = join(folder({ fleet: `#!/bin/sh\n${version}\n${body}\n` }), "fleet");
  chmodSync(file, 0o755);
  return file;
}

async function listening(answer) {
  const server = createServer(answer);
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe("a checkout", () => {
  test("with no change to a bundle has no plan", async () => {
    const found = await review(checkout({ "README.md": "Other words" }), "--json");
    expect(found).toMatchObject({ status: 0, plans: [], installs: [], notes: [], risk: "routine", log: "" });
  });

  test("that lacks a folder uninstalls it", async () => {
    const found = await review(checkout({ "apps/shop": null }), "--json");
    expect(inShort(found)).toEqual(SHOP_GOES);
    expect(found).toMatchObject({ status: 1, headline: "Merging this deletes infra-apps-shop on 2 clusters" });
  });

  test("with a renamed folder uninstalls the old bundle, and the remedy keeps it", async () => {
    const root = checkout({ "apps/shop": null, ...shopAt("apps/store") });
    const { status, output } = await review(root);
    expect(status).toBe(1);
    expect(output).toContain("infra-apps-store on fleet-default/prod-2");
    expect(output).toMatch(/To avoid it:\n.*"name: infra-apps-shop"/);
    commit(write(root, { "apps/store/fleet.yaml": "name: infra-apps-shop\ndefaultNamespace: shop\n" }));
    expect(await review(root, "--json")).toMatchObject({ status: 0, plans: [], installs: [] });
  });

  test("with other values has one diff for both clusters", async () => {
    const { status, output } = await review(checkout({ "apps/web/fleet.yaml": webOptions("goodbye") }), "--markdown");
    expect(status).toBe(HARMLESS === "routine" ? 0 : 1);
    expect(output).toMatch(/^## Merging this upgrades infra-apps-web on 2 clusters/);
    expect(output.match(/^\+ {2}text: "?goodbye/gm)).toHaveLength(1);
  });

  test("with a new folder installs it, which fails only the strictest check", async () => {
    const root = checkout({
      "apps/new/fleet.yaml": "{}",
      "apps/new/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }",
    });
    const found = await review(root, "--json");
    expect(found.installs).toEqual(
      BOTH.map((name) => ({ bundle: "infra-apps-new", cluster: `fleet-default/${name}` })),
    );
    expect([found.status, (await review(root, "--fail-on", "routine")).status]).toEqual([0, 1]);
  });

  test("is read by the GitRepo's globs, and no further", async () => {
    const root = checkout({ "apps/shop": null, ...shopAt("elsewhere/shop") });
    const found = await review(root, "--json", ...withSpec({ paths: ["/a*/s*", "apps/w?b"] }));
    expect([inShort(found), found.installs]).toEqual([SHOP_GOES, []]);
    const withSlash = await review(checkout(), "--json", ...withSpec({ paths: ["apps/s*/", "apps/web/"] }));
    expect(inShort(withSlash)).toEqual(SHOP_GOES);
  });

  test("with a target customization changes only that cluster", async () => {
    const targetCustomizations = [{ name: "two", clusterName: "prod-2", helm: { values: { text: "two" } } }];
    const found = await review(
      checkout({ "apps/web/fleet.yaml": webOptions("hello", { targetCustomizations }) }),
      "--json",
    );
    expect(inShort(found)).toEqual([`upgrade infra-apps-web prod-2 ${HARMLESS}`]);
  });

  test("loses the bundle of a path that no longer exists", async () => {
    const paths = ["apps/shop", "apps/web"];
    expect(inShort(await review(checkout({ "apps/shop": null }), "--json", ...withSpec({ paths })))).toEqual(SHOP_GOES);
  });

  test("with no bundle left loses them all, although the job then fails", async () => {
    const found = await review(checkout({ apps: null }), "--json");
    expect(found.plans.map(({ action }) => action)).toEqual(Array(4).fill("uninstall"));
    expect(found.notes[0]).toContain("prunes every Bundle that it has, and then fails");
  });

  test("with a broken fleet.yaml cannot be judged, and its comment says so", async () => {
    const found = await review(
      checkout({ "apps/shop": null, "apps/web/fleet.yaml": "helm: [" }),
      "--markdown",
      "--fail-on",
      "never",
    );
    expect(found.refusal).toMatch(
      /^fleet apply failed for GitRepo fleet-default\/infra: cannot read apps\/web\/fleet.yaml.*prunes nothing/,
    );
    expect(found.output).toMatch(/^## What merging this does is unknown\n\n\*\*🟡 Unknown/);
    expect(found.output).toContain(COMMENT_MARKER);
  });

  test("may have a broken fleet.yaml that the job does not read", async () => {
    expect(await review(checkout({ "drafts/fleet.yaml": "helm: [" }), "--json")).toMatchObject({
      status: 0,
      plans: [],
    });
  });

  test("that goes into a branch which no GitRepo follows reaches nothing on GitHub", async () => {
    const event = JSON.stringify({ pull_request: { base: { ref: "part-1" } } });
    vi.stubEnv("GITHUB_EVENT_PATH", join(folder({ event }), "event"));
    expect(await review(checkout({ "apps/shop": null }), "--json")).toMatchObject({
      status: 0,
      headline: "Merging this into part-1 reaches no GitRepo",
      risk: "routine",
      plans: [],
      notes: [expect.stringContaining("fleet-default/infra follows the branch main")],
    });
  });

  test("that lacks a folder of the GitRepo's `bundles` fails the job, which prunes nothing", async () => {
    const bundles = [{ base: "apps/shop" }, { base: "apps/web" }];
    const found = await review(checkout({ "apps/shop": null }), "--json", ...withSpec({ bundles }));
    expect(found).toMatchObject({ refusal: expect.stringMatching(/apps\/shop.*prunes nothing/), output: "" });
  });
});

describe("the Bundles", () => {
  test("have the GitRepo's labels, targets and options", async () => {
    const options = { serviceAccount: "deployer", keepResources: true, deleteNamespace: true, paused: true };
    const correctDrift = { enabled: true, force: true, keepFailHistory: true };
    const repo = repoWith({ ...options, correctDrift, forceSyncGeneration: 3, targetNamespace: "forced" });
    repo.metadata.labels = { team: "a", "example.com/tier": "1" };
    const root = checkout();
    const [{ metadata, spec }] = await bundlesOf(root, repo);
    expect(spec).toMatchObject({ ...options, correctDrift, forceSyncGeneration: 3, namespace: "forced" });
    expect(spec).toMatchObject({ targets: [PROD], targetRestrictions: [PROD] });
    expect(metadata.namespace).toBe("fleet-default");
    expect(metadata.labels).toEqual({
      ...repo.metadata.labels,
      "fleet.cattle.io/repo-name": "infra",
      "fleet.cattle.io/commit": git(root, "rev-parse", "HEAD"),
    });
  });

  test("of `bundles` take its option files, and ignore `paths`", async () => {
    const bundles = [{ base: "apps/web", options: "a:b.yaml" }];
    const root = checkout({ "apps/web/a:b.yaml": "name: blue\ndefaultNamespace: blue" });
    expect(await bundlesOf(root, repoWith({ bundles, targets: [] }))).toMatchObject([
      { metadata: { name: "blue" }, spec: { defaultNamespace: "blue", targets: [{ clusterGroup: "default" }] } },
    ]);
  });

  test("have what a commit would have, and the checkout stays as it is", async () => {
    const root = checkout({ ".gitignore": "ignored.yaml" });
    write(root, { "apps/shop/ignored.yaml": "a: 1", "apps/shop/new.yaml": "a: 1", "apps/shop/claim.yaml": null });
    const state = () =>
      readdirSync(root, { recursive: true }).map((name) => [name, statSync(join(root, name)).mtimeMs]);
    const before = state();
    const [shop] = await bundlesOf(root);
    expect(shop.spec.resources.map(({ name }) => name)).toEqual(["new.yaml"]);
    await review(root, "--fleet", script("rm -r apps; touch made; exit 3"));
    expect(state()).toEqual(before);
  });

  test("have each file as it is stored, since Fleet's clone applies no attributes", async () => {
    const stored = { "a.txt": "one\ntwo\n", "b.txt": "$Id$\n", "c.txt": "a pointer\n", "d.txt": "" };
    const root = checkout({ ".gitattributes": "*.yaml eol=crlf\na.txt eol=crlf\nb.txt ident\nc.txt filter=large\n" });
    git(root, "config", "filter.large.smudge", "tr a-z A-Z");
    git(root, "config", "filter.large.clean", "tr A-Z a-z");
    commit(write(join(root, "apps/shop"), stored));
    rmSync(join(root, "apps"), { recursive: true });
    git(root, "checkout", "--", "apps");
    for (const name of ["a.txt", "b.txt", "c.txt"])
      expect(readFileSync(join(root, "apps/shop", name), "utf8")).not.toBe(stored[name]);
    symlinkSync("a.txt", join(root, "apps/shop/link.txt"));
    git(root, "add", "apps/shop/link.txt");
    write(root, { "apps/shop/d.txt": "edited" });
    const [shop] = await bundlesOf(root);
    expect(Object.fromEntries(shop.spec.resources.map(({ name, content }) => [name, content]))).toEqual({
      ...stored,
      "d.txt": "edited",
      "link.txt": stored["a.txt"],
      "claim.yaml": FILES["apps/shop/claim.yaml"],
    });
  });

  test("are built from the repository's root, wherever in it the command runs", async () => {
    const root = write(checkout(), { "README.md": "Edited" });
    const found = await review(join(root, "apps/web"), "--json", "--gitrepo", "fleet-default/infra");
    expect(found).toMatchObject({ status: 0, plans: [], notes: [expect.stringContaining("not committed")] });
  });

  test("can come from a folder that is not in git", async () => {
    const root = folder(FILES);
    expect((await review(root)).refusal).toContain("--gitrepo NAMESPACE/NAME");
    expect(await review(root, "--json", "--gitrepo", "fleet-default/infra")).toMatchObject({ status: 0, plans: [] });
  });

  test("are not built from part of a checkout, which would read as an uninstall", async () => {
    const sparse = checkout();
    git(sparse, "sparse-checkout", "set", "apps/web");
    expect((await review(sparse)).refusal).toContain("git sparse-checkout disable");

    const root = checkout({ "apps/shop": null });
    const module = folder(shopAt("."));
    git(module, "init");
    commit(module);
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", module, "apps/shop");
    commit(root);
    expect(await review(root, "--json")).toMatchObject({ status: 0, plans: [] });
    git(root, "submodule", "deinit", "apps/shop");
    expect((await review(root)).refusal).toContain("The submodule apps/shop is not checked out");
  });

  test("of a branch that is behind come with a note", async () => {
    const root = checkout();
    const repo = { ...repoWith(), status: { commit: commit(root) } };
    git(root, "checkout", "HEAD^");
    const { notes } = await review(root, "--json", "--snapshot", snapshot({ repo }));
    expect(notes).toEqual([expect.stringContaining("Merge or rebase first")]);
  });

  test("have no file from outside the checkout", async () => {
    const outside = join(folder({ "private.yaml": "word: private-word" }), "private.yaml");
    const upwards = `${"../".repeat(12)}${outside}`;
    const options = [
      `helm: { chart: ., valuesFiles: ["${upwards}"] }`,
      `targetCustomizations: [{ helm: { VALUESFILES: ["${upwards}"] } }]`,
      `helm: { chart: "${join(outside, "..")}" }`,
      `helm: { chart: "file://${outside}" }`,
    ];
    for (const text of options)
      await expect(bundlesOf(folder({ "apps/fleet.yaml": text }))).rejects.toThrow("outside the checkout");
    const hidden = folder({ "apps/fleet.yaml": `${options[0]}\n---\n[` });
    await expect(bundlesOf(hidden)).rejects.toThrow("cannot read apps/fleet.yaml");

    const root = folder(FILES);
    symlinkSync(outside, join(root, "not-read"));
    symlinkSync("claim.yaml", join(root, "apps/shop/again.yaml"));
    expect((await bundlesOf(root))[0].spec.resources).toHaveLength(2);
    symlinkSync(outside, join(root, "apps/shop/link.yaml"));
    await expect(bundlesOf(root)).rejects.toThrow("fleet apply failed");
  });

  test("are refused if they hold the token", async () => {
    vi.stubEnv("HOLDFAST_TOKEN", "the-token-of-this-test-run");
    const { refusal } = await review(checkout({ "apps/shop/a.txt": "the-token-of-this-test-run" }));
    expect(refusal).toContain("hold the token in HOLDFAST_TOKEN");
  });

  describe("with --helm-secrets", () => {
    const KEY = "-----BEGIN KEY-----\nthe-first-line-of-the-key\nthe-second-line-of-the-key\n-----END KEY-----\n";
    const helmSecrets = folder({
      "charts/username": "the-robot-that-downloads",
      "charts/password": "hunter2\n",
      "keys/ssh-privatekey": KEY,
      "paths/secrets-path.yaml": `apps/web:\n  password: a password by path\n  sshPrivateKey: ${btoa("a key by its path")}`,
    });
    const built = (content) => bundlesOf(folder({ ...FILES, "apps/shop/a.txt": content }), repoWith(), { helmSecrets });

    test.each([
      ["a short password as a file", "hunter2\n", "charts/password"],
      ["a key of several lines", `key:\n${KEY.replace(/^/gm, "  ")}`, "keys/ssh-privatekey"],
      ["a password by path", "is a password by path, too", "paths/secrets-path.yaml"],
      ["a key by path", "a key by its path", "paths/secrets-path.yaml"],
    ])("are refused if they hold %s", (_, content, file) =>
      expect(built(content)).rejects.toThrow(`hold a secret from ${file} in --helm-secrets`),
    );

    // The stand-in reads every file as text.
    test.runIf(process.env.FLEET_BIN)("are refused if they hold one in an archive", () =>
      expect(built(gzipSync(`${KEY}${"-".repeat(500)}`))).rejects.toThrow("keys/ssh-privatekey"),
    );

    test("may hold the user's name, or a short password by chance", async () =>
      expect(await built("the-robot-that-downloads hunter22\n-----BEGIN KEY-----")).toHaveLength(2));
  });
});

describe.runIf(process.env.FLEET_BIN)("Fleet's own program", () => {
  const chart = (name, more = "") => ({
    [`${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`,
    [`${name}/templates/a.yaml`]: "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }",
  });
  const fileNames = ([{ spec }]) => spec.resources.map(({ name }) => name);

  test("adds a chart's dependencies to the Bundle, and not to the checkout", async () => {
    const dependencies = "dependencies: [{ name: base, version: 1.0.0, repository: file://../base }]";
    const root = folder({ ...chart("base"), ...chart("apps", dependencies) });
    const [first, again] = [await bundlesOf(root), await bundlesOf(root)];
    expect(fileNames(first)).toContain("charts/base-1.0.0.tgz");
    const [one, other] = [first, again].map(([{ spec }]) => digestsOfFiles(spec.resources));
    expect(one.exact).not.toBe(other.exact);
    expect(one.timeless).toBe(other.timeless);
    expect(readdirSync(join(root, "apps"))).toEqual(["Chart.yaml", "templates"]);
  });

  test("downloads a private chart with the GitRepo's Secret", async () => {
    const archive = await create({ gzip: true, cwd: folder(chart("db")) }, ["db"]).concat();
    const index = JSON.stringify({ entries: { db: [{ name: "db", version: "1.0.0", urls: ["db-1.0.0.tgz"] }] } });
    const url = await listening((request, response) => {
      if (request.headers.authorization !== `Basic ${btoa("robot:hunter2")}`) return response.writeHead(401).end();
      response.end(request.url.endsWith(".tgz") ? archive : index);
    });
    const root = folder({ "apps/fleet.yaml": `helm: { repo: "${url}", chart: db, version: 1.0.0 }` });
    const repo = repoWith({ helmSecretName: "charts", helmRepoURLRegex: url });
    await expect(bundlesOf(root, repo)).rejects.toThrow(/401.*--helm-secrets/);
    const helmSecrets = folder({ "charts/username": "robot", "charts/password": "hunter2" });
    expect(fileNames(await bundlesOf(root, repo, { helmSecrets })).join()).toContain("db/templates/a.yaml");
  });

  test("takes no folder of this machine for a chart that an index lists", async () => {
    const outside = folder({ "notes/private.yaml": "word: private-word" });
    const path = isWithin(program.version, ">=0.16.0")
      ? `file:${"../".repeat(12)}${outside.slice(1)}`
      : `file://${outside}`;
    const index = JSON.stringify({ entries: { db: [{ name: "db", version: "1.0.0", urls: [path] }] } });
    const url = await listening((_, response) => response.end(index));
    const root = folder({ "apps/fleet.yaml": `helm: { repo: "${url}", chart: db, version: 1.0.0 }` });
    await expect(bundlesOf(root)).rejects.toThrow("gave something other than one chart");
  });

  test("builds a bundle with image scans", async () => {
    const imageScans = [{ image: "example.invalid/web", tagName: "web" }];
    const found = await review(checkout({ "apps/web/fleet.yaml": webOptions("hello", { imageScans }) }), "--json");
    expect(found).toMatchObject({ status: 0, plans: [] });
  });
});

describe("the fleet program", () => {
  const root = checkout();

  test("gets no token, no cluster and no home folder of ours", async () => {
    for (const name of ["HOLDFAST_TOKEN", "GITHUB_TOKEN", "KUBECONFIG", "HOME"]) vi.stubEnv(name, "/ours-alone");
    const seen = join(folder(), "seen");
    await review(root, "--fleet", script(`{ env; cat "$KUBECONFIG"; } > ${seen}`));
    expect(readFileSync(seen, "utf8")).toContain("none.invalid");
    expect(readFileSync(seen, "utf8")).not.toContain("ours-alone");
  });

  test("gets a Helm Secret only when it is given, and no error quotes the password", async () => {
    const failing = script(
      `echo "time=\\"0\\" level=fatal msg=\\"$HELM_USERNAME hunter2-x $3 $4 $5\\"" | sed 's/=\\/[^ ]*//g' >&2; exit 1`,
    );
    const args = [root, "--fleet", failing, ...withSpec({ helmSecretName: "charts" })];
    expect((await review(...args)).refusal).toContain("with the Secret charts. If one needs it, see --helm-secrets");
    const secrets = folder({ "charts/username": "robot\n", "charts/password": "hunter2-x" });
    const { refusal } = await review(...args, "--helm-secrets", secrets);
    expect(refusal).toContain("robot (hidden) --targets-file --password-file");
  });

  test.each([
    ["writes nothing", "exit 0", "wrote no Bundle"],
    ["is killed", "kill -9 $$", "SIGKILL"],
    [
      "only mentions that nothing is left",
      "echo 'no resource found at the following paths to deploy: []' >&2; exit 1",
      "stopped",
    ],
  ])("is not believed when it %s", async (_, body, reason) => {
    expect(await review(root, "--fleet", script(body))).toMatchObject({
      refusal: expect.stringContaining(reason),
      output: "",
    });
  });

  test("is found on PATH, and asked for by the controller's version", async () => {
    vi.stubEnv("PATH", `${join(script("exit 7"), "..")}:${process.env.PATH}`);
    expect((await review(root, "--fleet", "fleet")).refusal).toContain("stopped (7)");
    expect((await review(root, "--fleet", "./none")).refusal).toContain(`/releases/download/${program.version}/fleet-`);
    expect((await review(root, "--fleet", "git")).refusal).toContain("is not the fleet program of Rancher Fleet");
  });

  test("of another version gives a warning", async () => {
    const { status, log, notes } = await review(root, "--json", "--snapshot", snapshot({ version: "v0.15.9" }));
    expect([status, log]).toEqual([0, `holdfast: ${notes[0]}`]);
    expect(log).toContain(`is ${program.version} and the controller is v0.15.9`);
  });
});

test.each([
  [["--fail-on", "dataloss"], "--fail-on takes one of data-loss, outage, unknown, routine, never"],
  [["--json", "--markdown"], "does not go with"],
  [["--url", "javascript:alert(1)"], "--url takes"],
  [["--gitrepo", "infra"], "such as fleet-default/infra"],
  [["--server", "https://holdfast.invalid"], "cannot go with --snapshot"],
])("%j is refused", async (args, message) => expect((await review(folder(), ...args)).refusal).toContain(message));

describe("with --server", () => {
  /** Holdfast's own API. On a snapshot it stores no review, so `review` stands for what storing adds. */
  async function serverFor(may, saved = usual, review = { id: "a1", path: "/reviews/a1" }) {
    const { source } = await openSource({ snapshot: saved }, []);
    const dashboard = new Dashboard({ source, name: "test" });
    const api = apiOf(dashboard, { visitorOf: async () => ({ user: "ci", may }), routes: [], hasSignIn: true });
    const requests = [];
    const url = await listening(async (request, response) => {
      const body = request.method === "POST" && JSON.parse(await textOf(request));
      requests.push({ body, authorization: request.headers.authorization });
      const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
      const answer = await api(new Request(`http://localhost${request.url}`, sent));
      response.writeHead(answer.status).end(JSON.stringify({ ...(await answer.json()), ...(body && { review }) }));
    });
    onTestFinished(() => dashboard.close());
    vi.stubEnv("HOLDFAST_TOKEN", "a-token");
    return { url, requests };
  }

  test("it sends the pull request's Bundles, and links to the review", async () => {
    const { url, requests } = await serverFor(() => true);
    const pull = {
      title: "Tidy up",
      html_url: "https://git.example.com/pull/7",
      base: { ref: "main" },
      head: { sha: "b".repeat(40) },
    };
    vi.stubEnv("GITHUB_EVENT_PATH", join(folder({ event: JSON.stringify({ pull_request: pull }) }), "event"));
    const { status, output, log } = await run(checkout({ "apps/shop": null }), "--server", url, "--markdown");
    expect(status).toBe(1);
    expect(output).toMatch(/^## Merging this deletes infra-apps-shop on 2 clusters\n/);
    expect(output).toContain(`[Open in Holdfast](${url}/reviews/a1)`);
    expect(log).toContain(`${url}/reviews/a1`);
    expect(requests[1]).toMatchObject({
      authorization: "Bearer a-token",
      body: { title: "Tidy up", url: pull.html_url, commit: pull.head.sha, gitRepos: [{ id: "fleet-default/infra" }] },
    });
  });

  test("what is approved ahead passes, and the text and the comment say by whom", async () => {
    const approval = { by: ["ann@example.com", "bob"], until: "2030-01-17T09:30:00.000Z", plans: [0, 1] };
    const { url } = await serverFor(() => true, usual, { id: "a1", path: "/reviews/a1", approval });
    const args = [checkout({ "apps/shop": null }), "--server", url];
    const [text, comment] = [await run(...args), await run(...args, "--markdown")];
    expect([text.status, comment.status]).toEqual([0, 0]);
    expect(text.output.split("\n")[1]).toBe(
      "Approved ahead by ann@example.com and bob, until Thu 17 Jan 2030, 09:30 (UTC).",
    );
    expect(comment.output.split("\n\n")[2]).toBe(
      "**Approved ahead** by `ann@example.com` and `bob`, until Thu 17 Jan 2030, 09:30 (UTC).",
    );
  });

  describe("for a token that may not review in another workspace", () => {
    const root = checkout();
    async function beside(spec, ...args) {
      const hidden = gitRepo("hush", { repo: `${REMOTE}.git`, ...spec });
      hidden.metadata.namespace = "secret-place";
      const { url } = await serverFor((_, workspace) => workspace === "fleet-default", snapshot({ others: [hidden] }));
      const found = await run(root, "--server", url, "--json", ...args);
      expect(JSON.stringify(found)).not.toMatch(/hush|secret-place/);
      return found;
    }

    test.each([[[]], [["--base", "main"]]])("a merge that reaches a GitRepo there is unknown: %j", async (args) =>
      expect(await beside({ branch: "main" }, ...args)).toMatchObject({
        status: 1,
        risk: "unknown",
        headline: "Merging this cannot be shown to be safe",
        unknowns: [expect.stringContaining("may not review")],
      }),
    );

    test("one that reaches only a GitRepo there cannot be judged", async () =>
      expect((await beside({ branch: "prod" }, "--base", "prod")).refusal).toContain("reaches only GitRepos"));

    test.each([
      [{ branch: "main" }, ["--gitrepo", "fleet-default/infra"]],
      [{ branch: "prod" }, ["--base", "main"]],
      [{ branch: "main", repo: `${REMOTE}-2` }, []],
    ])("one there with %j does not matter to %j", async (spec, args) =>
      expect(await beside(spec, ...args)).toMatchObject({ status: 0, unknowns: [] }),
    );
  });

  test("a viewer may not read the GitRepos", async () => {
    const { url } = await serverFor((permission) => permission === "view");
    expect((await run(checkout(), "--server", url)).refusal).toContain("permission review");
  });

  test("a reviewer gets those of its workspaces, with no credentials", async () => {
    const other = gitRepo("hush", { repo: REMOTE });
    other.metadata.namespace = "fleet-local";
    const repo = repoWith({ repo: "https://robot:p@ss/word@git.example.com/acme/infra.git", clientSecretName: "key" });
    const may = (permission, workspace) => permission === "view" || workspace === "fleet-default";
    const { url } = await serverFor(may, snapshot({ repo, others: [other] }));
    expect(await (await fetch(`${url}/api/review-sources`)).json()).toEqual({
      fleetVersion: program.version,
      workspaces: ["fleet-default"],
      gitRepos: [
        {
          namespace: "fleet-default",
          name: "infra",
          repository: "git.example.com/acme/infra",
          commit: repo.status.commit,
          labels: {},
          spec: { branch: "main", paths: ["apps"], targets: [PROD] },
        },
      ],
    });
  });
});
