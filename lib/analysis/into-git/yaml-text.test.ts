import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { edited, editsBetween, withEdits } from "./edits";
import { withDiff } from "./into-git.fixture";
import { PatchMasker } from "./patch-masker";
import { unifiedDiff } from "./unified-diff";
import { documentsIn, rewritten, yamlOf } from "./yaml-text";

const after = (text, keys, value, inserts) =>
  rewritten(text, edited(documentsIn(text), { keys: [0, ...keys], value, inserts }));

test.each([
  ["a: 1 # one\nb: 2\n", ["a"], "1.10", 'a: "1.10" # one\nb: 2\n'],
  [
    "a:\n    b: 1\n\n# About c.\nc: 2\n",
    ["a", "d"],
    { e: "on" },
    'a:\n    b: 1\n    d:\n      e: "on"\n\n# About c.\nc: 2\n',
  ],
  ["a: {b: 1, c: 2} # both\n", ["a", "b"], undefined, "a: {c: 2} # both\n"],
  ["a: {b: 1}\n", ["a", "c"], "x, y", 'a: {b: 1, c: "x, y"}\n'],
  ["a:\n- b: 1\n  c: 2\n", ["a", 0, "b"], undefined, "a:\n- c: 2\n"],
  ["a:\n  b: 1\nc: 2", ["a", "b"], undefined, "a: {}\nc: 2"],
  ["a:\nb: 2\r\n".replace("a:\n", "a:\r\n"), ["a"], { c: 1 }, "a:\r\n  c: 1\r\nb: 2\r\n"],
  ['{\n  "a": 1\n}\n', ["b"], ["x"], '{\n  "a": 1,\n  "b": ["x"]\n}\n'],
  ["a: &x {b: 1}\nc: *x\n", ["a", "b"], 2, undefined],
])("edits %j at %j", (text, keys, value, expected) => {
  expect(after(text, keys, value)).toBe(expected);
});

test("a new item goes before the comment on the next", () => {
  expect(after("a:\n  # About b.\n  - b\n", ["a", 0], "c", true)).toBe("a:\n  - c\n  # About b.\n  - b\n");
});

const words = fc.constantFrom("a", "b", "on", "1.10", "0644", "1e3", "x: y", "- z", "#", "two\nlines\n", "", "~");
const { tree } = fc.letrec((tie) => ({
  node: fc.oneof({ maxDepth: 3 }, words, fc.nat(9), fc.array(tie("node"), { maxLength: 3 }), tie("tree")),
  tree: fc.dictionary(fc.constantFrom("k", "l", "m"), tie("node"), { minKeys: 1, noNullPrototype: true }),
}));

test("any tree can be edited into any other, also in its text", () => {
  fc.assert(
    fc.property(tree, tree, (one, other) => {
      expect(withEdits(one, editsBetween(one, other))).toEqual(other);
      // A whole document is never replaced in place.
      fc.pre(!isDeepStrictEqual(one, other));
      expect(documentsIn(rewritten(`# Kept.\n${yamlOf(one)}`, [other]) ?? "")).toEqual([other]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

const side = (text, ...lines) => ({ text, privateLines: new Set(lines) });

test("git takes a diff whose context ends before a private line, and there is none that it would misplace", () => {
  const [old, now] = ["a\nsecret\nb\nc\nsecret\nd", "a\nsecret\nB\nc\nsecret\nD"];
  const diff = unifiedDiff("f.yaml", side(old, 1, 4), side(now, 1, 4));
  expect([diff.includes("secret"), withDiff({ "f.yaml": old }, diff)]).toEqual([false, { "f.yaml": now }]);
  expect(unifiedDiff("f.yaml", side("a\nsecret\n", 1), side("a\nb\nsecret\n", 2))).toBeUndefined();
});

const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, stringData: { pin: "12" } };

test.each([
  ["a Secret's data, and its comments", "a.yaml", `${stringify(secret)}  # old: 34\n`, [5, 6]],
  ["a comment that names a password", "fleet.yaml", "# password: hunter22\nhelm: {}\n", [0]],
  ["a folded value", "fleet.yaml", "helm:\n  values:\n    token: >-\n      abc\n      def\n    b: 1\n", [2, 3, 4]],
  [
    "all of a file whose secret value is an alias",
    "fleet.yaml",
    "a: &x abc\nhelm: { values: { token: *x } }\n",
    [0, 1],
  ],
  ["a generator's literals", "kustomization.yaml", "secretGenerator:\n- name: a\n  literals:\n  - pin=12\n", [3]],
])("private: %s", (_, name, text, lines) => {
  expect([...new PatchMasker([], [], new Map()).privateLines(name, text)]).toEqual(lines);
});
