import { Composer, CST, type Document, type ErrorCode, Lexer, Parser } from "yaml";
import { invalid, LIMITS, tooDeep } from "./errors";
import { lenientLexemes } from "./lenient";

/** The parser's own messages can quote the text. */
const PROBLEMS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "a double-quoted string has an unknown escape",
  BAD_INDENT: "its indentation does not fit the lines before it",
  BAD_SCALAR_START: "a value that starts with this character needs quotes",
  BLOCK_AS_IMPLICIT_KEY: 'a value holds ": " and needs quotes, or the next line is indented too far',
  MISSING_CHAR: "a colon, comma, dash or space is missing",
  MULTILINE_IMPLICIT_KEY: "a key has no colon on its line",
  TAB_AS_INDENT: "it is indented with a tab",
};

/** What comes along when YAML is copied from a web page. */
const PASTED: [RegExp, string][] = [
  [/^```/, "it is a Markdown code fence"],
  [/^\s*\/\//, "a comment starts with #, not with //"],
  [/(^ *|[:-])\u00A0/, "it has a no-break space in place of a space"],
];

interface Mistake {
  offset: number;
  code: ErrorCode;
  message: string;
}
type Place = number | number[] | { offset: number };

/** Ends at the first stray token. */
function* tokensOf(lexemes: Iterable<string>, report: (mistake: Mistake) => void): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of lexemes) {
    for (const token of parser.next(lexeme)) {
      if (token.type !== "error") yield token;
      else {
        report({ offset: token.offset, code: "UNEXPECTED_TOKEN", message: token.message });
        return yield* [...parser.end()].filter(({ type }) => type !== "error");
      }
    }
    // Besides the collections, the stack holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

const offsetOf = (place: Place) =>
  typeof place === "number" ? place : Array.isArray(place) ? (place[0] ?? 0) : place.offset;

function compose(lexemes: Iterable<string>) {
  let first: Mistake | undefined;
  const report = (mistake: Mistake) => {
    if (!first || mistake.offset < first.offset) first = mistake;
  };
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false, merge: false });
  // Its own handler builds an Error for every mistake, which takes a minute for a megabyte of commas.
  Object.assign(composer, {
    onError(place: Place, code: ErrorCode, message: string, isWarning?: boolean) {
      // go-yaml needs no space before a comment that follows a quote or a bracket.
      if (isWarning || message.startsWith("Comments must be separated")) return;
      report({ offset: offsetOf(place), code, message });
    },
  });
  const documents = [...composer.compose(tokensOf(lexemes, report))];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) report({ offset: error.pos[0], code: error.code, message: error.message });
  return { documents, mistake: first };
}

/** Syntax trees in which every scalar is still a string. */
export function syntaxOf(text: string): Document.Parsed[] {
  const { documents, mistake } = compose(new Lexer().lex(text));
  if (!mistake) return documents;
  // The strict reading comes first, because it notices an open bracket or quote where it is, and not at the end.
  const lenient = compose(lenientLexemes(text));
  if (!lenient.mistake) return lenient.documents;
  const { offset, code, message } = mistake;
  const [line = ""] = text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1);
  const pasted = PASTED.find(([sign]) => sign.test(line));
  if (pasted) throw invalid(offset, pasted[1]);
  const quote = message.match(/^Missing closing (.)/)?.[1];
  if (quote) throw invalid(text.lastIndexOf(quote, offset - 1), "a quote is not closed");
  if (/^Flow (map|sequence) .*end with a/.test(message))
    throw invalid(text.slice(0, offset).trimEnd().length, "a bracket is not closed");
  throw invalid(offset, PROBLEMS[code] ?? code.toLowerCase().replaceAll("_", " "));
}

/** Parsing takes time by the token and not by the byte, and counting them is far quicker. */
export function hasTooManyTokens(text: string) {
  if (text.length <= LIMITS.tokens) return false;
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) if (lexeme !== CST.SCALAR && ++count > LIMITS.tokens) return true;
  return false;
}
