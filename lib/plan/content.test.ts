import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { filesOfContent } from "./content";
import { whyChartMayVary } from "./keep-scan";

const contentOf = (resources: unknown) => gzipSync(JSON.stringify({ resources })).toString("base64");

test("a file may lack a field, but not have one of another type", () => {
  expect(filesOfContent(contentOf([{ content: "a", encoding: null }])).files).toEqual([{ name: "", content: "a" }]);
  for (const resources of [[{ name: ["a"] }], [null], "a"])
    expect(() => filesOfContent(contentOf(resources))).toThrow("The bundle's files are corrupt");
});

test("the scan for a keep has one limit for all files together", () => {
  const file = { name: "a.txt", content: gzipSync(Buffer.alloc(2 ** 23)).toString("base64"), encoding: "base64+gz" };
  const why = (count: number) => whyChartMayVary({ content: contentOf(Array(count).fill(file)) }, false);
  expect([why(2), why(17)]).toEqual([undefined, "its Content could not be unpacked"]);
});
