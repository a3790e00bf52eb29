import { expect, test } from "vitest";
import { pickVersion } from "./versions";

const VERSIONS = ["junk", "0.1.0", "0.1.5", "1.0.0", "v1.2.3", "1.3", "1.4.0-rc.1", "2.0.0+up1", "2.1.0-rc.2"];

test.each([
  ["", "2.0.0+up1"],
  ["1.2.3", "v1.2.3"],
  ["2.0.0", "2.0.0+up1"],
  ["1.2", "v1.2.3"],
  ["1.x", "1.3"],
  ["^0.1", "0.1.5"],
  ["~> 1.0", "1.0.0"],
  [">= 1.0.0, < 1.3.0", "v1.2.3"],
  ["=>0.1 =<1.2", "v1.2.3"],
  ["0.1 - 1.0", "1.0.0"],
  ["^1, != 1.3.x", "v1.2.3"],
  ["<1 || 1.0.x", "1.0.0"],
  [">=1.0.0-0", "2.1.0-rc.2"],
  ["~1-0", "1.4.0-rc.1"],
  [">2", undefined],
])("Helm's range %j takes %s", (range, version) => {
  expect(pickVersion(VERSIONS, range)).toBe(version);
});

test.each(["1 - *", "~0.0.0", "latest", "1,,"])("the range %j is refused, not guessed at", (range) => {
  expect(() => pickVersion(VERSIONS, range)).toThrow(/range/);
});
