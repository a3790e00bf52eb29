/** Scalars as Helm and kubectl read them: through sigs.k8s.io/yaml, over `resolve.go` of go-yaml v2. */

export type Resolved = string | number | bigint | boolean | null;

const spellings = (words: string, value: Resolved) => words.split(" ").map((word) => [word, value] as const);

const WORDS = new Map([
  ...spellings("y Y yes Yes YES true True TRUE on On ON", true),
  ...spellings("n N no No NO false False FALSE off Off OFF", false),
  ...spellings(" ~ null Null NULL", null),
  ...spellings(".nan .NaN .NAN", Number.NaN),
  ...spellings(".inf .Inf .INF +.inf +.Inf +.INF", Number.POSITIVE_INFINITY),
  ...spellings("-.inf -.Inf -.INF", Number.NEGATIVE_INFINITY),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i;
const SIGN_AFTER_PREFIX = /^0b([-+])/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
/** Go's own syntax decides here, and that allows an underscore only between digits. */
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;
const LONGEST_INTEGER = 66;

/** Only what fits 64 bits, signed or not. */
function integerOf(text: string) {
  const [, sign, digits] = text.replace(SIGN_AFTER_PREFIX, "$10b").match(INTEGER) ?? [];
  if (digits === undefined || digits.replace(/^0[xbo]?0*/i, "").length > LONGEST_INTEGER) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  if (sign === "-") return size <= 2n ** 63n ? -size : undefined;
  return size < 2n ** (sign ? 63n : 64n) ? size : undefined;
}

/** An integer is a bigint here, since a key is written differently when it is one. */
export function resolvePlain(text: string): Resolved {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+\d]/.test(text) && !FRACTION.test(text)) return text;
  const bare = text.replaceAll("_", "");
  return integerOf(bare) ?? (FLOAT.test(bare) && Number.isFinite(Number(bare)) ? Number(bare) : text);
}

const TYPES_OF_TAG = new Map([
  ["bool", ["boolean"]],
  ["int", ["bigint"]],
  ["float", ["bigint", "number"]],
  ["null", ["object"]],
]);

/** Gives `undefined` when the text is not what its tag says. Any other tag leaves a string. */
export function resolveTagged(text: string, tag: string): Resolved | undefined {
  const name = tag.match(/^tag:yaml\.org,2002:(.*)/)?.[1] ?? "";
  if (name === "binary") {
    const encoded = text.replace(/[\r\n]/g, "");
    const isBase64 = encoded.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(encoded);
    return isBase64 ? Buffer.from(encoded, "base64").toString() : undefined;
  }
  const types = TYPES_OF_TAG.get(name);
  if (!types) return text;
  const value = resolvePlain(text);
  if (!types.includes(typeof value)) return undefined;
  return name === "float" ? Number(value) : value;
}

/** Go's shortest `%g` of a 32-bit float. */
function floatKey(number: number) {
  const single = Math.fround(number);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? ".nan" : `${single < 0 ? "-" : ""}.inf`;
  if (Object.is(single, -0)) return "-0";
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  const shortest = Number(single.toPrecision(digits));
  const exponential = shortest.toExponential();
  const exponent = Number(exponential.split("e")[1]);
  return exponent < -4 || exponent >= 6 ? exponential.replace(/(?<=e[-+])\d$/, "0$&") : String(shortest);
}

/** JSON has only strings for keys. Gives `undefined` for one that Helm cannot turn into a string. */
export function keyText(key: Resolved): string | undefined {
  if (key === null || (typeof key === "bigint" && key >= 2n ** 63n)) return undefined;
  return typeof key === "number" ? floatKey(key) : String(key);
}
