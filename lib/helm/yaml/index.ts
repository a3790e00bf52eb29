import { isRecord } from "@/lib/kube/documents";
import { Fault, LIMITS, YamlError, YamlLimitError } from "./errors";
import { hasTooManyTokens, syntaxOf } from "./syntax";
import { TreeReader } from "./tree";

export { LIMITS, YamlError, YamlLimitError };

export type Values = Record<string, unknown>;

/** Helm and kubectl split a file at `---` before they parse it, so each document may begin with one. */
const BYTE_ORDER_MARK = /(^|(?:^|\n)---.*\n)\uFEFF/g;

function readDocuments<T>(original: string, accept: (value: unknown, offset: number) => T): T[] {
  if (hasTooManyTokens(original))
    throw new YamlLimitError(`it has more than the limit of ${LIMITS.tokens.toLocaleString("en")} tokens`);
  const text = `${original.replace(/\r\n?/g, "\n").replace(BYTE_ORDER_MARK, "$1")}${/[\r\n]$/.test(original) ? "" : "\n"}`;
  try {
    const reader = new TreeReader();
    return syntaxOf(text).flatMap(({ contents }) => {
      const value = reader.document(contents);
      return value === null ? [] : [accept(value, contents?.range[0] ?? 0)];
    });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const line = text.slice(0, Math.min(error.offset, text.trimEnd().length)).split("\n").length;
    throw new (error.isLimit ? YamlLimitError : YamlError)(`line ${line} ${error.message}`);
  }
}

function checked(text: string, mebibytes = LIMITS.mebibytes) {
  if (Buffer.byteLength(text) > mebibytes * 2 ** 20)
    throw new YamlLimitError(`it is larger than the limit of ${mebibytes} MiB`);
  if (text.includes("\0")) throw new YamlError("it is not text, as it has a NUL character");
  return text;
}

/** For what Helm has stored, which can have any number of bytes. */
export const parseStoredYaml = (text: string): unknown[] => readDocuments(text, (value) => value);

/** The documents that are not empty, as JSON values. Throws a `YamlError`. */
export const parseHelmYaml = (text: string, limit?: { mebibytes: number }): unknown[] =>
  parseStoredYaml(checked(text, limit?.mebibytes));

export function mergeMaps(earlier: Values, later: Values): Values {
  const merged = new Map(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) {
    const before = merged.get(key);
    merged.set(key, isRecord(before) && isRecord(value) ? mergeMaps(before, value) : value);
  }
  return Object.fromEntries(merged);
}

/** A values file. Its documents are merged in order, and an empty file has no values. Throws a `YamlError`. */
export const parseValues = (text: string): Values =>
  readDocuments(checked(text), (value, offset) => {
    if (isRecord(value)) return value;
    throw new Fault(
      offset,
      `starts ${Array.isArray(value) ? "a list" : "a single value"}, where a map of keys is needed`,
    );
  }).reduce(mergeMaps, {});
