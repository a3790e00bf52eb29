import { sum } from "@/lib/base/collections";

/**
 * Writes untrusted text into the Markdown of GitHub and GitLab. A backslash is not enough there: both look for mentions,
 * references, addresses and commits in the rendered text, and spare only code.
 */

const LONGEST_TEXT = 1000;
/** Controls, marks that turn the direction of text, line separators, and halves of a character. */
const UNPRINTABLE = /(?!\t)[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;
const PLAIN_WORD = /^(?![a-f]{7,}$)([a-z]+(['-][a-z]+)*|\d{1,6}(\.\d{1,3})?)$/i;
const QUOTED = /^"([^" ][^"]*)"$/;
const WORD_OR_QUOTE = /"[^" ][^"]*"[.,;:]?(?= |$)|[^ ]+/g;
const PUNCTUATED = /^(\(?)(.+?)(\)?[.,;:]?)$/s;

const printable = (text: string) => text.replace(UNPRINTABLE, "\uFFFD");

function oneLine(text: string) {
  const line = text.replace(/\s+/g, " ").trim();
  return printable(line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT)}…` : line);
}

/** More backticks than the text has in a row. */
const fenceAround = (text: string) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));

export function code(text: string) {
  // A backtick inside would need longer runs around it, which at the start of a line can pass for a fence.
  const line = oneLine(text).replaceAll("`", "'");
  return line && `\`${line}\``;
}

/** A sentence, in which each word that could mean something to the host is code, and so is what it quotes. */
export function prose(text: string) {
  const words = oneLine(text).match(WORD_OR_QUOTE) ?? [];
  return words
    .map((word, at) => {
      const [, before = "", core = "", after = ""] = word.match(PUNCTUATED) ?? [];
      const wouldStartList = at === 0 && after && /^\d+$/.test(core);
      return PLAIN_WORD.test(core) && !wouldStartList ? word : before + code(core.replace(QUOTED, "$1")) + after;
    })
    .join(" ");
}

/** No line of it starts with a slash or a fence, since GitLab looks for quick actions before it parses the Markdown. */
export function fencedDiff(diff: string) {
  const lines = diff.replace(/\r?\n$/, "").split(/\r?\n/);
  const text = lines.map((line) => printable(/^[-+ @\\]/.test(line) ? line : ` ${line}`)).join("\n");
  const fence = fenceAround(text);
  return `${fence}diff\n${text}\n${fence}`;
}

export function link(label: string, url: string | undefined) {
  if (!url || !/^https?:\/\//.test(url) || !URL.canParse(url) || url.length > LONGEST_TEXT) return undefined;
  const address = new URL(url);
  const href = `${address.origin}${address.pathname}${address.search}`;
  return `[${label}](${href.replace(/[()\\`]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`;
}

/** A piece that is shown whole or not at all. */
export interface Block {
  text: string;
  /** Follows its children. */
  end?: string;
  children?: Block[];
  /** The lowest is cut last. A block with none is only a frame, and is shown if one of its children is. */
  rank?: number;
  /** What it is called when it is cut. */
  noun?: string;
}

interface Placed {
  block: Block;
  /** The blocks that it is in, and itself. */
  path: Block[];
  position: number;
}

const placedIn = (blocks: Block[], above: Block[]): Placed[] =>
  blocks.flatMap((block, position) => {
    const path = [...above, block];
    return [{ block, path, position }, ...placedIn(block.children ?? [], path)];
  });

/**
 * As much as fits in `room` characters, and what did not. Within a rank, every list gets its first entry before any gets
 * its second. A block that is too large for what is left ends its rank and all later ones, unless `canSkip` says that
 * smaller ones may pass it.
 */
export function fitted(blocks: Block[], room: number, canSkip: (block: Block) => boolean) {
  const ranked = placedIn(blocks, [])
    .filter(({ block }) => block.rank !== undefined)
    .sort((a, b) => Number(a.block.rank) - Number(b.block.rank) || a.position - b.position);
  const shown = new Set<Block>();
  let [left, isFull] = [room, false];
  for (const { block, path } of ranked) {
    const needed = path.filter((each) => !shown.has(each));
    const size = sum(needed.map(({ text, end = "" }) => text.length + end.length));
    if (size > left && !canSkip(block)) isFull = true;
    if (isFull || size > left) continue;
    left -= size;
    for (const each of needed) shown.add(each);
  }
  const textOf = (list: Block[]): string =>
    list
      .filter((block) => shown.has(block))
      .map(({ text, children = [], end = "" }) => text + textOf(children) + end)
      .join("");
  return { text: textOf(blocks), cut: ranked.map(({ block }) => block).filter((block) => !shown.has(block)) };
}
