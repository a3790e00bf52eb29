import { MASKS, type Mask } from "./mask";
import { credentialsInUrls, SHORTEST_SEARCHED, type textMasker } from "./text";

const NAME =
  "(?:passw(?:or)?d|passphrase|(?<![a-z])(?:pass|pwd|dsn)|token|secret|(?:api|secret|access|private)[-_.]?key(?:_base)?)";
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)+"?|'[^'\n]+'?`;
/** After `=` a bare value ends at a space, and after `:` with its line. */
const ASSIGNMENTS = [
  String.raw`(${NAME}["']?[ \t]{0,20}=[ \t]{0,20})(${QUOTED}|\S+)`,
  String.raw`(${NAME}(?:["'][ \t]{0,20}:|:[ \t])[ \t]{0,20})(${QUOTED}|\S.*)`,
  String.raw`(--[\w.-]{0,40}${NAME} )(${QUOTED}|[^\s-]\S*)`,
  `(<[\\w.-]{0,40}${NAME}>)([^<]+)`,
  String.raw`(\b(?:Bearer|requirepass) {1,20}["']?)([^\s"']+)`,
  String.raw`(${NAME}["']?\r?\n[ \t]{0,80}value:[ \t]{1,20})(\S.*)`,
  String.raw`(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*)([^]+?)(?=\s{0,80}-----END|$)`,
].map((pattern) => new RegExp(pattern, "gi"));
/** In YAML, the value can also be the indented lines after a `|` or `>`. */
const BLOCK = new RegExp(String.raw`^([ \t]*)(?:- )?["']?[\w.-]{0,60}${NAME}["']?:[ \t]+[|>][-+\d]{0,2}[ \t\r]*$`, "i");
const FLAG = new RegExp(String.raw`^--?[\w.-]{0,40}${NAME}$`, "i");

/** It has the form of a mask, so that no later pattern takes it for a value. */
const PLACEHOLDER = `masked-${"0".repeat(16)}`;

const hidden = (value: string, mask: Mask) =>
  /^(["']*(true|false|null)?["',]*|[|>][-+\d]{0,2})$/.test(value.replace(MASKS, "")) ? value : mask(value);

function maskedBlocks(text: string, mask: Mask) {
  let indent = Number.POSITIVE_INFINITY;
  const lines = text.split("\n").map((line) => {
    const start = line.search(/\S/);
    if (start < 0 || start > indent) return line.replace(/\S.*/, (value) => hidden(value, mask));
    indent = BLOCK.test(line) ? line.search(/[^\s-]/) : Number.POSITIVE_INFINITY;
    return line;
  });
  return lines.join("\n");
}

/** Masks the credentials that a text names, as in `--db-password=…` or a configuration file. No key gives those away. */
export const maskedAssignments = (text: string, mask: Mask) =>
  ASSIGNMENTS.reduce(
    (rest, pattern) => rest.replace(pattern, (_, name, value) => name + hidden(value, mask)),
    maskedBlocks(text, mask),
  );

/** The credentials that a text names, as they are written there. */
function assignedIn(text: string) {
  const values: string[] = [];
  maskedAssignments(text, (value) => {
    values.push(String(value));
    return PLACEHOLDER;
  });
  return values.filter(({ length }) => length >= SHORTEST_SEARCHED);
}

const unquoted = (value: string) => value.trim().replace(/^["']|["',;]+$/g, "");

/** A Secret often holds a whole file or URL, and someone may copy just the password out of it. */
export const credentialsWithin = (text: string) => [...assignedIn(text).map(unquoted), ...credentialsInUrls(text)];

/** Masks the known values. A mask may cover the name of a credential, so what the text names is found beforehand. */
export function maskedWithAssigned(text: string, known: ReturnType<typeof textMasker>, mask: Mask) {
  const masked = known(text);
  // A known value keeps its own mask between quotes.
  const assigned = masked === text ? [] : assignedIn(text).map((it) => (masked.includes(it) ? it : unquoted(it)));
  return maskedAssignments(assigned.length ? known.with(text, assigned) : masked, mask);
}

/** Masks the credentials in a list of arguments, where a flag and its value are two items. `items` may be masked already. */
export const maskedArguments = (items: unknown[], mask: Mask, originals = items) =>
  items.map((item, index) => {
    const [flag, original] = [originals[index - 1], originals[index]];
    const followsFlag = typeof flag === "string" && FLAG.test(flag);
    return followsFlag && typeof item === "string" && !String(original).startsWith("--") ? hidden(item, mask) : item;
  });
