import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from "yaml";
import { invalid, LIMITS, tooDeep } from "./errors";

/** The parser's own messages can quote the text. */
const PROBLEMS: Partial<Record<YAMLError["code"], string>> = {
  BAD_DQ_ESCAPE: "a double-quoted string has an unknown escape",
  BAD_INDENT: "its indentation does not fit the lines before it",
  BAD_SCALAR_START: "a value that starts with this character needs quotes",
  BLOCK_AS_IMPLICIT_KEY: 'a value holds ": " and needs quotes, or the next line is indented too far',
  MISSING_CHAR: "a colon, comma, dash or space is missing",
  MULTILINE_IMPLICIT_KEY: "a key has no colon on its line",
  TAB_AS_INDENT: "it is indented with a tab",
};
const UNCLOSED = /^Missing closing|^Flow (map|sequence) .*end with a/;

type LexerStep = (this: { indentNext: number }) => Generator<string, unknown>;

/**
 * Between brackets or quotes, go-yaml takes a line at any indentation, and charts rely on it. The `yaml` package
 * follows the specification and has no option for this, so two of its private steps run with no least indentation.
 */
function lenientLexer() {
  const lexer = new Lexer();
  const steps = lexer as unknown as Record<"parseFlowCollection" | "parseQuotedScalar", LexerStep>;
  for (const name of ["parseFlowCollection", "parseQuotedScalar"] as const) {
    const strict = steps[name];
    steps[name] = function* () {
      const { indentNext } = this;
      this.indentNext = 0;
      const next = yield* strict.call(this);
      this.indentNext = indentNext;
      return next;
    };
  }
  return lexer;
}

/** Ends at the first stray token, since an error for each of a million more would take long to build. */
function* tokensOf(text: string, lexer: Lexer): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of lexer.lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return yield* parser.end();
    }
    // Besides the collections, the stack holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

function compose(text: string, lexer: Lexer) {
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false, merge: false });
  const documents = [...composer.compose(tokensOf(text, lexer))];
  // go-yaml needs no space before a comment that follows a quote or a bracket.
  const errors = [...documents.flatMap((document) => document.errors), ...composer.streamInfo().errors].filter(
    ({ message }) => !message.startsWith("Comments must be separated"),
  );
  const first = errors.reduce<YAMLError | undefined>((a, b) => (a && a.pos[0] <= b.pos[0] ? a : b), undefined);
  return { documents, error: first, hasUnclosed: errors.some(({ message }) => UNCLOSED.test(message)) };
}

/** Syntax trees in which every scalar is still a string. */
export function syntaxOf(text: string): Document.Parsed[] {
  const { documents, error, hasUnclosed } = compose(text, new Lexer());
  if (!error) return documents;
  // The strict reading comes first, because it notices an open bracket or quote where it is, and not at the end.
  const lenient = hasUnclosed ? compose(text, lenientLexer()) : undefined;
  if (lenient && !lenient.error) return lenient.documents;
  const [offset] = error.pos;
  if (UNCLOSED.test(error.message))
    throw invalid(text.slice(0, offset).trimEnd().length, "a bracket or a quote is not closed");
  throw invalid(offset, PROBLEMS[error.code] ?? error.code.toLowerCase().replaceAll("_", " "));
}
