import { type Action, actionsIn, endOfCommand, startOfGroup } from "./actions";
import { looksUp, namesRead, namesWritten, prints, type RenderStep, stepsIn } from "./dependence";

/** Follows withheld values through a chart's text, to see whether it ever asks what they are. */

const words = (text: string) => new Set(text.trim().split(/\s+/));

/** These hand a value on, or ask only whether there is one. What they make of two stand-ins differs, and so shows. */
const HANDING_ON = words(`
  if else with range nil true false and or not empty default coalesce ternary required fail lookup hasKey index get dig
  keys dict list set b64enc b64dec quote squote toString print printf trim trimAll indent nindent toYaml toJson
  sha256sum shuffle substr regexReplaceAllLiteral`);

/** A Helm value is often a setting, which a chart may use as a key or cut up. These ask at most whether it is empty. */
const HANDING_ON_VALUES = words(`
  if else with range nil true false and or not empty default coalesce required fail
  b64enc quote squote toString print printf indent nindent toYaml toJson sha256sum`);

/** Functions, and the methods of `.Files` and `.Capabilities`. */
const CALLS = /(?<![\w.$])[A-Za-z_]\w*|(?<=\.)(?:Get|GetBytes|Glob|Lines|Has)\b/g;
const READS_DOT = /(?<![\w)$])\./;

/** What the function at `at` is given: its arguments, and what is piped into it. A template's name is no argument. */
function operandsOf(step: RenderStep, name: string, at: number): RenderStep {
  const { code, text } = step.action;
  const [from, to] = [startOfGroup(`${code.slice(0, at)})`, at), endOfCommand(code, at)];
  const rest = at + name.length;
  const without = (whole: string) => whole.slice(from, at) + whole.slice(rest, to);
  return { ...step, action: { ...step.action, code: without(code), text: without(text) } };
}

/** What the notes print is not deployed, but they can define a template or change a map. */
const stepsOf = (templates: Map<string, string>) =>
  [...templates]
    .flatMap(([file, text]) => {
      const steps = stepsIn(file, text);
      const hasEffect = ({ action }: RenderStep) => /\b(define|block|(un)?set|\w*[mM]erge\w*)\b/.test(action.code);
      return file.endsWith("NOTES.txt") && !steps.some(hasEffect) ? [] : steps;
    })
    .filter(({ action }) => action.code && !/^\s*(define|end)\b/.test(action.code));

function inspects(
  steps: RenderStep[],
  isSource: (step: RenderStep) => boolean,
  handingOn: Set<string>,
  asks: (holding: RenderStep) => boolean = () => false,
) {
  const reads = new Map(steps.map((step) => [step, namesRead(step)]));
  const names = new Set<string>();
  const holding = new Set(steps.filter(isSource));
  const readsDot = ({ action, blocks }: RenderStep) =>
    blocks.some(({ keyword, conditions }) => keyword !== "if" && conditions.some((it) => holding.has(it))) &&
    READS_DOT.test(action.code);
  const readsValue = (step: RenderStep) =>
    (reads.get(step) ?? namesRead(step)).some((name) => names.has(name)) || readsDot(step);
  const visit = (step: RenderStep) => {
    if (readsValue(step)) holding.add(step);
    // A template hands a value on only by printing it.
    const written = holding.has(step) ? namesWritten(step, true) : [];
    for (const name of written) if (prints(step) || !name.startsWith("define ")) names.add(name);
  };
  for (let known = -1; known < names.size + holding.size; ) {
    known = names.size + holding.size;
    steps.forEach(visit);
  }
  return [...holding].some(
    (step) =>
      asks(step) ||
      [...step.action.code.matchAll(CALLS)]
        .filter(([name]) => !handingOn.has(name))
        .map(({ 0: name, index }) => operandsOf(step, name, index))
        .some((operands) => readsValue(operands) || isSource(operands)),
  );
}

/** False if, for all that its text shows, the chart renders the same with any values that are not empty. */
export const inspectsLookups = (templates: Map<string, string>, kinds: string[]) =>
  inspects(stepsOf(templates), (step) => looksUp(step, kinds), HANDING_ON);

/** Takes the place of whatever may hold a withheld value. It is no part of Go's syntax. */
const HOLDS = "§";
const FILE_INCLUDED = /\binclude\s+\(\s*print\s+\$?\.Template\.BasePath\s+"+\s*\)\s+[.$](?![\w.])/g;
const CONTEXT = /(\b(?:include|template)\s+"+\s+)?(?<![\w)$])([.$])(?![\w.])/g;
const VALUES = /\.(?:Values((?:\.\w+)*)|Subcharts|AsMap|YAML|Table|PathValue)(?!\w)/g;
const TEMPLATE_CALLS = /(?<![\w.$])(?:define|include|template|block)\b/g;
const METHOD = /^(AsMap|YAML|Table|PathValue)$/;

/** A subchart has its values under a shorter path, and each has a copy of the global ones. */
const mayLeadTo = (chain: string[], path: string[]) =>
  chain.some((key) => METHOD.test(key) || (key === "global" && path[0] === key)) ||
  path.some((_, from) => path.slice(from).every((key, at) => (chain[at] ?? key) === key));

/** The code of a step, with a mark for each term that may hold one of these values. The whole context holds them all. */
function markedCode({ action, blocks }: RenderStep, paths: string[][]) {
  const marked = (term: string) => HOLDS.repeat(term.length);
  const hasOwnDot = blocks.some(
    ({ keyword, conditions: [, otherwise] }) =>
      /^(with|range)$/.test(keyword) && (!otherwise || otherwise.action.from > action.from),
  );
  const hasGlobal = paths.some(([key]) => key === "global");
  return action.code
    .replace(FILE_INCLUDED, (term) => (hasOwnDot && term.endsWith(".") ? term : marked(term)))
    .replace(CONTEXT, (term, included, name) => (included || (name === "." && hasOwnDot) ? term : HOLDS))
    .replace(VALUES, (term, chain?: string) =>
      chain === undefined || paths.some((path) => mayLeadTo(chain.split(".").slice(1), path)) ? marked(term) : term,
    )
    .replace(/\.global\b/g, (term) => (hasGlobal ? marked(term) : term));
}

/** What a template prints is followed by its name, so that must be written out, and not be a file's. */
function namesUntraceable({ code, text }: Action) {
  const calls = code.replace(FILE_INCLUDED, (term) => " ".repeat(term.length)).matchAll(TEMPLATE_CALLS);
  return [...calls].some(({ index }) => !/^(define|include|template)\s+"[^"\\/]*"/.test(text.slice(index)));
}

const REBINDS_ROOT = /\$\s*(,\s*\$\w*\s*)?:?=/;
const ENCODED = /(^|\|)\s*(quote|b64enc|toJson|toYaml|sha256sum)\b[^|]*(\|\s*n?indent\s+\d+\s*)?$/;

/** YAML asks what bare text is: it cuts `abc #1` short, and takes `123` for a number. */
const printsBare = (step: RenderStep) => prints(step) && step.define === undefined && !ENCODED.test(step.action.code);

/** The same for the Helm values at these paths. */
export function inspectsValues(templates: Map<string, string>, paths: string[][]): boolean {
  const steps = stepsOf(templates);
  const actions = [...templates.values()].flatMap((text) => actionsIn(text));
  if (actions.some((action) => namesUntraceable(action) || REBINDS_ROOT.test(action.code))) return true;
  // Blocks refer to their steps, so these are changed in place.
  for (const step of steps) step.action = { ...step.action, code: markedCode(step, paths) };
  return inspects(steps, ({ action }) => action.code.includes(HOLDS), HANDING_ON_VALUES, printsBare);
}
