import fc from "fast-check";
import { expect, test } from "vitest";
import { ListSplitter } from "./list-splitter";

function split(text, size) {
  const bytes = Buffer.from(text);
  const splitter = new ListSplitter();
  const items = [];
  for (let at = 0; at < bytes.length; at += size) items.push(...splitter.push(bytes.subarray(at, at + size)));
  return { items, rest: splitter.end() };
}

const tricky = fc.string({ unit: fc.constantFrom('"', "\\", "{", "]", "[", "é", "😀", '"items":[', "a") });
const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), tricky);
const record = fc.dictionary(tricky, value, { maxKeys: 4 });

test("gives what JSON.parse gives, wherever the chunks end", () => {
  const list = fc.record({ before: value, items: fc.array(record, { maxLength: 5 }), after: fc.array(record) });
  fc.assert(
    fc.property(list, fc.integer({ min: 1, max: 40 }), fc.constantFrom(0, 4), (document, size, indent) => {
      const text = JSON.stringify(document, null, indent);
      const { items, rest } = split(text, size);
      expect({ ...rest, items: [...items, ...rest.items] }).toEqual(JSON.parse(text));
      expect(rest.items).toEqual([]);
    }),
    { seed: 8, numRuns: 300 },
  );
});

test("a list that is cut off is an error, and never a shorter list", () => {
  const text = JSON.stringify({ items: [{ a: "}" }, { b: [1] }], kind: "List" });
  for (let length = 0; length < text.length; length++) expect(() => split(text.slice(0, length), 7)).toThrow();
});

test("items that are not objects stay in the list, and a missing comma is an error", () => {
  expect(split('\uFEFF{"items":[{"a":1},"b",null]}', 5)).toEqual({ items: [{ a: 1 }], rest: { items: ["b", null] } });
  expect(() => split('{"items":[{"a":1}{"a":2}]}', 5)).toThrow(SyntaxError);
});
