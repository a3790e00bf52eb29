const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('"\\{}[]');
const ITEMS_KEY = /"items"\s*:\s*$/;
/** In an item, two levels down: the list, then its array. */
const ITEM_DEPTH = 2;

/** Far above what an API server stores, even when indented. */
const LARGEST_PART_MB = 64;

const decoder = new TextDecoder();

/**
 * Takes the JSON of a list in chunks, and gives its items one at a time, so that the whole is never in memory.
 * It only finds where each item ends, and leaves the rest to `JSON.parse`: streaming parsers are ten times slower.
 */
export class ListSplitter {
  private depth = 0;
  private documents = 0;
  private isInString = false;
  private isEscaped = false;
  private isInItems = false;
  /** The document so far, with a 0 in the place of each item. */
  private frame = "";
  /** The bytes of the item, or the part of the frame, that has not ended yet. */
  private pieces: Uint8Array[] = [];
  private size = 0;

  /** Throws a SyntaxError, which may quote the input. It keeps no hold on `chunk`. */
  push(chunk: Uint8Array): unknown[] {
    const items: unknown[] = [];
    let from = 0;
    const takeUpTo = (end: number) => {
      const text = this.take(chunk.subarray(from, end));
      from = end;
      return text;
    };
    for (let at = this.nextBracket(chunk, 0); at >= 0; at = this.nextBracket(chunk, at + 1)) {
      const byte = chunk[at];
      if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.open(byte === OPEN_ARRAY, () => takeUpTo(at));
      else if (--this.depth === ITEM_DEPTH && this.isInItems) items.push(JSON.parse(takeUpTo(at + 1)));
    }
    this.pieces.push(Uint8Array.from(chunk.subarray(from)));
    this.size += chunk.length - from;
    if (this.size + this.frame.length > LARGEST_PART_MB * 2 ** 20)
      throw new Error(`it has a part of over ${LARGEST_PART_MB} MiB that is not a list of items`);
    return items;
  }

  /** The document without the items that were given. */
  end(): unknown {
    const frame = JSON.parse(this.frame + this.take(new Uint8Array()));
    return Array.isArray(frame?.items) ? { ...frame, items: frame.items.filter((item: unknown) => item !== 0) } : frame;
  }

  /** For a text with one document after another. Each has a 0 in the place of each item that was given. */
  endOfEach(): unknown[] {
    return JSON.parse(`[${this.frame}${this.take(new Uint8Array())}]`);
  }

  private open(isArray: boolean, takeText: () => string) {
    if (this.depth === 0 && this.documents++) this.frame += `${takeText().trim()},`;
    if (this.depth === ITEM_DEPTH - 1) {
      const before = takeText();
      this.isInItems = isArray && ITEMS_KEY.test(before.slice(-100));
      this.frame += before;
    }
    if (this.depth === ITEM_DEPTH && this.isInItems) this.frame += `${takeText().trim()}0`;
    this.depth++;
  }

  private take(last: Uint8Array) {
    const bytes = this.pieces.length ? Buffer.concat([...this.pieces, last]) : last;
    [this.pieces, this.size] = [[], 0];
    return decoder.decode(bytes);
  }

  /** The next bracket outside a string, or -1. */
  private nextBracket(chunk: Uint8Array, from: number) {
    for (let at = this.isInString ? this.afterString(chunk, from) : from; at < chunk.length; ) {
      const byte = chunk[at];
      if (byte === OPEN_OBJECT || byte === CLOSE_OBJECT || byte === OPEN_ARRAY || byte === CLOSE_ARRAY) return at;
      at = byte === QUOTE ? this.afterString(chunk, at + 1) : at + 1;
    }
    return -1;
  }

  private afterString(chunk: Uint8Array, from: number) {
    let at = this.isEscaped ? from + 1 : from;
    while (at < chunk.length && chunk[at] !== QUOTE) at += chunk[at] === BACKSLASH ? 2 : 1;
    this.isEscaped = at > chunk.length;
    this.isInString = at >= chunk.length;
    return at + 1;
  }
}
