import assert from "node:assert";
import { parseValues, YamlError } from "@/lib/helm/yaml";
import { BAITS, MIB } from "../blow-ups";
import { pick } from "../recipe";
import { trail } from "../spoil";
import { orRefusal, type Target } from "../target";

const TAGS = ["", "", "", "", "!!int ", "!!float ", "!!bool ", "!!null ", "!!binary ", "!!str ", "!other "];
const PIECES = [
  ..."0 0 1 7 8 9 _ . - + e E e- 0x 0X 0b 0o f = : ~ y No null .inf .nan".split(" "),
  ..."9223372036854775808 18446744073709551616 1e308 1e-46 3.4028236e38 4e-324".split(" "),
];

/** A scalar that looks more or less like a number, as a value and as a key. */
export const scalars: Target<string> = {
  make({ start, edits, damage }) {
    const pieces = [...edits, ...damage].flatMap(({ at, how, what }) => (how % 2 ? [at] : [at, what]));
    const text = pick(TAGS, start) + pieces.map((choice) => pick(PIECES, choice)).join("");
    trail.push(text);
    return text;
  },
  async check(text) {
    await orRefusal(YamlError, () => parseValues(`? ${text}\n: 1`));
    const read = await orRefusal(YamlError, () => parseValues(`a: ${text}`));
    if (read instanceof YamlError) return "refused";
    assert.deepStrictEqual(parseValues(JSON.stringify(read)), read, "It changes on its way through JSON");
    assert.equal(parseValues(`a: '${text}'`).a, text, "Quotes do not keep it as it is");
    return typeof read.a;
  },
  blowUps: Object.fromEntries(
    ["", ".", "0x", "1e", "!!binary "].map((start) => [`${start}000…`, () => `${start}${"0".repeat(MIB / 4)}!`]),
  ),
  slowBlowUps: Object.fromEntries(
    [...BAITS.filter((bait) => bait !== "\n"), "1_"].map((bait) => [`.1${bait}…`, () => `.1${bait.repeat(MIB)}!`]),
  ),
};
