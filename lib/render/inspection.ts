import { endOfCommand, startOfGroup } from "./actions";
import { looksUp, namesRead, namesWritten, prints, type RenderStep, stepsIn } from "./dependence";

/** Follows the values that `lookup` finds through a chart's text, to see whether it ever asks what they are. */

const words = (text: string) => new Set(text.trim().split(/\s+/));

/** These hand a value on, or ask only whether there is one. What they make of two stand-ins differs, and so shows. */
const HANDING_ON = words(`
  if else with range nil true false and or not empty default coalesce ternary required fail lookup hasKey index get dig
  keys dict list set b64enc b64dec quote squote toString print printf trim trimAll indent nindent toYaml toJson
  sha256sum shuffle substr regexReplaceAllLiteral`);

const CALLS = /(?<![\w.$])[A-Za-z_]\w*/g;
const READS_DOT = /(?<![\w)$])\./;

/** What the function at `at` is given: its arguments, and what is piped into it. A template's name is no argument. */
function operandsOf(step: RenderStep, name: string, at: number): RenderStep {
  const { code, text } = step.action;
  const [from, to] = [startOfGroup(`${code.slice(0, at)})`, at), endOfCommand(code, at)];
  const rest = at + name.length;
  const without = (whole: string) => whole.slice(from, at) + whole.slice(rest, to);
  return { ...step, action: { ...step.action, code: without(code), text: without(text) } };
}

/** False if, for all that its text shows, the chart renders the same with any values that are not empty. */
export function inspectsLookups(templates: Map<string, string>, kinds: string[]): boolean {
  const steps = [...templates]
    .flatMap(([file, text]) => (file.endsWith("NOTES.txt") ? [] : stepsIn(file, text)))
    .filter(({ action }) => action.code && !/^\s*(define|end)\b/.test(action.code));
  const reads = new Map(steps.map((step) => [step, namesRead(step)]));
  const names = new Set<string>();
  const holding = new Set(steps.filter((step) => looksUp(step, kinds)));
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
  return [...holding].some((step) =>
    [...step.action.code.matchAll(CALLS)]
      .filter(([name]) => !HANDING_ON.has(name))
      .map(({ 0: name, index }) => operandsOf(step, name, index))
      .some((operands) => readsValue(operands) || looksUp(operands, kinds)),
  );
}
