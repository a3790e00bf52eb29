import { isUtf8 } from "node:buffer";
import type { BundleFile } from "@/lib/fleet/types";
import { type Files, Unpacker } from "@/lib/render/files";
import { LIMITS } from "@/lib/render/limits";
import { choicesIn } from "./branching-values";
import { isKustomization, isTemplate, type Reader, readersIn } from "./file-readers";
import { DocumentMasker } from "./mask-documents";
import type { ObjectMasker } from "./mask-objects";
import { IS_SECRET, maskedTemplate } from "./mask-template";
import { Actions } from "./template-actions";

const HAS_OWN_PURPOSE = /(^|\/)((Chart|values|requirements|kustomization)\.yaml$|values\.schema\.json$|crds\/)/;

/** With each packed subchart as a folder. Throws when the files are damaged, or past the renderer's limits. */
export function openedFiles(encoded: BundleFile[]): Files {
  const unpacker = new Unpacker(LIMITS);
  return new Map(
    [...unpacker.decode(encoded)].flatMap(([name, content]) => {
      const [, chart = "", inChart = name] = name.match(/^(.*\/)?(charts\/[^/]+\.tgz)$/) ?? [];
      const opened = unpacker.withSubcharts(new Map([[inChart, content]]));
      return [...opened].map(([path, data]) => [chart + path, data] as const);
    }),
  );
}

function maskedAsRead(content: Buffer, { isSecret, isEnv }: Reader, documents: DocumentMasker) {
  if (!isEnv) return documents.secret(content);
  const lines = content.toString().split(/\r?\n/);
  const assignments = lines.map((line) => line.trimStart()).filter((line) => line && !line.startsWith("#"));
  return assignments.map((line) => `${documents.assignment(line, isSecret)}\n`).join("");
}

/**
 * Masks each file by what it is for. One that is neither a template, nor YAML, nor read into a ConfigMap could hold
 * anything, and is masked whole. `found` has the values that are surely secret, and may stand in other files too.
 */
export function maskedFiles(files: Files, masker: ObjectMasker) {
  const found = new Set<string>();
  const readers = readersIn(files);
  const hasSecrets =
    readers[0]?.isSecret || [...files.values()].some((content) => /\b(Secret|secretGenerator)\b/.test(`${content}`));
  const documents = new DocumentMasker(masker, found, hasSecrets, choicesIn(files));

  function masked(name: string, content: Buffer) {
    const text = new TextDecoder().decode(content);
    if (!isUtf8(content) || text.includes("\0")) return masker.mask(content);
    if (isTemplate(name)) return maskedTemplate(new Actions(text, masker, found));
    const reader = HAS_OWN_PURPOSE.test(name) ? undefined : readers.find(({ reads }) => reads(name));
    if (reader?.isSecret || reader?.isEnv) return maskedAsRead(content, reader, documents);
    return reader && !IS_SECRET.test(text) ? masker.text(text) : maskedByName(name, text);
  }

  function maskedByName(name: string, text: string) {
    if (isKustomization(name)) return documents.text(text, "kustomization");
    // A mask is neither the number nor one of the choices that a schema asks for.
    if (name.endsWith("values.schema.json")) return "{}";
    if (/\.(ya?ml|json)$/.test(name)) return documents.text(text, name.includes("_patch.") ? "patch" : "other");
    return text && masker.mask(text);
  }

  // A content that is one mask in plain text stands for a file that was not saved.
  const saved = [...files].map(([name, content]): BundleFile => {
    const text = masked(name, content);
    return /^masked-\w+$/.test(text) ? { name, content: btoa(text), encoding: "base64" } : { name, content: text };
  });
  return { files: saved, found: [...found] };
}
