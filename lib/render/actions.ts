/** Finds and edits the actions of Go templates. Evaluating them is left to Helm. */

export interface Action {
  /** Of what is between the delimiters and their trim marks. */
  start: number;
  end: number;
  /** Of the whole, with its delimiters. */
  from: number;
  to: number;
  text: string;
  /** The text with its strings blanked, so that nothing in them is taken for code. Empty for a comment. */
  code: string;
}

export interface TemplateEdit {
  at: number;
  remove?: number;
  insert: string;
}

const LITERAL = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|`[^`]*`?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?|\/\*[\s\S]*?(?:\*\/|$)/g;

function actionAt(template: string, from: number, to: number, delimiters: [string, string]): Action {
  const inner = template.slice(from + delimiters[0].length, to - delimiters[1].length);
  const start = from + delimiters[0].length + (/^-\s/.test(inner) ? 1 : 0);
  const end = to - delimiters[1].length - (/\s-$/.test(inner.slice(-2)) ? 1 : 0);
  const text = template.slice(start, end);
  const code = text.trimStart().startsWith("/*") ? "" : text.replace(LITERAL, (it) => '"'.repeat(it.length));
  return { from, to, start, end, text, code };
}

/** Stops at an action that is never closed. */
export function actionsIn(template: string, delimiters: [string, string] = ["{{", "}}"]): Action[] {
  const [open, close] = delimiters;
  const tokens = new RegExp(`${LITERAL.source}|${close.replaceAll("}", "\\}")}`, "g");
  const actions: Action[] = [];
  for (let from = template.indexOf(open); from >= 0; from = template.indexOf(open, tokens.lastIndex)) {
    tokens.lastIndex = from + open.length;
    let token = tokens.exec(template);
    while (token && token[0] !== close) token = tokens.exec(template);
    if (!token) break;
    actions.push(actionAt(template, from, tokens.lastIndex, delimiters));
  }
  return actions;
}

/** Matches these functions in an action's code, and no field or variable of the same name. */
export const callsOf = (names: string) => new RegExp(`(?<![\\w.$])(?:${names})(?!\\w)`);

/** Edits at the same place keep their order. */
export function edited(text: string, edits: TemplateEdit[]) {
  let result = "";
  let done = 0;
  for (const { at, remove = 0, insert } of edits.toSorted((a, b) => a.at - b.at)) {
    result += text.slice(done, at) + insert;
    done = Math.max(done, at + remove);
  }
  return result + text.slice(done);
}

/** Of the parentheses that end at `close`. */
export function startOfGroup(code: string, close: number) {
  let depth = 0;
  for (let at = close; at > 0; at--) {
    if (code[at] === ")") depth++;
    else if (code[at] === "(" && --depth === 0) return at;
  }
  return 0;
}

export function endOfCommand(code: string, from: number) {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    if (code[at] === "(") depth++;
    else if (code[at] === ")" && depth-- === 0) return at;
    else if (code[at] === "|" && depth === 0) return at;
  }
  return code.length;
}

/** By function, or by method with its dot: what is called in its place, and the commands that the result is then piped through. */
export type Replacements = Record<string, { call?: string; pipe?: string }>;

export function callEdits(actions: Action[], replacements: Replacements): TemplateEdit[] {
  const patterns = Object.keys(replacements).map((it) => (it.startsWith(".") ? `\\${it}\\b` : callsOf(it).source));
  const calls = new RegExp(patterns.join("|"), "g");
  return actions.flatMap(({ code, start }) =>
    [...code.matchAll(calls)].flatMap(({ 0: name, index }) => {
      const { call = name, pipe } = replacements[name] ?? {};
      const renamed = { at: start + index, remove: name.length, insert: call };
      return pipe ? [renamed, { at: start + endOfCommand(code, index), insert: ` | ${pipe} ` }] : [renamed];
    }),
  );
}
