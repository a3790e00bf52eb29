import { type Action, actionsIn } from "./actions";
import { LOOKUP } from "./reads";

/** Follows the results of `lookup` through a chart's text. In doubt, something depends on them. */

export interface Block {
  keyword: string;
  /** Its first action, and each `else`. */
  conditions: RenderStep[];
  end?: Action;
}

export interface RenderStep {
  file: string;
  action: Action;
  /** The text between the action before and this one. */
  before: string;
  /** The name of the `define` that it is in. */
  define?: string;
  /** Those that it, and the text before it, are in. */
  blocks: Block[];
}

const keywordOf = ({ code }: Action) => code.match(/^\s*(if|with|range|define|block|else|end)\b/)?.[1];
const captured = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, it]) => it as string);

export const includedBy = ({ action }: RenderStep) => captured(action.text, /\b(?:include|template)\s+"([^"]*)"/g);

export const prints = ({ action }: RenderStep) =>
  Boolean(action.code) && !keywordOf(action) && !/^\s*\$\w+\s*:?=/.test(action.code);

export function stepsIn(file: string, text: string): RenderStep[] {
  let blocks: Block[] = [];
  let define: string | undefined;
  return actionsIn(text).map((action, index, all) => {
    const step = { file, action, before: text.slice(all[index - 1]?.to ?? 0, action.from), define, blocks };
    const keyword = keywordOf(action);
    const innermost = blocks.at(-1);
    if (keyword === "define") define = action.text.match(/"([^"]*)"/)?.[1];
    if (keyword === "else") innermost?.conditions.push(step);
    else if (keyword === "end" && innermost) {
      innermost.end = action;
      blocks = blocks.slice(0, -1);
      if (!blocks.length) define = undefined;
    } else if (keyword) blocks = [...blocks, { keyword, conditions: [step] }];
    return step;
  });
}

const variable = (step: RenderStep, name: string) => `${step.define ?? step.file} ${name}`;

export const namesRead = (step: RenderStep) => [
  ...captured(step.action.code, /(\$\w+)(?!\w|\s*(?:,|:?=))/g).map((name) => variable(step, name)),
  ...includedBy(step).map((name) => `define ${name}`),
  ...captured(step.action.text, /[."]([\w-]+)/g).map((name) => `key ${name}`),
];

/** A map can be changed in place. One that is not a variable's is then known by the key that changed. */
function namesChanged(step: RenderStep) {
  const changes = step.action.text.matchAll(
    /\b(?:set|unset|(?:must)?[mM]erge(?:Overwrite)?)\s+(\S+)(?:\s+"([^"]*)")?/g,
  );
  return [...changes].map(([, target = "", key]) =>
    /^\$\w+$/.test(target) ? variable(step, target) : `key ${key ?? target.split(".").at(-1)}`,
  );
}

export function namesWritten(step: RenderStep, isDirect: boolean) {
  const assigned = captured(step.action.code, isDirect ? /(\$\w+)\s*(?:,|:?=)/g : /(\$\w+)\s*=/g);
  const defines = step.define === undefined ? [] : [`define ${step.define}`];
  return [...assigned.map((name) => variable(step, name)), ...namesChanged(step), ...defines];
}

/** A call whose kind is not written out may ask for any. */
export function looksUp({ action }: RenderStep, kinds: string[]) {
  const calls = action.code.split(LOOKUP).length - 1;
  const named = captured(action.text, /\blookup\s+"[^"]*"\s+"(\w+)"/g);
  return calls > 0 && (named.length !== calls || named.some((kind) => kinds.includes(kind)));
}

/** All steps of the templates, and those among them whose own value depends on a `lookup` of one of these kinds. */
export function traceLookups(templates: Map<string, string>, kinds: string[]) {
  const steps = [...templates].flatMap(([file, text]) => stepsIn(file, text));
  const reads = new Map(steps.map((step) => [step, keywordOf(step.action) === "define" ? [] : namesRead(step)]));
  const dependent = new Set(steps.filter((step) => looksUp(step, kinds)));
  const names = new Set<string>();
  const isSteered = ({ blocks }: RenderStep) =>
    blocks.some(({ conditions }) => conditions.some((it) => dependent.has(it)));
  const visit = (step: RenderStep) => {
    if (reads.get(step)?.some((name) => names.has(name))) dependent.add(step);
    if (dependent.has(step) || isSteered(step))
      for (const name of namesWritten(step, dependent.has(step))) names.add(name);
  };
  for (let known = -1; known < names.size + dependent.size; ) {
    known = names.size + dependent.size;
    steps.forEach(visit);
  }
  return { steps, dependent, steered: steps.filter(isSteered) };
}
