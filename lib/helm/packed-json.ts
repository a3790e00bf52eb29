import { gunzipSync } from "node:zlib";
import { DEEPEST_JSON, isNestedTooDeep } from "@/lib/kube/documents";

/** A parsed value takes up to a hundred bytes, though `{},` is three. Real records and bundles have thousands. */
const MOST_VALUES = 1_000_000;
const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/** Its message, such as "more than 64 MiB", can follow "unpacks to". */
export class PackedLimitError extends Error {}

function hasTooManyValues(json: Buffer) {
  if (json.length <= 2 * MOST_VALUES) return false;
  let count = 0;
  let isInString = false;
  for (let at = 0; at < json.length && count <= MOST_VALUES; at++) {
    const byte = json[at];
    if (byte === BACKSLASH) at++;
    else if (byte === QUOTE) isInString = !isInString;
    else if (!isInString && (byte === COMMA || byte === BRACKET || byte === BRACE)) count++;
  }
  return count > MOST_VALUES;
}

/** `value` is `undefined` when it is not gzipped JSON. The parser's own error would quote the text. */
export function unpackJson(gzip: Buffer, mebibytes: number): { value: unknown; size: number } {
  let json: Buffer;
  let value: unknown;
  try {
    json = gunzipSync(gzip, { maxOutputLength: mebibytes * 2 ** 20 });
    if (hasTooManyValues(json)) throw new PackedLimitError(`more than ${MOST_VALUES.toLocaleString("en")} values`);
    value = JSON.parse(json.toString());
  } catch (error) {
    if (error instanceof PackedLimitError) throw error;
    if (error instanceof RangeError) throw new PackedLimitError(`more than ${mebibytes} MiB`);
    return { value: undefined, size: 0 };
  }
  if (isNestedTooDeep(value)) throw new PackedLimitError(`more than ${DEEPEST_JSON} levels of nesting`);
  return { value, size: json.length };
}
