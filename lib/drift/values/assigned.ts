import { MASKS, newMask } from "@/lib/helm/secret-values";
import { isRecord, mapValues } from "@/lib/kube/documents";

const NAME = "(?:passw(?:or)?d|passphrase|token|secret|(?:api|secret|access|private)[-_.]?key)";
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)+"?|'[^'\n]+'?`;
/** After `=` a bare value ends at a space, and after `:` with its line. */
const ASSIGNMENTS = [
  String.raw`(${NAME}["']?[ \t]{0,20}=[ \t]{0,20})(${QUOTED}|\S+)`,
  String.raw`(${NAME}(?:["'][ \t]{0,20}:|:[ \t])[ \t]{0,20})(${QUOTED}|\S.*)`,
  String.raw`(--[\w.-]{0,40}${NAME} )(${QUOTED}|[^\s-]\S*)`,
].map((pattern) => new RegExp(pattern, "gi"));
const FLAG = new RegExp(String.raw`^--?[\w.-]{0,40}${NAME}$`, "i");

const mask = newMask();

const hidden = (value: string) =>
  /^["']*(true|false|null)?["',]*$/.test(value.replace(MASKS, "")) ? value : mask(value);

/**
 * Masks the credentials that are named inside a text, as in `--db-password=…` or an embedded configuration file. No
 * key of the tree gives those away.
 */
export function withoutAssignedCredentials(tree: unknown): unknown {
  if (typeof tree === "string")
    return ASSIGNMENTS.reduce((text, pattern) => text.replace(pattern, (_, name, value) => name + hidden(value)), tree);
  if (!Array.isArray(tree)) return isRecord(tree) ? mapValues(tree, withoutAssignedCredentials) : tree;
  return tree.map((item, index) => {
    const followsFlag = typeof tree[index - 1] === "string" && FLAG.test(tree[index - 1]);
    return followsFlag && typeof item === "string" && !item.startsWith("--")
      ? hidden(item)
      : withoutAssignedCredentials(item);
  });
}
