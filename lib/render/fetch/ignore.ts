import { posix } from "node:path";
import { RE2JS } from "re2js";
import { sum } from "@/lib/base/collections";
import { FetchError, LIMITS } from "./limits";

const NAME = ".fleetignore";
/** An escaped character, a class, or any one character. */
const GLOB_PART = /\\.|\[\^?(?:\\.|[^\\[\]])+\]|./gsu;

function patternOf(part: string) {
  if (part === "*") return ".*";
  if (part === "?") return ".";
  if (/^\[./s.test(part)) return part.replace(/\\(.)/gsu, (_, it) => (it === "-" ? "\\-" : RE2JS.quote(it)));
  return RE2JS.quote(part.replace(/^\\(?=.)/s, ""));
}

/** As Go's `filepath.Match`, with an engine that never backtracks. A malformed pattern matches nothing. */
function matcherOf(glob: string): (name: string) => boolean {
  try {
    const pattern = RE2JS.compile(glob.replace(GLOB_PART, patternOf), RE2JS.DOTALL);
    return (name) => pattern.matches(name);
  } catch {
    return () => false;
  }
}

/** A line is matched against single names below its file. `NAME/*` stands for a folder. */
function ruleOf(folder: string, line: string) {
  const matches = matcherOf(line);
  const isIgnored = (names: string[]) =>
    /.\/\*/.test(line) ? names.slice(0, -1).includes(line.replace(/\/\*$/, "")) : names.some(matches);
  return (path: string) => path.startsWith(folder) && isIgnored(path.slice(folder.length).split("/"));
}

const linesOf = (text: Buffer) =>
  text
    .toString()
    .split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => line && !line.startsWith("#"));

/** Tells whether one of the `.fleetignore` files among these names a path. */
export function ignoredAmong(files: Map<string, Buffer>): (path: string) => boolean {
  const lists = [...files].filter(([path]) => posix.basename(path) === NAME);
  const size = sum(lists.map(([, text]) => text.length));
  if (size > LIMITS.ignoreKiB * 1024)
    throw new FetchError(`its ${NAME} files are larger than the limit of ${LIMITS.ignoreKiB} KiB`);
  if (size * sum([...files.keys()].map((path) => path.length)) > LIMITS.ignoreSteps)
    throw new FetchError(`its ${NAME} files have too many rules for so many files`);
  const rules = lists.flatMap(([path, text]) => linesOf(text).map((line) => ruleOf(path.slice(0, -NAME.length), line)));
  return (path) => rules.some((ignores) => ignores(path));
}
