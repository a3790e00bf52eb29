import { expect, test } from "vitest";
import { parseManifest } from "../manifest";
import { LIMITS, parseHelmYaml, parseValues, YamlError, YamlLimitError } from ".";
import { PROBES, REFUSED } from "./probes.fixture";

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const configMap = (name, rest = "") => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n${rest}\n`;

test.each(PROBES)("reads %j as Helm does", (text, expected) => expect(parseValues(text)).toEqual(expected));

test.each(REFUSED)("refuses %j at its line, without quoting it", (text, line) => {
  expect(() => parseValues(text)).toThrow(YamlError);
  expect(() => parseValues(text)).toThrow(new RegExp(`^line ${line} (?!.*hunter2)`));
});

test.each([
  ["```yaml\na: 1\n```", /^line 1 .*code fence/],
  ['// saved\n{\n  "a": 1\n}', /^line 1 .*comment/],
  ["a: 1\nb:\u00A02\nc: 3", /^line 2 .*no-break space/],
])("names what %j brought along from a web page", (text, message) => expect(() => parseValues(text)).toThrow(message));

test("empty documents are left out", () => {
  expect(parseHelmYaml("---\n# a comment\n---\na: 1\n---\n- 2\n---\n")).toEqual([{ a: 1 }, [2]]);
});

test("a key named like a property of every object is data", () => {
  const values = parseValues("__proto__: &a { x: 1 }\nconstructor: *a\n---\n__proto__: { z: 2 }");
  expect(JSON.stringify(values)).toBe('{"__proto__":{"x":1,"z":2},"constructor":{"x":1}}');
});

test("an alias is a copy", () => {
  const { a, b } = parseValues("a: &a { k: 1 }\nb: *a");
  a.k = 2;
  expect(b).toEqual({ k: 1 });
});

test.each([
  ["a billion laughs", `a0: &a0 x\n${lines(10, (n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)}`, /aliases/],
  ["merges", `a0: &a0 {}\n${lines(10, (n) => `a${n + 1}: &a${n + 1} { <<: [${`*a${n},`.repeat(9)}] }`)}`, /aliases/],
  ["one long string, many times", `a: &a ${"x".repeat(2 ** 20)}\nb: [${"*a,".repeat(20)}]`, /aliases/],
  ["nested brackets", `a: ${"[".repeat(100_000)}${"]".repeat(100_000)}`, /nested/],
  ["nested dashes", `${"- ".repeat(100_000)}x`, /nested/],
  ["nesting through aliases", `a0: &a0 x\n${lines(300, (n) => `a${n + 1}: &a${n + 1} [*a${n}]`)}`, /nested/],
  ["size", `a: ${"x".repeat(LIMITS.mebibytes * 2 ** 20)}`, /8 MiB/],
  ["tokens", `a: [${"0,".repeat(LIMITS.tokens / 2)}]`, /tokens/],
])("refuses %s as past a limit", (_, text, message) => {
  expect(() => parseValues(text)).toThrow(
    expect.objectContaining({ constructor: YamlLimitError, message: expect.stringMatching(message) }),
  );
});

test("honest files within the limits are read", () => {
  const shared = parseValues(`base: &base { cpu: 1 }\n${lines(900, (n) => `app${n}: { <<: *base, port: ${n} }`)}`);
  expect(shared.app899).toEqual({ cpu: 1, port: 899 });
  expect(Object.keys(parseValues(lines(10_000, (n) => `key${n}: ${"x".repeat(100)}`)))).toHaveLength(10_000);
  expect(parseHelmYaml(`${"[".repeat(LIMITS.depth)}1${"]".repeat(LIMITS.depth)}`).flat(Infinity)).toEqual([1]);
});

test("a manifest has Kubernetes' scalars", () => {
  const [object] = parseManifest(configMap("a", "defaultMode: 0644\nimmutable: yes")).objects;
  expect(object).toMatchObject({ defaultMode: 420, immutable: true });
});

test("a manifest loses no object to a limit, to Helm's refusals or to a broken neighbour", () => {
  const documents = [
    configMap("large", `data: { a: ${"x".repeat(LIMITS.mebibytes * 2 ** 20)} }`),
    configMap("deep", `data: ${"[".repeat(300)}${"]".repeat(300)}`),
    "broken: [\n",
    configMap("infinite", "data: { a: .inf, ~: 1 }"),
  ];
  const { objects, unreadable } = parseManifest(documents.join("---\n"));
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(["large", "deep", "infinite"]);
  expect(unreadable).toBe(1);
});
