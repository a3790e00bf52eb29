import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments, stringify } from "yaml";
import type { Capabilities } from "./capabilities";
import { objectsIn } from "./documents";
import { InputError, messageOf } from "./errors";
import type { Inventory } from "./inventory";
import type { KubeObject } from "./object";

const LARGEST_FILE_MB = 256;
const FORMAT = 1;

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

function documentsIn(file: string): unknown[] {
  if (statSync(file).size > LARGEST_FILE_MB * 2 ** 20)
    throw new Error(`it is over ${LARGEST_FILE_MB} MiB; split it into several files`);
  const text = new TextDecoder().decode(readFileSync(file));
  if (text.includes("\0")) throw new Error("it is not UTF-8 text; save it as UTF-8, not UTF-16");
  // JSON is YAML too, but its own parser is a hundred times faster. On a fault, YAML's parser gives the line.
  if (/\.json$/i.test(file)) {
    try {
      return [JSON.parse(text)];
    } catch {}
  }
  return parseAllDocuments(text, { merge: true, logLevel: "silent" }).map((document) => {
    const [error] = document.errors;
    // The rest of the parser's message quotes the file, which may hold a Secret.
    if (error)
      throw new Error(
        `line ${error.linePos?.[0].line} is not valid (${error.code.toLowerCase().replaceAll("_", " ")})`,
      );
    return document.toJS();
  });
}

function readFile(file: string): KubeObject[] {
  try {
    return documentsIn(file).flatMap((document) => objectsIn(document));
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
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

function readFolder(folder: string): Inventory {
  const all = filesBelow(folder).flatMap(readFile);
  const note = all.find(({ kind }) => kind === NOTE.kind) as FolderNote | undefined;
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

export function readSnapshot(root: string): Snapshot {
  if (!existsSync(join(root, "management")))
    throw new InputError(`${root} is not a snapshot: it has no folder "management"`);
  const clustersRoot = join(root, "clusters");
  const ids = foldersIn(clustersRoot).flatMap((namespace) =>
    foldersIn(join(clustersRoot, namespace)).map((name) => `${namespace}/${name}`),
  );
  return {
    management: readFolder(join(root, "management")),
    clusters: new Map(ids.map((id) => [id, readFolder(join(clustersRoot, id))])),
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
