import { CORE_SCHEMA, loadAll, Type, YAMLException } from "js-yaml";
import { sum } from "@/lib/base/collections";
import { DEEPEST_JSON } from "./documents";

const MERGE_KEY = new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" });
/** The default schema would turn times into dates. */
const SCHEMA = CORE_SCHEMA.extend({ implicit: [MERGE_KEY] });
/** What aliases may add to a file, beyond its own length. */
const ALIASED_CHARACTERS = 2 ** 20;
const MERGED_KEYS = 100_000;

/** An alias costs the parser nothing, but whatever walks the result meets its value each time, or for ever. */
function expandsBeyond(documents: unknown[], characters: number) {
  const waiting: object[] = [documents];
  let left = characters;
  for (let next = waiting.pop(); next && left >= 0; next = waiting.pop()) {
    left -= Array.isArray(next) ? 0 : sum(Object.keys(next).map(({ length }) => length));
    for (const value of Object.values(next)) {
      left -= typeof value === "string" ? value.length + 1 : 1;
      if (typeof value === "object" && value) waiting.push(value);
    }
  }
  return left < 0;
}

/** A quote or a bracket that is left open would otherwise swallow the objects after it. */
function onWarning(warning: YAMLException) {
  if (warning.reason === "deficient indentation") throw warning;
}

function parsed(text: string, json: boolean) {
  const options = { schema: SCHEMA, maxDepth: DEEPEST_JSON, maxTotalMergeKeys: MERGED_KEYS, onWarning, json };
  try {
    return loadAll(text, null, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The rest of the parser's message quotes the file, which may hold a Secret.
    const [reason = ""] = error.reason.split(/ ?["!:(]/);
    throw new Error(`line ${error.mark.line + 1} is not valid (${reason})`);
  }
}

/**
 * By the specification's rules. The `yaml` library, with which Helm's rules are followed, needs gigabytes for what
 * `kubectl` prints of a large fleet.
 */
export function parseStandardYaml(text: string, { lastKeyWins = false } = {}): unknown[] {
  const documents = parsed(text, lastKeyWins);
  if (expandsBeyond(documents, 2 * text.length + ALIASED_CHARACTERS))
    throw new Error("its aliases stand for far more than the file holds; write them out");
  return documents;
}
