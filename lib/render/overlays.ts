import jsonPatch, { type Operation } from "fast-json-patch";
import { isRecord } from "@/lib/kube/documents";
import { parseYaml } from "./documents";
import { type Files, within } from "./files";
import { MIB, RenderFailure } from "./limits";
import { mergePatched } from "./merge-patch";

const LARGEST_COPY_MIB = 2;

/** A `copy` can double the document, so a few dozen would fill any memory. */
function withOperations(original: unknown, operations: Operation[]) {
  let copied = 0;
  return operations.reduce((document, operation) => {
    if (operation.op === "copy") copied += JSON.stringify(jsonPatch.getValueByPointer(document, operation.from)).length;
    if (copied > LARGEST_COPY_MIB * MIB)
      throw new RenderFailure(`An overlay's patch copies more than the limit of ${LARGEST_COPY_MIB} MiB`);
    return jsonPatch.applyOperation(document, asGoReadsIt(operation), true).newDocument;
  }, original);
}

/** Fleet reads only the first document of each, so the patched file loses all others. */
function patched(files: Files, target: string, patchName: string, patchText: Buffer) {
  const content = files.get(target);
  if (!content) throw new RenderFailure("An overlay patches a file that the bundle lacks", target);
  const [original = {}] = parseYaml(content.toString(), target);
  const [patch = {}] = parseYaml(patchText.toString(), patchName);
  try {
    if (isRecord(patch)) return mergePatched(original, patch);
    return withOperations(original, patch as Operation[]);
  } catch (error) {
    if (error instanceof RenderFailure) throw error;
    throw new RenderFailure("An overlay's patch does not fit its file", patchName);
  }
}

/** Go's library lets `replace` set a key that is not there yet. */
const asGoReadsIt = (operation: Operation): Operation =>
  operation.op === "replace" && !/\/(\d+|-)$/.test(operation.path) ? { ...operation, op: "add" } : operation;

/** For raw YAML: `overlays/NAME/file` replaces `file`, and `overlays/NAME/file_patch.yaml` patches `file.yaml`. */
export function withOverlays(given: Files, overlays: string[]): Files {
  const files = new Map(given);
  for (const overlay of overlays) {
    const entries = [...within(given, `overlays/${overlay}`)].map(([name, content]) => {
      return { name, content, target: name.replace(/_patch\.(?=[^/]*$)/, ".") };
    });
    for (const { name, content, target } of entries) if (name === target) files.set(name, content);
    for (const { name, content, target } of entries.filter((it) => it.name !== it.target))
      files.set(target, Buffer.from(JSON.stringify(patched(files, target, `overlays/${overlay}/${name}`, content))));
  }
  return new Map([...files].filter(([name]) => !name.startsWith("overlays/")));
}
