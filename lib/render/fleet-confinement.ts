import {
  existsSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { InputError, messageOf } from "@/lib/base/errors";
import { parseHelmYaml } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";

/**
 * `fleet` reads any path that a checkout names, and puts the file into a Bundle. Outside the checkout, the git job would
 * find nothing of use. Here it would find the files of whoever runs the review.
 */

const NAMES_PATHS = /^(fleet\.ya?ml|(Chart|requirements)\.(yaml|lock))$/;
/** Go matches the name of a field whatever its case. */
const PATH_FIELD = /^(valuesFiles|chart|repo|repository)$/iu;
/** A chart's own values can have fields of those names. */
const VALUES_FIELD = /^values$/iu;
/** `git::` and its like choose how an address is fetched. */
const LOCAL_PREFIX = /^(\w+::)?(file:(\/\/)?)?/i;
const NOWHERE = "outside-the-checkout/which-is-not-read";
const UNREADABLE = "unreadable-file-";
const STAND_FOR_UNREADABLE = new RegExp(`^\\*${UNREADABLE}\\d+\n$`);

function leadsOut(root: string, path: string) {
  const isOutside = (full: string) => !`${full}/`.startsWith(`${root}/`);
  return isOutside(resolve(path)) || (existsSync(path) && isOutside(realpathSync.native(path)));
}

function pathsIn(tree: unknown, isPath = false): string[] {
  if (typeof tree === "string") return isPath ? [tree] : [];
  if (Array.isArray(tree)) return tree.flatMap((item) => pathsIn(item, isPath));
  if (!isRecord(tree)) return [];
  return Object.entries(tree).flatMap(([key, value]) =>
    VALUES_FIELD.test(key) ? [] : pathsIn(value, PATH_FIELD.test(key)),
  );
}

/** Each way in which `fleet`, or Helm within it, may take the text for a path. */
function readingsOf(text: string, folder: string) {
  if (isAbsolute(text) && existsSync(`${folder}/${text}`)) return [`${folder}/${text}`];
  const bare = text.replace(LOCAL_PREFIX, "").replace(/\?.*/s, "");
  const decoded = bare.replace(/%2e/gi, ".").replace(/%2f/gi, "/");
  return [`${folder}/${text}`, ...[bare, decoded].map((path) => (isAbsolute(path) ? path : `${folder}/${path}`))];
}

function breakLinksOut(root: string, files: string[]) {
  for (const link of files.map((name) => join(root, name)).filter((file) => lstatSync(file).isSymbolicLink())) {
    if (!leadsOut(root, link) && !leadsOut(root, resolve(dirname(link), readlinkSync(link)))) continue;
    rmSync(link);
    symlinkSync(NOWHERE, link);
  }
}

/**
 * Works on a copy. A link that leads out, and a file that cannot be checked, are made so that `fleet` fails if the job
 * needs them. It returns a function that puts the true reason in place of such a failure.
 * `optionFiles` are the files that a GitRepo's `bundles` use in place of fleet.yaml.
 */
export function confine(root: string, files: string[], optionFiles: { base: string; options: string }[]) {
  breakLinksOut(root, files);
  const named = files
    .filter((name) => NAMES_PATHS.test(basename(name)))
    .map((name) => ({ base: dirname(name), options: basename(name) }));
  const unreadable: string[] = [];
  for (const { base, options } of [...named, ...optionFiles]) {
    const [name, file] = [join(base, options), join(root, base, options)];
    const refusal = (path: string) =>
      new InputError(`${name} names ${JSON.stringify(path)}, which is outside the checkout.`);
    if (leadsOut(root, file)) throw refusal(options);
    if (!existsSync(file) || !statSync(file).isFile()) continue;
    const text = readFileSync(file, "utf8");
    if (STAND_FOR_UNREADABLE.test(text)) continue;
    let paths: string[] = [];
    try {
      paths = pathsIn(parseHelmYaml(text));
    } catch (error) {
      rmSync(file);
      // The error for an alias with no anchor quotes its name.
      writeFileSync(file, `*${UNREADABLE}${unreadable.length}\n`);
      unreadable.push(`cannot read ${name}: ${messageOf(error)}`);
    }
    const outside = paths.find((path) => readingsOf(path, join(root, base)).some((full) => leadsOut(root, full)));
    if (outside) throw refusal(outside);
  }
  return (failure: string) => unreadable[Number(failure.match(`${UNREADABLE}(\\d+)`)?.[1])] ?? failure;
}
