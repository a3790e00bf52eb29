import { expect, test } from "vitest";
import { helmName } from "./names";

test.each([
  ["platform/longhorn", "platform-longhorn"],
  ["infra/Longhorn_v1.5", "infra-longhorn-v1-5-3e8a0b05"],
  ["my.app", "my-app-deaa787f"],
  ["a--b", "a-b"],
  ["a".repeat(53), "a".repeat(53)],
])("%s is named %s", (given, name) => {
  expect(helmName(given)).toBe(name);
});

test("a long name is cut, with no doubled dash before its hash", () => {
  expect(helmName("a".repeat(54))).toMatch(/^a{47}-[0-9a-f]{5}$/);
  expect(helmName(`${"a".repeat(46)}-${"b".repeat(20)}`)).toMatch(/^a{46}-[0-9a-f]{5}$/);
});
