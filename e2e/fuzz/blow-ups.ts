import { gzipSync } from "node:zlib";

/** Small inputs that are known to cost a careless parser its memory, its stack or hours. */

export const MIB = 2 ** 20;

export const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

/** A long run of one of these, which then fails to match, makes a regular expression backtrack. */
export const BAITS = [" ", "0", "a", "_", "-", "/", ".", "\n", "{{", "a/", "://", "kind"];

/** Gzip members can be joined, so this takes no time to make. */
export function gzipped(filler: string, mebibytes: number, [before, after] = ["", ""]) {
  const member = gzipSync(filler.repeat(Math.floor(MIB / filler.length)));
  return Buffer.concat([gzipSync(before), ...Array(mebibytes).fill(member), gzipSync(after)]);
}

export const gzipBomb = () => gzipped("\0", 4096);

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");
const tenOf = (text: string) => Array(10).fill(text).join(",");

export const YAML_BLOW_UPS: Record<string, () => string> = {
  "alias bomb": () => `a0: &a0 [x]\n${lines(30, (n) => `a${n + 1}: &a${n + 1} [${tenOf(`*a${n}`)}]`)}`,
  "merge bomb": () => `a0: &a0 {x: 1}\n${lines(30, (n) => `a${n + 1}: &a${n + 1} {<<: [${tenOf(`*a${n}`)}]}`)}`,
  "anchor that contains itself": () => "a: &a [*a]",
  "deep brackets": () => `a: ${nested(10_000)}`,
  "deep dashes": () => `a:\n${"- ".repeat(10_000)}x`,
  "inherited keys": () => "__proto__: {polluted: true}\nconstructor: {prototype: {polluted: true}}\ntoString: 1",
};

/** These take up to seconds even when all is well, so only a long campaign has them. */
export const SLOW_YAML_BLOW_UPS: Record<string, () => string> = {
  "aliases of a long scalar": () => `a: &a ${"x".repeat(MIB)}\nb: [${"*a,".repeat(5_000)}]`,
  "aliases of a long key": () => `a: &a ${"x".repeat(MIB)}\nb:\n${"- *a : 1\n".repeat(5_000)}`,
  "huge scalar": () => `a: ${"x".repeat(9 * MIB)}`,
  "long numbers": () => lines(4, (n) => `a${n}: ${["1", "0x1", ".1", "0"][n]}${"0".repeat(MIB / 2)}!`),
  "stray commas": () => `a: [${",".repeat(50_000)}]`,
  "a million commas": () => `a: [${",".repeat(MIB)}]`,
  "millions of items": () => `a: [${"1,".repeat(7 * MIB)}]`,
  "as many items as the limit allows": () => `a: [${"1,".repeat(700_000)}]`,
  "many keys": () => lines(200_000, (n) => `k${n}: 1`),
  "many anchors and a .inf": () => `z: .inf\n${lines(50_000, (n) => `k${n}: &a${n} 1\nl${n}: *a${n}`)}`,
  "millions of documents": () => "a: 1\n---\n".repeat(1.5 * MIB),
};

export const mapped = <T, U>(makers: Record<string, () => T>, wrap: (made: T) => U) =>
  Object.fromEntries(Object.entries(makers).map(([name, make]) => [name, () => wrap(make())]));
