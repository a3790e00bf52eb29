import { MASKS } from "./mask";

const SECTION = /^\s*\[[a-z ._-]+\]\s*$/i;
/** The padding of base64 is no assignment. */
const ASSIGNMENT = /^(\s*(?:export |- )?["']?-{0,2}([A-Za-z_][\w.-]*)["']?(?:\s*=\s*(?!=)|:\s+))(\S.*)/;

const keyOf = (line: string) => line.match(ASSIGNMENT)?.[2];

/** Whether something now stands where the desired text has a secret. Both texts are masked already. */
export function hasLostMask(desired: string, live: string) {
  const kept = new Set(live.match(MASKS));
  return (desired.match(MASKS) ?? []).some((mask) => !kept.has(mask));
}

/**
 * Gives a function that masks what someone may have typed in the place of a secret. In a configuration file the keys stay,
 * and so does the value of a key that had no secret before.
 */
export function replacementMasker(desired: string, hidden: (text: string) => string) {
  const lines = desired.split("\n");
  const unchanged = new Set(lines);
  const keys = new Set(lines.map(keyOf));
  const secretKeys = new Set(lines.filter((line) => line.match(MASKS)).map(keyOf));
  const isFile = lines.length > 1;
  function maskedLine(line: string) {
    if (unchanged.has(line) || (isFile && SECTION.test(line))) return line;
    const [, start = "", key, value = ""] = line.match(ASSIGNMENT) ?? [];
    if (!key || !(keys.has(key) || (isFile && !/\d/.test(key)))) return line.replace(/\S.*/, hidden);
    return keys.has(key) && !secretKeys.has(key) ? line : start + hidden(value);
  }
  return (live: string) => live.split("\n").map(maskedLine).join("\n");
}
