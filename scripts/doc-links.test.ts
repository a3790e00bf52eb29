import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { expect, test } from "vitest";

const below = (root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name}`);
const PAGES = [...readdirSync("."), ...below("docs")].filter((file) => file.endsWith(".md"));

const proseOf = (page) => readFileSync(page, "utf8").replace(/^ *```.*?^ *```/gms, "");
const found = (text, pattern) => [...text.matchAll(pattern)].map(([, part]) => part);

function anchorsOf(page) {
  const slugger = new Slugger();
  return found(proseOf(page), /^#+ (.*)/gm).map((heading) => slugger.slug(heading));
}

const linksOf = (page) =>
  found(proseOf(page), /\]\(([^)\s]+)\)/g)
    .filter((link) => !/^https?:/.test(link))
    .map((link) => {
      const [path, anchor] = link.split("#");
      return { page, link, anchor, file: path ? join(dirname(page), path) : page };
    });

test("each link of the manual leads to a file, and to a heading in it", () => {
  const links = PAGES.flatMap(linksOf);
  expect(links.length).toBeGreaterThan(200);
  const broken = links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)));
  expect(broken.map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
});

test("the index lists each page", () => {
  const listed = ["docs/README.md", ...linksOf("docs/README.md").map(({ file }) => file)];
  expect(PAGES.filter((page) => page.startsWith("docs/") && !listed.includes(page))).toEqual([]);
});

test("the source that the manual names exists, and so do the pages that the source names", () => {
  const inManual = PAGES.flatMap((page) =>
    found(proseOf(page), /`((?:lib|components|e2e|scripts|sandbox)\/[\w./-]*)`/g),
  );
  const inSource = ["lib", "components", "e2e", "scripts", "sandbox", "chart"]
    .flatMap(below)
    .filter((file) => /\.(tsx?|js|yaml|tpl|txt)$/.test(file))
    .flatMap((file) => found(readFileSync(file, "utf8"), /[ (](docs\/[\w/-]+\.md)/g));
  expect([inManual.length, inSource.length]).not.toContain(0);
  expect([...inManual, ...inSource].filter((path) => !existsSync(path))).toEqual([]);
});
