import { expect, test } from "vitest";
import { withOverlays } from "./overlays";

function withCopies(count: number) {
  const patch = Array.from({ length: count }, (_, n) => ({ op: "copy", from: "/spec", path: `/spec/${n}` }));
  const files = { "a.yaml": "spec: {a: 1}", "overlays/prod/a_patch.yaml": JSON.stringify(patch) };
  const given = new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));
  return JSON.parse(withOverlays(given, ["prod"]).get("a.yaml").toString());
}

test("a patch may copy, but not double its file without end", () => {
  expect(withCopies(1)).toEqual({ spec: { a: 1, 0: { a: 1 } } });
  expect(() => withCopies(60)).toThrow("An overlay's patch copies more than the limit of 2 MiB");
});
