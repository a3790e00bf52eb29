import semver, { type SemVer } from "semver";
import { FetchError } from "./limits";

const LONGEST_RANGE = 512;
const VERSION = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(-[\w.-]+)?(\+[\w.-]+)?$/;
const TERM = /^(!=|>=|=>|<=|=<|~>|[=<>~^])?v?([\dxX*]+(?:\.[\dxX*]+){0,2})(-[\w.-]+)?(?:\+[\w.-]+)?$/;
const SYNONYMS: Record<string, string> = { "=>": ">=", "=<": "<=", "~>": "~" };
/** To Helm, `<=*` ends at 0.0 and `~0.0.0` has no end. */
const MISLEADING = /^(>|<=|\^|!=|~0\.0\.0)$/;

const misleading = (text: string) =>
  new FetchError(`Helm gives ${text} in a version range a meaning of its own; write it another way`);

/** As leniently as Helm, which reads `v1.2` as 1.2.0. */
export function parseVersion(text: string) {
  const [, major, minor = 0, patch = 0, prerelease = ""] = text.match(VERSION) ?? [];
  return major ? semver.parse(`${major}.${minor}.${patch}${prerelease}`, { loose: true }) : null;
}

/** Helm's ranges are npm's, but for commas, `!=`, a few synonyms, and prereleases after a partial version. */
function termOf(text: string) {
  const [, operator = "=", numbers, prerelease = ""] = text.match(TERM) ?? [];
  if (!numbers) throw new FetchError("its version is neither a version nor a range");
  const given = numbers
    .replace(/\.?[xX*].*/, "")
    .split(".")
    .filter(Boolean);
  const floor = `${[...given, 0, 0, 0].slice(0, 3).join(".")}${prerelease}`;
  const meaning = SYNONYMS[operator] ?? operator;
  if (MISLEADING.test(meaning + given.join("."))) throw misleading(text);
  const isExact = given.length === 3 || meaning === "<" || meaning === ">=";
  const range = meaning.replace("!", "") + (isExact ? floor : given.join(".") || "*");
  const options = { loose: true, includePrerelease: true };
  const matches = (version: SemVer) =>
    semver.satisfies(version, range, options) && (meaning.includes("<") || semver.gte(version, floor, options));
  const allows = (version: SemVer) => matches(version) !== (operator === "!=");
  return { prerelease, allows, excludesMany: operator === "!=" && !isExact };
}

/** One term with a prerelease lets in the prereleases of every version. */
function alternativeOf(text: string) {
  const terms = text
    .replace(/(\S+)\s+-\s+(\S+)/g, ">=$1 <=$2")
    .replace(/([=<>~^])\s+/g, "$1")
    .trim()
    .split(/[\s,]+/)
    .map(termOf);
  const takesPrereleases = terms.some(({ prerelease }) => prerelease);
  if (takesPrereleases && terms.some(({ excludesMany }) => excludesMany)) throw misleading(text);
  return (version: SemVer) =>
    (takesPrereleases || !version.prerelease.length) && terms.every(({ allows }) => allows(version));
}

/** The version that Helm takes: the one that is spelled so, or else the highest in the range. No range means `*`. */
export function pickVersion(versions: string[], range: string) {
  if (versions.includes(range)) return range;
  if (range.length > LONGEST_RANGE) throw new FetchError(`its version is longer than ${LONGEST_RANGE} characters`);
  const alternatives = (range || "*").split("||").map(alternativeOf);
  const allowed = versions.flatMap((text) => {
    const version = parseVersion(text);
    return version && alternatives.some((allows) => allows(version)) ? [{ text, version }] : [];
  });
  return allowed.sort((a, b) => b.version.compare(a.version))[0]?.text;
}

export const versionText = (range: string) => {
  if (!range) return "released version";
  return parseVersion(range) ? `version ${range}` : `version in the range ${range}`;
};
