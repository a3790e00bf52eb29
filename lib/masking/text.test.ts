import { expect, test } from "vitest";
import { scrubber } from "./secret-values";

const scrub = scrubber(['hunter2&Co/"9 9', "80"], () => "X");

test.each([
  ['--password=hunter2&Co/"9 9', "--password=X"],
  ["?pw=hunter2%26Co%2F%229+9&a=b", "?pw=X&a=b"],
  ['{"pw":"hunter2\\u0026Co/\\"9 9"}', '{"pw":"X"}'],
  [`Basic ${Buffer.from('app:hunter2&Co/"9 9').toString("base64")}`, "Basic X"],
  ["postgres://app:unlisted@db/app", "postgres://app:X@db/app"],
  [
    "longhorn-manager uninstall --port 80 http://db:5432/app",
    "longhorn-manager uninstall --port 80 http://db:5432/app",
  ],
])("%s is shown as %s", (text, expected) => {
  expect(scrub(text)).toBe(expected);
});
