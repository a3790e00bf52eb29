import { expect, test } from "vitest";
import { release } from "@/lib/analysis/pending/world.fixture";
import { parseManifest } from "./manifest";
import { summarize } from "./release";

const named = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;

test.for([
  ["an anchor that contains itself", `${named("bad")}a: &a [*a]`],
  ["nesting past the limit", `${named("bad")}a: ${"[".repeat(600)}${"]".repeat(600)}`],
  ["a List whose items are a map", "{apiVersion: v1, kind: List, items: {a: 1}}"],
  ["a List whose items are misspelt", "{apiVersion: v1, kind: List, metadata: {}, itms: [1]}"],
  ["a name that is a map", named("{a: 1}")],
])("a document with %s is unreadable, and spoils no other", ([, document]) => {
  const { objects, unreadable } = parseManifest(`${document}\n---\n${named("good")}`);
  expect([objects.map(({ metadata }) => metadata.name), unreadable]).toEqual([["good"], 1]);
});

test("an empty List is no fault, nor is a kind whose name ends in List", () => {
  const text =
    "{apiVersion: v1, kind: List, items: null}\n---\n{apiVersion: a/v1, kind: AccessList, metadata: {name: a}}";
  expect(parseManifest(text)).toMatchObject({ objects: [{ kind: "AccessList" }], unreadable: 0 });
});

test("a record with too many documents counts as corrupt", () => {
  const withDocuments = (count: number) => summarize(release("a/b", [], { manifest: "\n---\n".repeat(count - 1) }));
  expect(withDocuments(50_000)).toMatchObject({ status: "deployed" });
  expect(withDocuments(50_001).problem).toMatch(/corrupt: it has more than 50,000 documents$/);
});
