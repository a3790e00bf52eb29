import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { InputError, messageOf } from "@/lib/base/errors";
import { decodeChunks, decodeFile } from "@/lib/base/file-text";
import type { Capabilities } from "./capabilities";
import { isRecord } from "./documents";
import type { Inventory } from "./inventory";
import { ListSplitter } from "./list-splitter";
import type { KubeObject } from "./object";
import { objectsInFile, separateDocuments } from "./object-files";
import { parseStandardYaml } from "./standard-yaml";

const LARGEST_FILE_MB = 256;
/** A larger JSON file is read an item at a time, and has no limit. */
const LARGEST_WHOLE_JSON_MB = 4;
const FORMAT = 1;

/** Reduces each object as it is read. */
type Keep = (object: KubeObject) => KubeObject;

/** Holdfast adds one of these to each folder that it writes. A folder made by hand has none. */
interface FolderNote extends KubeObject {
  format: number;
  gaps: string[];
  exhaustive: boolean;
  /** Whether the objects that Fleet deployed were saved whole. */
  deployedWhole?: boolean;
  capabilities?: Capabilities;
}
const NOTE = { apiVersion: "holdfast.internal/v1alpha1", kind: "SnapshotNote" };

export interface Snapshot {
  management: Inventory;
  /** By `NAMESPACE/NAME`. */
  clusters: Map<string, Inventory>;
}

/** With nothing to list, `kubectl get` still prints a List. An empty file is what a command leaves that has failed. */
const EMPTY = "it is empty, so the command that wrote it may have failed. Save it again, or delete it";

const isJson = (file: string) => /\.json$/i.test(file);

function documentsIn(file: string): unknown[] {
  if (statSync(file).size > LARGEST_FILE_MB * 2 ** 20)
    throw new Error(`it is over ${LARGEST_FILE_MB} MiB; split it, or save it as JSON`);
  const text = decodeFile(readFileSync(file));
  // JSON is YAML too, but its own parser is far faster. On a fault, YAML's parser gives the line.
  if (isJson(file)) {
    try {
      return [JSON.parse(text)];
    } catch {}
  }
  const documents = parseStandardYaml(separateDocuments(text));
  if (documents.every((document) => document == null)) throw new Error(EMPTY);
  return documents;
}

function* chunksOf(file: string) {
  const descriptor = openSync(file, "r");
  const buffer = Buffer.alloc(2 ** 16);
  try {
    for (let size = readSync(descriptor, buffer); size; size = readSync(descriptor, buffer))
      yield buffer.subarray(0, size);
  } finally {
    closeSync(descriptor);
  }
}

function objectsInLargeJson(file: string, keep: Keep): KubeObject[] {
  const splitter = new ListSplitter();
  const objects: KubeObject[] = [];
  // The list's kind may come last, and gives these theirs. They are kept by their place among all items.
  const untyped = new Map<number, unknown>();
  let count = 0;
  for (const text of decodeChunks(chunksOf(file)))
    for (const item of splitter.push(Buffer.from(text))) {
      if (isRecord(item) && item.kind && item.apiVersion) objects.push(...objectsInFile(item).map(keep));
      else untyped.set(count, item);
      count++;
    }
  let place = 0;
  const lists = splitter
    .endOfEach()
    .map((list) =>
      isRecord(list) && Array.isArray(list.items)
        ? { ...list, items: list.items.map((item) => (item === 0 ? untyped.get(place++) : item)) }
        : list,
    );
  if (!lists.length) throw new Error(EMPTY);
  return objects.concat(lists.flatMap((list) => objectsInFile(list)).map(keep));
}

function readFile(file: string, keep: Keep): KubeObject[] {
  try {
    if (isJson(file) && statSync(file).size > LARGEST_WHOLE_JSON_MB * 2 ** 20) return objectsInLargeJson(file, keep);
    return documentsIn(file).flatMap((document) => objectsInFile(document).map(keep));
  } catch (error) {
    // The parser's message quotes the file, which may hold a Secret.
    const problem = error instanceof SyntaxError ? "it is not one whole JSON document" : messageOf(error);
    throw new InputError(`Cannot read ${file}: ${problem}`);
  }
}

const entriesOf = (folder: string) =>
  existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => !name.startsWith("."))
        .sort()
    : [];
const foldersIn = (folder: string) => entriesOf(folder).filter((name) => statSync(join(folder, name)).isDirectory());

function filesBelow(folder: string): string[] {
  const files = entriesOf(folder).filter((name) => /\.(ya?ml|json)$/i.test(name));
  return [
    ...files.map((name) => join(folder, name)),
    ...foldersIn(folder).flatMap((name) => filesBelow(join(folder, name))),
  ];
}

function readFolder(folder: string, keep: Keep): Inventory {
  const all = filesBelow(folder).flatMap((file) => readFile(file, keep));
  const note = all.find(({ kind }) => kind === NOTE.kind) as FolderNote | undefined;
  if (note && typeof note.format !== "number")
    throw new InputError(`In ${folder}, the format in holdfast.yaml is not a number`);
  if (note && note.format > FORMAT)
    throw new InputError(`${folder} was saved by a newer Holdfast, in format ${note.format}`);
  // The same object in two files, as from `kubectl get all` beside `kubectl get deploy`, is one object.
  const objects = new Map(
    all.map((object) => [
      [object.apiVersion, object.kind, object.metadata.namespace, object.metadata.name].join(" "),
      object,
    ]),
  );
  return {
    objects: [...objects.values()].filter((object) => object !== note),
    gaps: note?.gaps ?? [],
    exhaustive: note?.exhaustive ?? false,
    lacksBodies: note && !note.deployedWhole,
    capabilities: note?.capabilities,
  };
}

export function readSnapshot(root: string, keep: Keep = (object) => object): Snapshot {
  if (!existsSync(join(root, "management")))
    throw new InputError(`${root} is not a snapshot: it has no folder "management"`);
  const clustersRoot = join(root, "clusters");
  const ids = foldersIn(clustersRoot).flatMap((namespace) =>
    foldersIn(join(clustersRoot, namespace)).map((name) => `${namespace}/${name}`),
  );
  return {
    management: readFolder(join(root, "management"), keep),
    clusters: new Map(ids.map((id) => [id, readFolder(join(clustersRoot, id), keep)])),
  };
}

export function requireEmptyFolder(root: string) {
  if (existsSync(root) && (!statSync(root).isDirectory() || readdirSync(root).length)) {
    throw new InputError(`${root} already exists and is not an empty folder. Name a new one.`);
  }
}

/** `cluster` is `NAMESPACE/NAME`, or absent for the management cluster. */
export function writeSnapshotFolder(
  root: string,
  cluster: string | undefined,
  { objects, gaps, exhaustive, lacksBodies, capabilities }: Inventory,
) {
  const folder = cluster ? join(root, "clusters", cluster) : join(root, "management");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const note: FolderNote = {
    ...NOTE,
    metadata: { name: "snapshot" },
    format: FORMAT,
    gaps,
    exhaustive,
    deployedWhole: !lacksBodies,
    capabilities,
  };
  writeFileSync(join(folder, "holdfast.yaml"), stringify(note));
  const lines = objects.map((object) => JSON.stringify(object)).join(",\n");
  writeFileSync(join(folder, "objects.json"), `{"apiVersion":"v1","kind":"List","items":[\n${lines}\n]}\n`);
}
