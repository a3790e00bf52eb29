import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { bytesOf } from "./quantity";
import { readSnapshot, writeSnapshotFolder } from "./snapshot-files";

function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), "holdfast-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "management"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(root, "management", name), content);
  return root;
}

const YAML = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n";
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const NAMESPACE = { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } };

test.each([
  ["one object", { "a.yaml": YAML }],
  ["a byte order mark and Windows line ends", { "a.YML": `\uFEFF${YAML.replaceAll("\n", "\r\n")}` }],
  ["empty documents and comments", { "a.yaml": `# saved\n---\n${YAML}---\n` }],
  ["UTF-16", { "a.yaml": utf16(YAML), "b.json": utf16(JSON.stringify(NAMESPACE)) }],
  [
    "a List in JSON, with a byte order mark",
    { "a.json": `\uFEFF${JSON.stringify({ apiVersion: "v1", kind: "List", items: [NAMESPACE] })}` },
  ],
  [
    "a typed list whose items have no kind",
    { "a.json": JSON.stringify({ apiVersion: "v1", kind: "NamespaceList", items: [{ metadata: { name: "shop" } }] }) },
  ],
  ["a merge key", { "a.yaml": "<<: { apiVersion: v1, kind: Namespace }\nmetadata: { name: shop }\n" }],
  ["the same object twice, beside other files", { "a.yaml": YAML, "b.yaml": YAML, "notes.txt": "[", "._a.yaml": "\0" }],
])("a snapshot with %s is read", (_, files) => {
  expect(readSnapshot(folderWith(files)).management.objects).toEqual([NAMESPACE]);
});

test.each([
  ["a: b\npassword: [hunter2\n", /a\.yaml: line \d is not valid \([a-z ]+\)$/],
  [Buffer.from(YAML, "utf16le"), /save it as UTF-8/],
  ["", /a\.yaml: it is empty/],
  [utf16("\r\n"), /a\.yaml: it is empty/],
  ["No resources found\n", /not a Kubernetes object/],
  [`${YAML}metadata: {}`, /line 5 is not valid \(duplicated mapping key\)$/],
  [`${YAML}  uid: "1\nstatus: a"\n`, /line 6 is not valid \(deficient indentation\)$/],
  ["password: *hunter2\n", /line 1 is not valid \(unidentified alias\)$/],
  ["password: !hunter2 a\n", /line \d is not valid \(unknown tag\)$/],
  [`${YAML}a: &a [*a]\n`, /its aliases stand for far more/],
])("a file that cannot be read is named, and not quoted: case %#", (content, message) => {
  expect(() => readSnapshot(folderWith({ "a.yaml": content }))).toThrow(message);
});

test("a time in YAML stays text, and an alias gives its value", () => {
  const text = `${YAML}  creationTimestamp: &at 2030-01-01T00:00:00Z\n  deletionTimestamp: *at\n`;
  expect(readSnapshot(folderWith({ "a.yaml": text })).management.objects[0].metadata).toMatchObject({
    creationTimestamp: "2030-01-01T00:00:00Z",
    deletionTimestamp: "2030-01-01T00:00:00Z",
  });
});

test("a folder that is no snapshot, or is of a newer format, is refused", () => {
  expect(() => readSnapshot(join(folderWith({}), "management"))).toThrow('has no folder "management"');
  const note = "apiVersion: holdfast.internal/v1alpha1\nkind: SnapshotNote\nmetadata: { name: snapshot }\nformat: 2\n";
  expect(() => readSnapshot(folderWith({ "holdfast.yaml": note }))).toThrow("saved by a newer Holdfast");
});

test("a folder saved with only the names of most objects opens whole, and says so", () => {
  const note =
    "apiVersion: holdfast.internal/v1alpha1\nkind: SnapshotNote\nmetadata: { name: snapshot }\nformat: 1\ngaps: []\nexhaustive: true\n";
  const { management } = readSnapshot(folderWith({ "holdfast.yaml": note, "a.yaml": YAML }));
  expect(management).toEqual({ objects: [NAMESPACE], gaps: [], exhaustive: true, lacksBodies: true });
});

test("what could not be listed is saved with a cluster", () => {
  const root = folderWith({});
  const inventory = { objects: [NAMESPACE], gaps: ["no widgets"], exhaustive: false, lacksBodies: false };
  writeSnapshotFolder(root, "fleet-default/prod-1", inventory);
  expect([...readSnapshot(root).clusters]).toEqual([["fleet-default/prod-1", inventory]]);
});

test.each([
  ["50Gi", 50 * 2 ** 30],
  ["1.5G", 1.5e9],
  ["2k", 2000],
  ["5e9", 5e9],
  ["1E", 1e18],
  ["1288490188800m", 1288490189],
  [1024, 1024],
  ["lots", undefined],
  [undefined, undefined],
])("the quantity %j is %j bytes", (quantity, bytes) => {
  expect(bytesOf(quantity)).toBe(bytes);
});

const PADDING = " ".repeat(5 * 2 ** 20);

test.each([
  ["a List", `\uFEFF{"apiVersion":"v1","items":[${JSON.stringify(NAMESPACE)}${PADDING}],"kind":"List"}\r\n`],
  ["a typed list", `{"apiVersion":"v1","items":[{"metadata":{"name":"shop"}}${PADDING}],"kind":"NamespaceList"}`],
  ["one object", JSON.stringify(NAMESPACE) + PADDING],
  ["UTF-16", utf16(`{"apiVersion":"v1","items":[${JSON.stringify(NAMESPACE)}${PADDING}],"kind":"List"}`)],
  ["a bare array", `[${JSON.stringify(NAMESPACE)}${PADDING}]`],
])("a large JSON file with %s reads as a small one does", (_, text) => {
  expect(readSnapshot(folderWith({ "a.json": text })).management.objects).toEqual([NAMESPACE]);
});

test.each([
  ["cut off", `{"kind":"List","items":[${JSON.stringify(NAMESPACE)},${PADDING}{"data":"hunter2`, /not one whole JSON/],
  [
    "in UTF-16 with no byte order mark",
    Buffer.from(JSON.stringify(NAMESPACE) + PADDING, "utf16le"),
    /save it as UTF-8/,
  ],
])("a large JSON file that is %s is refused", (_, content, message) => {
  expect(() => readSnapshot(folderWith({ "a.json": content }))).toThrow(message);
});

test("a format that is not a number is refused", () => {
  const note = "apiVersion: holdfast.internal/v1alpha1\nkind: SnapshotNote\nmetadata: { name: a }\nformat: x";
  expect(() => readSnapshot(folderWith({ "holdfast.yaml": note }))).toThrow(/format .* is not a number/);
});

const CLASS = {
  allowVolumeExpansion: true,
  apiVersion: "storage.k8s.io/v1",
  kind: "StorageClass",
  metadata: { name: "a" },
};
const listOf = (name) => ({ apiVersion: "v1", items: [{ metadata: { name } }], kind: `${name}List` });

test.each([
  ["YAML", "a.yaml", (document) => stringify(document)],
  ["YAML with byte order marks", "a.yaml", (document) => `\uFEFF${stringify(document)}`],
  ["JSON", "a.json", (document) => `${JSON.stringify(document, null, 4)}\n`],
  ["JSON on one line", "a.json", (document) => `${JSON.stringify(document)}\r\n`],
  ["large JSON", "a.json", (document) => `\uFEFF${JSON.stringify(document)}${PADDING}\n`],
])("files of %s that were joined with >> are read one after another", (_, name, print) => {
  const joined = [listOf("Pod"), CLASS, NAMESPACE, listOf("Secret")].map(print).join("");
  const { objects } = readSnapshot(folderWith({ [name]: joined })).management;
  const listed = (kind) => ({ apiVersion: "v1", kind, metadata: { name: kind } });
  expect(objects).toEqual([listed("Pod"), CLASS, NAMESPACE, listed("Secret")]);
});

test("an annotation with no value is an empty string", () => {
  const { objects } = readSnapshot(folderWith({ "a.yaml": `${YAML}  annotations:\n    note:\n` })).management;
  expect(objects[0].metadata.annotations).toEqual({ note: "" });
});
