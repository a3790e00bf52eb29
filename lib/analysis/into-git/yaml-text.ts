import { isDeepStrictEqual } from "node:util";
import type { Node, YAMLMap, YAMLSeq } from "yaml";
import { isCollection, isMap, isNode, isPair, isScalar, isSeq, parseDocument, stringify } from "yaml";
import { parseStoredYaml } from "@/lib/helm/yaml";
import { type Edit, editsBetween, type Keys } from "./edits";

/** Edits YAML where it stands. Writing a parsed file out again would keep its comments, and change its layout. */

const STYLE = { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false } as const;

export function documentsIn(text: string) {
  try {
    return parseStoredYaml(text);
  } catch {
    return undefined;
  }
}

/** Helm reads some plain words otherwise than either version of YAML does. */
export function yamlOf(value: unknown, more: { indentSeq?: boolean } = {}) {
  const text = stringify(value, { ...STYLE, ...more });
  if (isDeepStrictEqual(documentsIn(text)?.[0] ?? null, value)) return text;
  return stringify(value, { ...STYLE, ...more, defaultStringType: "QUOTE_DOUBLE" });
}

type Collection = YAMLMap | YAMLSeq;

const keyOf = (pair: unknown) => (isPair(pair) && isScalar(pair.key) ? String(pair.key.value) : undefined);
const indexIn = (parent: Collection, key: Keys[number]) =>
  isSeq(parent) ? Number(key) : parent.items.findLastIndex((pair) => keyOf(pair) === key);
const nodeOf = (item: unknown) => (isPair(item) ? item.value : item);

export const parsedNodes = (text: string) =>
  parseDocument(text, { schema: "failsafe", uniqueKeys: false, logLevel: "silent" }).contents;

/** Nothing where the way leads through an alias or a merge. */
export const nodeAt = (root: unknown, keys: Keys) =>
  keys.reduce((node, key) => (isCollection(node) ? nodeOf(node.items[indexIn(node, key)]) : undefined), root);

const rangeOf = (node: unknown) => (isNode(node) && node.range) || [0, 0, 0];

/** The range of a block takes in the comments that follow it, which belong to what comes next. */
function endOf(item: unknown): number {
  const node = isPair(item) ? (item.value ?? item.key) : item;
  return isCollection(node) && !node.flow ? endOf(node.items.at(-1)) : rangeOf(node)[1];
}

const lineStart = (text: string, at: number) => (at ? text.lastIndexOf("\n", at - 1) + 1 : 0);
const lineEnd = (text: string, at: number) => text.indexOf("\n", at - 1) + 1;
const splice = (text: string, from: number, to: number, insert = "") => text.slice(0, from) + insert + text.slice(to);

function inOneLine(text: string, value: unknown) {
  if (/^\s*[{[]/.test(text)) return JSON.stringify(value);
  const list = stringify([value], { ...STYLE, collectionStyle: "flow", blockQuote: false, doubleQuotedAsJSON: true });
  return list.includes("\n ") ? JSON.stringify(value) : list.trim().slice(1, -1).trim();
}

function inFlow(text: string, parent: Collection, { keys, value, inserts }: Edit) {
  const key = keys.at(-1) ?? "";
  const index = indexIn(parent, key);
  const spans = parent.items.map((item) => [rangeOf(isPair(item) ? item.key : item)[0], endOf(item)] as const);
  const [span, last] = [spans[index], spans.at(-1)];
  if (span && value === undefined) {
    const next = spans[index + 1];
    return next ? splice(text, span[0], next[0]) : splice(text, spans[index - 1]?.[1] ?? span[0], span[1]);
  }
  const entry = `${isMap(parent) ? `${inOneLine(text, key)}: ` : ""}${inOneLine(text, value)}`;
  if (span && !inserts) return splice(text, span[0], span[1], entry);
  if (!last) return undefined;
  const lead = text.slice(lineStart(text, last[0]), last[0]);
  const comma = lead.trim() ? ", " : `,\n${lead}`;
  return span ? splice(text, span[0], span[0], entry + comma) : splice(text, last[1], last[1], comma + entry);
}

/** Where an entry's comments begin: the lines of comment directly above it, at its own depth. */
function withComments(text: string, from: number, indent: string): number {
  const above = lineStart(text, from - 1);
  return from && text.startsWith(`${indent}#`, above) ? withComments(text, above, indent) : from;
}

function inBlock(text: string, parent: Collection, edit: Edit): string | undefined {
  const { keys, value, inserts } = edit;
  const key = keys.at(-1) ?? "";
  const index = indexIn(parent, key);
  const startOf = (item: unknown) =>
    isPair(item) ? rangeOf(item.key)[0] : text.lastIndexOf("-", rangeOf(item)[0] - 1);
  const spans = parent.items.map((item) => [startOf(item), lineEnd(text, endOf(item))] as const);
  const [span, [lastStart, lastEnd] = [0, 0]] = [spans[index], spans.at(-1)];
  const indent = " ".repeat(lastStart - lineStart(text, lastStart));
  if (span && value === undefined) {
    if (spans.length === 1) return spliced(text, { keys: keys.slice(0, -1), value: isSeq(parent) ? [] : {} });
    const startsLine = !text.slice(lineStart(text, span[0]), span[0]).trim();
    return startsLine
      ? splice(text, lineStart(text, span[0]), span[1])
      : splice(text, span[0], span[1] + indent.length);
  }
  const indentSeq = !/^( *)[^\s#-].*:\n\1- /m.test(text);
  const entry = yamlOf(isSeq(parent) ? [value] : { [key]: value }, { indentSeq }).replace(/^(?=.)/gm, indent);
  if (span && !inserts) return splice(text, span[0], span[1], entry.slice(indent.length));
  const at = span ? withComments(text, lineStart(text, span[0]), indent) : lastEnd;
  return splice(text, at, at, entry);
}

const isShort = (value: unknown) => value !== undefined && typeof value !== "object" && !`${value}`.includes("\n");

function inScalar(text: string, old: Node, value: unknown) {
  const [from, to] = rangeOf(old);
  const quote = typeof value === "string" ? text.charAt(from) : "";
  if (quote === "'") return splice(text, from, to, `'${String(value).replaceAll("'", "''")}'`);
  return splice(text, from, to, quote === '"' ? JSON.stringify(value) : inOneLine(text, value));
}

function spliced(text: string, edit: Edit): string | undefined {
  const root = parsedNodes(text);
  const parent = nodeAt(root, edit.keys.slice(0, -1));
  if (!edit.keys.length || !isCollection(parent)) return undefined;
  const old = edit.inserts ? undefined : nodeAt(root, edit.keys);
  if (isScalar(old) && old.source && !old.type?.startsWith("BLOCK") && isShort(edit.value))
    return inScalar(text, old, edit.value);
  return parent.flow ? inFlow(text, parent, edit) : inBlock(text, parent, edit);
}

/** Each part but the first begins with its `---`. */
export const partsOfFile = (text: string) => text.split(/^(?=---(?:\s|$))/m);

function inFile(text: string, { keys: [document, ...keys], ...edit }: Edit) {
  const parts = partsOfFile(text);
  const index = [...parts.keys()].filter((at) => documentsIn(parts[at] ?? "")?.length)[Number(document)];
  if (index === undefined) return undefined;
  if (!keys.length && edit.value === undefined) return parts.toSpliced(index, 1).join("");
  const part = spliced(parts[index] ?? "", { ...edit, keys });
  return part && parts.with(index, part).join("");
}

/** The text with these documents, and with all else as it was. Nothing where that cannot be done, as behind an alias. */
export function rewritten(original: string, documents: unknown[]): string | undefined {
  const isCrlf = !/(^|[^\r])\n/.test(original) && original.includes("\r\n");
  const text = (isCrlf ? original.replaceAll("\r\n", "\n") : original).replace(/(?<!\n)$/, "\n");
  const result = editsBetween(documentsIn(text), documents).reduce<string | undefined>(
    (so, edit) => so && inFile(so, edit),
    text,
  );
  if (result === undefined || !isDeepStrictEqual(documentsIn(result), documents)) return undefined;
  const ended = original.endsWith("\n") ? result : result.replace(/\n$/, "");
  const same = isCrlf ? ended.replaceAll("\n", "\r\n") : ended;
  return isDeepStrictEqual(documentsIn(same), documents) ? same : undefined;
}
