import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** A folder imports only from the rows above its own. CONTRIBUTING.md says what each is for. */
const ROWS = [
  "base",
  "kube",
  "helm",
  "fleet",
  "masking",
  "plan drift",
  "policy",
  "holds",
  "cluster",
  "render",
  "analysis",
  "reporting",
  "admission",
  "server",
  "cli",
].map((row) => row.split(" "));

const PURE = ["helm", "fleet", "masking", "plan", "drift", "policy", "holds"];
const TYPES_FOR_PAGES = /^lib\/(server\/views\/[\w-]+|(plan|drift|reporting\/audit)\/types)$/;
const VALUES_FOR_PAGES = /^lib\/(.*\/constants|base\/(collections|file-text|https-link))$/;

const resolved = (file, target) => (target.startsWith(".") ? join(dirname(file), target) : target.replace(/^@\//, ""));

const imports = ["lib", "app", "components"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name}`))
  .filter((file) => /\.tsx?$/.test(file) && !/\.(test|fixture)\.ts$/.test(file))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:(^import type [^;]*?)?from |import\()"([^"]+)"/gm)].map(
      ([, onlyTypes, target]) => ({ file, onlyTypes, target: resolved(file, target) }),
    ),
  );

const folderOf = (path) => path.match(/^lib\/(\w+)\//)?.[1];
const rowOf = (path) => ROWS.findIndex((row) => row.includes(folderOf(path)));
const isPage = (file) => !file.startsWith("lib/") && !file.startsWith("app/api/");

test("lib has the folders of these rows, and no others", () => {
  expect(readdirSync("lib").sort()).toEqual([...ROWS.flat(), "layout.test.ts"].sort());
});

test.each([
  ["the product imports nothing from the sandbox", ({ target }) => target.startsWith("sandbox")],
  [
    "only lib/kube uses the Kubernetes library",
    ({ file, target }) => target.startsWith("@kubernetes/") && folderOf(file) !== "kube",
  ],
  [
    "imports point up",
    ({ file, target }) => folderOf(file) && folderOf(file) !== folderOf(target) && rowOf(target) >= rowOf(file),
  ],
  [
    "what is pure does no I/O",
    ({ file, target }) =>
      PURE.includes(folderOf(file)) &&
      /kube\/(client|watch|kubeconfig)$|^node:(fs|http|net|child_process)/.test(target),
  ],
  [
    "pages get only types and constants",
    ({ file, onlyTypes, target }) =>
      isPage(file) &&
      folderOf(target) &&
      !VALUES_FOR_PAGES.test(target) &&
      !(onlyTypes && TYPES_FOR_PAGES.test(target)),
  ],
])("%s", (_, breaksRule) => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(breaksRule)).toEqual([]);
});
