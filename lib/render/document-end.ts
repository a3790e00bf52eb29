import { parseDocument, visit } from "yaml";

const BLOCK_HEADER = /^([|>]\d?)[+-]?(\d?)/;

/** Where the block scalar starts that runs to the end of the text. */
function lastBlockIn(text: string) {
  if (!/[|>][\d+]*\s*(#.*)?$/m.test(text)) return undefined;
  let found: number | undefined;
  visit(parseDocument(text, { schema: "failsafe", uniqueKeys: false, logLevel: "silent" }), {
    Scalar(_, { type, range }) {
      if (type?.startsWith("BLOCK") && range?.[1] === text.length) found = range[0];
    },
  });
  return found;
}

/**
 * The line breaks at a document's end are part of a block scalar that stands there. Helm 3 leaves exactly one. Helm 4
 * leaves them `asWritten`, and `helm template` adds one. The result always ends with a line break.
 */
export function withAgentsEnd(printed: string, asWritten: boolean) {
  if (!asWritten) return `${printed.trimEnd()}\n`;
  const written = printed.replace(/\n$/, "");
  if (written.endsWith("\n")) return written;
  const start = lastBlockIn(written);
  if (start === undefined) return `${written}\n`;
  return `${written.slice(0, start)}${written.slice(start).replace(BLOCK_HEADER, "$1$2-")}\n`;
}
