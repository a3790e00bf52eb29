import { expect, test } from "vitest";
import { ignoredAmong } from "./ignore";

const ignores = (rules: string, path: string) =>
  ignoredAmong(new Map([["app/.fleetignore", Buffer.from(rules)]]))(`app/${path}`);

test.for([
  ["*.md", "docs/a.md", true],
  ["*.md", "amd", false],
  ["[a-c]?.txt", "b1.txt", true],
  ["[^a-c]?.txt", "b1.txt", false],
  ["\\*", "*", true],
  ["\\*", "a", false],
  ["(a|b)", "a", false],
  ["[z-a]", "a", false],
  [`${"*a".repeat(30)}*b`, "a".repeat(90), false],
])("the rule %s and the path %s: %s", ([rule, path, isIgnored]) => {
  expect(ignores(rule, path)).toBe(isIgnored);
});

test("the rules have a limit", () => {
  expect(() => ignores("a\n".repeat(9_000), "a")).toThrow("larger than the limit of 16 KiB");
});
