import { parseAllDocuments, visit } from "yaml";
import { DEEPEST_JSON } from "@/lib/kube/documents";
import { YamlError } from "./errors";
import { hasTooManyTokens, syntaxOf } from "./syntax";

/**
 * By the specification's rules and not by Helm's. The library has no limit on nesting or on the mistakes that it
 * collects, and its aliases can form a loop. So it gets only text that has none of those. Throws on any other.
 */
export function parseStandardYaml(text: string): unknown[] {
  if (hasTooManyTokens(text)) throw new YamlError("it has too many tokens");
  for (const document of syntaxOf(text, DEEPEST_JSON)) {
    visit(document, {
      Alias() {
        throw new YamlError("it has an alias");
      },
    });
  }
  return parseAllDocuments(text, { uniqueKeys: false, merge: true, logLevel: "silent", prettyErrors: false }).map(
    (document) => {
      if (document.errors.length) throw new YamlError("it is not valid YAML");
      return document.toJS();
    },
  );
}
