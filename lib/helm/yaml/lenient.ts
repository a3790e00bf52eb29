import { CST, Lexer } from "yaml";

interface LexerState {
  /** The least indentation that the next line of a value may have. */
  indentNext: number;
  charAt(ahead: number): string;
}
type Step = (this: LexerState) => Generator<string, unknown>;
type Steps = Record<"parseFlowCollection" | "parseQuotedScalar" | "parseLineStart", Step>;

const atAnyIndentation = (strict: Step): Step =>
  function* () {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* strict.call(this);
    this.indentNext = indentNext;
    return next;
  };

const endingNoBlock = (strict: Step): Step =>
  function* () {
    const { indentNext } = this;
    const next = yield* strict.call(this);
    if (/^[#|>]$/.test(this.charAt(0))) this.indentNext = Math.max(indentNext, this.indentNext);
    return next;
  };

/**
 * go-yaml lets some lines be indented less than the specification does, and charts rely on it: those between brackets
 * or quotes, a comment before a value, and a `|` or `>` below its key. The `yaml` package has no option for this, so
 * three private steps of its lexer are wrapped. Tests pin each of them.
 */
export function* lenientLexemes(text: string): Generator<string> {
  const lexer = new Lexer();
  const steps = lexer as unknown as Steps;
  steps.parseFlowCollection = atAnyIndentation(steps.parseFlowCollection);
  steps.parseQuotedScalar = atAnyIndentation(steps.parseQuotedScalar);
  steps.parseLineStart = endingNoBlock(steps.parseLineStart);
  let previous = "";
  for (const lexeme of lexer.lex(text)) {
    // One more space makes the block belong to the key above it.
    if (previous !== CST.SCALAR && CST.tokenType(lexeme) === "block-scalar-header") yield " ";
    yield lexeme;
    previous = lexeme;
  }
}
