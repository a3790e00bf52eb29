import { execFile, spawn } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { eventually } from "./support/admin";

const MIB = 2 ** 20;
const SHIPPED =
  /^(README\.md|package\.json|(bin|docs|chart|sandbox\/demo\/\w+)\/.+|dist\/(cli\.js|demo\.js|sbom\.cdx\.json|web\/.+))$/;
const STRAY = /\.(test|fixture)\.ts$|\.(node|pem|key|log|tgz)$|(^|\/)(\.env|\.npmrc)|\.next\/cache\//;

const folder = mkdtempSync(join(tmpdir(), "holdfast-package-"));
const installed = join(folder, "prefix", "lib", "node_modules", "holdfast");
const bin = join(folder, "prefix", "bin", "holdfast");
/** What npm and the test runner have set could lead back to the checkout. */
const outside = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
const run = (program, ...args) => promisify(execFile)(program, args, { ...outside, maxBuffer: 16 * MIB });
let packed;

beforeAll(async () => {
  // Before version 11, npm builds again even with --ignore-scripts, and other tests are using the build.
  const copy = join(folder, "checkout");
  cpSync(".", copy, { recursive: true, filter: (path) => !["node_modules", ".git", ".next"].includes(path) });
  const { scripts: _, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  writeFileSync(join(copy, "package.json"), JSON.stringify(manifest));

  [packed] = JSON.parse((await run("npm", "pack", "--json", "--offline", copy)).stdout);
  await run("npm", "install", "--global", "--offline", "--prefix", "prefix", `./${packed.filename}`);
  rmSync(copy, { recursive: true });
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

test("the tarball is small, and has the whole build and nothing else", () => {
  const paths = packed.files.map(({ path }) => path);
  expect(paths.filter((path) => !SHIPPED.test(path) || STRAY.test(path))).toEqual([]);
  expect(packed.size).toBeLessThan(12 * MIB);

  // npm drops a symbolic link, or an ignored file, without a word. Whatever in the sandbox is not code is the demo's data.
  const shipped = new Set(paths);
  const wanted = ["dist/web", "sandbox"]
    .flatMap((part) => readdirSync(part, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && !entry.name.endsWith(".ts"))
    .map(({ parentPath, name }) => join(parentPath, name));
  expect(wanted.filter((path) => !shipped.has(path))).toEqual([]);
});

test("the SBOM names the libraries that are shipped, and not the tools", () => {
  const { components } = JSON.parse(readFileSync(join(installed, "dist/sbom.cdx.json"), "utf8"));
  const names = components.map(({ name }) => name);
  // esbuild heads each module of a bundle with its path.
  const bundled = readFileSync(join(installed, "dist/cli.js"), "utf8").matchAll(
    /^\/\/ (?:.*\/)?node_modules\/((?:@[\w.-]+\/)?[\w.-]+)/gm,
  );
  const libraries = new Set([...[...bundled].map(([, name]) => name), "next", "react-dom", "monaco-editor"]);
  expect(libraries.size).toBeGreaterThan(30);
  expect([...libraries].filter((name) => !names.includes(name))).toEqual([]);
  expect(names.filter((name) => /^(vitest|typescript|@playwright\/test)$/.test(name))).toEqual([]);
});

test("installed, `check` finds that Rancher 2.6.7 deletes Longhorn, and that nothing is pending before it", async () => {
  const check = ["check", "--snapshot", join(installed, "sandbox/demo/snapshot/before-the-upgrade"), "--json"];
  expect(JSON.parse((await run(bin, ...check)).stdout)).toMatchObject({ plans: [], unread: [] });
  const { code, stdout } = await run(bin, ...check, "--to-rancher", "2.6.7").catch((failure) => failure);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).plans).toContainEqual(
    expect.objectContaining({
      cluster: "fleet-default/prod-1",
      release: "longhorn-system/longhorn",
      risk: "data-loss",
    }),
  );
});

test("installed, `demo` serves a page with its scripts and styles, and the API", async () => {
  const child = spawn(bin, ["demo", "--before", "--port", "0"], { ...outside, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => child.kill());
  let printed = "";
  child.stdout.on("data", (chunk) => (printed += chunk));
  const url = await eventually(() => printed.match(/(http:\S+)\s/)[1]);

  const [cookie] = (await fetch(url, { redirect: "manual" })).headers.get("set-cookie").split(";");
  const get = (path) => fetch(new URL(path, url), { headers: { cookie } });
  const html = await (await get("/clusters")).text();
  expect(html).toContain("<title>Clusters");
  const assets = [...html.matchAll(/(?:src|href)="(\/_next\/static\/[^"]+)"/g)].map(([, path]) => path);
  expect(assets.join()).toMatch(/\.css.*\.js|\.js.*\.css/);
  for (const path of assets) expect((await get(path)).status, path).toBe(200);
  const { icons } = await (await get(html.match(/rel="manifest" href="([^"]+)"/)[1])).json();
  expect((await get(icons[0].src)).headers.get("content-type")).toBe("image/svg+xml");
  const { rows } = await (await get("/api/clusters")).json();
  expect(rows.map(({ name }) => name)).toEqual(["prod-1", "prod-2"]);
});
