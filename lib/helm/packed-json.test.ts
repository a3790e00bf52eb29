import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { unpackJson } from "./packed-json";

const unpacked = (json: string) => unpackJson(gzipSync(json), 8).value;

test("values are counted before they are parsed, and the commas in a text are none", () => {
  expect(() => unpacked(`[${"{},".repeat(700_000)}1]`)).toThrow("more than 1,000,000 values");
  const text = `\\"${"{},".repeat(700_000)}\\`;
  expect(unpacked(JSON.stringify([text]))).toEqual([text]);
});

test("nesting has a limit", () => {
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
  expect(JSON.stringify(unpacked(nested(500)))).toBe(nested(500));
  expect(() => unpacked(nested(501))).toThrow("more than 500 levels of nesting");
});
