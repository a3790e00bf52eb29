import { BAITS, nested } from "./blow-ups";
import { pick, type Step } from "./recipe";

/** What was done to the current input, in words, for the report of a fault. */
export const trail: string[] = [];

/** No serializer can write such a value, so a word stands in for it until the text is made. */
const DEEP = "DEEPLYNESTED";
export const withDeepValues = (text: string) => text.replace(new RegExp(`"?${DEEP}"?`, "g"), nested(20_000));
export const jsonOf = (value: unknown) => withDeepValues(JSON.stringify(value) ?? "");

const INHERITED = ["__proto__", "constructor", "toString", "length"];
const ODD_JSON = [
  ...["null", "true", "false", "0", "-1", "1.5", "1e308", '""', '"x"', '"/"', '".."', '"*"', '"("', '"\\u0000"'],
  ...['"\\ud800"', "[]", "[null]", "[[]]", "[{}]", '["x"]', "[1]", "{}", '{"x":null}', '{"toString":1}'],
  ...['{"__proto__":{"polluted":true}}', '{"constructor":{"prototype":{"polluted":true}}}', `"${DEEP}"`],
  ...INHERITED.map((name) => `"${name}"`),
];
const odd = (what: number) => JSON.parse(pick(ODD_JSON, what));
const isTree = (value: unknown): value is object => typeof value === "object" && value !== null;

/** None moves a value to another key, so that what is secret stays under a name that says so. */
const EDITS: ((old: unknown, what: number) => unknown)[] = [
  (_, what) => odd(what),
  (_, what) => odd(what),
  (_, what) => odd(what),
  () => undefined,
  () => undefined,
  (old, what) => pick([[old], { wrapped: old }, Array.isArray(old) ? [...old, ...old] : [old, old]], what),
  (old, what) =>
    Array.isArray(old) ? [...old, odd(what)] : { ...(isTree(old) && old), [pick(INHERITED, what >> 8)]: odd(what) },
  (old, what) => {
    if (typeof old !== "string") return odd(what);
    const bait = what % 4 === 0 ? `${pick(BAITS, what >> 8).repeat(20_000)}!` : "x";
    return pick([old.toLowerCase(), old.toUpperCase(), old.slice(0, -1), old + bait, bait + old], what >> 2);
  },
];

function pathsIn(value: unknown, path: string[] = []): string[][] {
  const children = isTree(value) ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, child]) => pathsIn(child, [...path, key]))];
}

function changed(value: unknown, [key, ...rest]: string[], change: (old: unknown) => unknown): unknown {
  if (key === undefined) return change(value);
  const entries = Object.entries(value as object)
    .map(([name, child]) => [name, name === key ? changed(child, rest, change) : child])
    .filter(([, child]) => child !== undefined);
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

/** A copy of a JSON value, with fields replaced, removed, wrapped or added. */
export function edited<T>(valid: T, edits: Step[]): T {
  return edits.reduce((value: unknown, { at, how, what }) => {
    const path = pick(pathsIn(value), at);
    const result = changed(value, path, (old) => {
      const next = pick(EDITS, how)(old, what);
      trail.push(`/${path.join("/")} = ${JSON.stringify(next)?.slice(0, 80)}`);
      return next;
    });
    return result ?? null;
  }, valid) as T;
}

const TOKENS = [
  ..."\0\t\r\n \"'\\{}[],:#|>&*!%?-\uFEFF\u2028",
  ...["\n---\n", "\n...\n", ": ", "- ", "? ", "&a ", "*a ", "<<: ", "!!binary ", "!!set ", "!!omap ", "!!int "],
  ...[".inf", "{{", "%YAML 1.1\n", "__proto__"],
];

const DAMAGE: Record<string, (bytes: Buffer, at: number, what: number) => (Buffer | string)[]> = {
  "flip a bit": (bytes, at, what) => [
    bytes.subarray(0, at),
    Buffer.of((bytes[at] ?? 0) ^ (1 << (what % 8))),
    bytes.subarray(at + 1),
  ],
  "cut off": (bytes, at) => [bytes.subarray(0, at)],
  "drop bytes": (bytes, at, what) => [bytes.subarray(0, at), bytes.subarray(at + 1 + (what % 8))],
  "repeat bytes": (bytes, at, what) => [bytes.subarray(0, at + (what % 64)), bytes.subarray(at)],
  "insert a token": (bytes, at, what) => [bytes.subarray(0, at), pick(TOKENS, what), bytes.subarray(at)],
  "insert a run": (bytes, at, what) => [
    bytes.subarray(0, at),
    pick(TOKENS, what).repeat(pick([2, 3, 300], what >> 8)),
    bytes.subarray(at),
  ],
};

export const damaged = (valid: Buffer | string, damage: Step[]) =>
  damage.reduce((bytes, { at, how, what }) => {
    const [name, apply] = pick(Object.entries(DAMAGE), how);
    const offset = at % (bytes.length + 1);
    const result = Buffer.concat(apply(bytes, offset, what).map((piece) => Buffer.from(piece)));
    trail.push(`${name} at ${offset}: ${JSON.stringify(result.toString("latin1", offset - 20, offset + 20))}`);
    return result;
  }, Buffer.from(valid));
