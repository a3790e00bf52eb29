import { groupBy, unique } from "@/lib/base/collections";
import { edited, type TemplateEdit } from "./actions";
import { type Block, includedBy, prints, type RenderStep, traceLookups } from "./dependence";
import type { LookupNeeds } from "./lookups";

/**
 * "Found" and "not found" are only two of a lookup's answers. The probe is the chart without all that any answer could
 * switch or name. What it does not render is uncertain, and it leaves a mark wherever it left something out.
 */
export interface RenderProbe {
  kinds: string[];
  /** Absent when lookups decide on no object. */
  templates?: Map<string, string>;
  wanted: LookupNeeds;
}

/** Left by a block that only asks whether something is there. */
export const SWITCH_MARK = "holdfast-probe-switch";
/** Left by anything else. */
export const OPEN_MARK = "holdfast-probe-open";

const STARTS_OBJECT = /^(---|(apiVersion|kind)\s*:)/m;
const STARTS_ITEM = /^ {0,2}- +(apiVersion|kind)\s*:/m;
const MERE_PRESENCE =
  /^\s*(if|else)\b(\s|[()]|\b(not|empty|and|or)\b|\$\w+(?![\w.])|\$?\.(Values|Release)[\w.]*|\blookup\b|"+)*$/;

function isInName(text: string, at: number) {
  const metadata = text.lastIndexOf("\nmetadata:", at);
  if (metadata < 0) return false;
  const [, ...lines] = text.slice(metadata + 1, at).split("\n");
  const keys = lines.flatMap((line) => line.match(/^---|^ *[\w-]+:/) ?? []);
  const indents = keys.map((key) => key.search(/\S/));
  return /^ +name(space)?:$/.test(keys.at(-1) ?? "") && !indents.includes(0) && indents.at(-1) === indents[0];
}

/** The steps that print whole objects. */
function printersAmong(steps: RenderStep[], startsObject: (step: RenderStep) => boolean) {
  const dumps = (step: RenderStep) =>
    step.define === undefined &&
    /(^|\n)$/.test(step.before) &&
    /\b(to\w*(Yaml|Json)|tpl|Files)\b/.test(step.action.code) &&
    !/indent\b|sha\d+sum/.test(step.action.code);
  const defines = new Set(steps.filter(startsObject).map(({ define }) => define));
  const isPrinter = (step: RenderStep) =>
    prints(step) && (dumps(step) || includedBy(step).some((it) => defines.has(it)));
  for (let known = -1; known < defines.size; ) {
    known = defines.size;
    for (const { define } of steps.filter(isPrinter)) defines.add(define);
  }
  return new Set(steps.filter(isPrinter));
}

function leftOut({ conditions, end }: Block): (TemplateEdit & { file: string })[] {
  const [first] = conditions;
  if (!first || !end) return [];
  const isSwitch = conditions.every(({ action }) => action.code.length < 300 && MERE_PRESENCE.test(action.code));
  const { file, action } = first;
  return [
    { file, at: action.start, insert: " if false }}{{ " },
    { file, at: end.start, insert: ` end }}{{ else }}\n# ${isSwitch ? SWITCH_MARK : OPEN_MARK}\n{{ ` },
  ];
}

function wantedBy(steps: RenderStep[]): LookupNeeds {
  const text = steps.map(({ action }) => action.text).join("\n");
  const chains = unique(text.match(/\.(data|spec|status|metadata\.(labels|annotations))(\.\w+)+/g) ?? []).sort();
  return {
    pointers: chains.map((chain) => chain.replaceAll(".", "/")),
    keys: unique(text.match(/(?<=")[\w.-]+(?=")/g) ?? []),
  };
}

/** `kinds` are those of the lookups that have no answer. */
export function probeOf(all: Map<string, string>, kinds: string[]): RenderProbe {
  const templates = new Map([...all].filter(([name]) => !name.endsWith("NOTES.txt")));
  const { steps, dependent, steered } = traceLookups(templates, kinds);
  const lists = new Set([...templates].filter(([, text]) => /^items:/m.test(text)).map(([name]) => name));
  const startsObject = ({ before, file }: RenderStep) =>
    STARTS_OBJECT.test(before) || (lists.has(file) && STARTS_ITEM.test(before));
  const printers = printersAmong(steps, startsObject);
  const names = ({ file, action }: RenderStep) => isInName(`\n${templates.get(file)}`, action.from + 1);

  const blocks = unique(
    steered.filter((step) => startsObject(step) || printers.has(step) || names(step)).flatMap((step) => step.blocks),
  ).filter(({ conditions }) => conditions.some((step) => dependent.has(step)));
  const replaced = [...dependent]
    .filter((step) => printers.has(step) || (prints(step) && names(step)))
    .map((step) => {
      const { start, end } = step.action;
      const insert = printers.has(step) ? ` "\\n# ${OPEN_MARK}\\n" ` : ` "${OPEN_MARK}" `;
      return { file: step.file, at: start, remove: end - start, insert };
    });

  const edits = groupBy([...blocks.flatMap(leftOut), ...replaced], ({ file }) => file);
  const probed = new Map([...all].map(([name, text]) => [name, edited(text, edits.get(name) ?? [])]));
  return { kinds, templates: edits.size ? probed : undefined, wanted: wantedBy([...dependent, ...steered]) };
}
