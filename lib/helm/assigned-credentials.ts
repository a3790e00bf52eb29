import { MASKS, type Mask } from "./secret-values";

const NAME = "(?:passw(?:or)?d|passphrase|token|secret|(?:api|secret|access|private)[-_.]?key)";
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)+"?|'[^'\n]+'?`;
/** After `=` a bare value ends at a space, and after `:` with its line. */
const ASSIGNMENTS = [
  String.raw`(${NAME}["']?[ \t]{0,20}=[ \t]{0,20})(${QUOTED}|\S+)`,
  String.raw`(${NAME}(?:["'][ \t]{0,20}:|:[ \t])[ \t]{0,20})(${QUOTED}|\S.*)`,
  String.raw`(--[\w.-]{0,40}${NAME} )(${QUOTED}|[^\s-]\S*)`,
].map((pattern) => new RegExp(pattern, "gi"));
const FLAG = new RegExp(String.raw`^--?[\w.-]{0,40}${NAME}$`, "i");

const hidden = (value: string, mask: Mask) =>
  /^["']*(true|false|null)?["',]*$/.test(value.replace(MASKS, "")) ? value : mask(value);

/** Masks the credentials that a text names, as in `--db-password=…` or a configuration file. No key gives those away. */
export const maskedAssignments = (text: string, mask: Mask) =>
  ASSIGNMENTS.reduce((rest, pattern) => rest.replace(pattern, (_, name, value) => name + hidden(value, mask)), text);

/** The same for a list of arguments, where a flag and its value are two items. */
export const maskedArguments = (items: unknown[], mask: Mask) =>
  items.map((item, index) => {
    const flag = items[index - 1];
    const followsFlag = typeof flag === "string" && FLAG.test(flag);
    return followsFlag && typeof item === "string" && !item.startsWith("--") ? hidden(item, mask) : item;
  });
