import { isDeepStrictEqual } from "node:util";
import { isAlias, isNode, isScalar } from "yaml";
import { isComposite } from "@/lib/drift/object/values";
import { CRITERIA } from "@/lib/fleet/options";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { Masker } from "@/lib/masking/masker";
import { type ReleaseSecrets, secretsOf } from "@/lib/masking/release-secrets";
import type { Files } from "@/lib/render/files";
import { maskedFiles } from "../snapshot/mask-files";
import { ObjectMasker } from "../snapshot/mask-objects";
import { at, type Keys, leavesOf } from "./edits";
import { documentsIn, nodeAt, parsedNodes, partsOfFile, yamlOf } from "./yaml-text";

/** These select clusters and files. */
const PUBLIC_OPTIONS = [...CRITERIA, "name", "yaml", "kustomize"];

/** Says what of a bundle's options and files a patch may quote. */
export class PatchMasker {
  private readonly ofValues: Masker;
  private readonly ofFiles: ObjectMasker;
  private readonly shown: Set<unknown>;

  /**
   * `shown` has the live values as the page shows them, which no rule need hide again. `files` are those that the patch
   * touches. A kustomization among them says which of the others are secret.
   */
  constructor(
    secrets: ReleaseSecrets[],
    shown: unknown,
    private readonly files: Files,
  ) {
    this.ofValues = new Masker(secrets);
    this.shown = new Set(leavesOf(shown));
    const known = secrets.flatMap(secretsOf);
    const { found } = maskedFiles(files, new ObjectMasker(this.ofValues.mask, known));
    this.ofFiles = new ObjectMasker(this.ofValues.mask, [...known, ...found]);
  }

  /** Whether this is a part of a live value, as a tag is of an image. */
  isFromLive(value: unknown) {
    return !isComposite(value) && [...this.shown].some((leaf) => String(leaf).includes(String(value)));
  }

  /** For a fleet.yaml, a HelmOp or a Bundle. */
  options(tree: unknown): unknown {
    if (Array.isArray(tree)) return tree.map((item) => this.options(item));
    if (!isRecord(tree)) return tree;
    return mapValues(tree, (child, key) => {
      if (PUBLIC_OPTIONS.includes(key)) return child;
      if (/^(spec|targets|targetCustomizations)$/.test(key)) return this.options(child);
      return this.restored(child, this.ofValues.values(child));
    });
  }

  /** Nothing for a file that is secret as a whole. */
  documents(name: string, documents: unknown[]): unknown[] | undefined {
    if (/^fleet\.ya?ml$/.test(name)) return this.options(documents) as unknown[];
    // A file there that is edited as YAML is no template.
    const plain = name.replaceAll("templates/", "");
    const text = documents.map((document) => yamlOf(document)).join("---\n");
    const { files } = maskedFiles(new Map(this.files).set(plain, Buffer.from(text)), this.ofFiles);
    const masked = files.find((file) => file.name === plain && !file.encoding)?.content;
    const shown = masked === undefined ? undefined : documentsIn(masked);
    return shown?.length === documents.length ? (this.restored(documents, shown) as unknown[]) : undefined;
  }

  /** The lines of a file that hold a secret value, each from 0. */
  privateLines(name: string, text: string): Set<number> {
    const parts = partsOfFile(text).map((part) => ({ part, documents: documentsIn(part) }));
    const masked = this.documents(
      name,
      parts.flatMap(({ documents }) => documents ?? []),
    );
    const isPrivate = parts.flatMap(({ part, documents }) => {
      const shown = masked?.splice(0, documents?.length ?? 0);
      return documents && shown && documents.length < 2
        ? this.inPart(part, documents[0], shown[0])
        : linesOf(part).map(() => true);
    });
    return new Set([...isPrivate.keys()].filter((line) => isPrivate[line]));
  }

  private inPart(text: string, real: unknown, masked: unknown): boolean[] {
    const lines = linesOf(text);
    const isPrivate = lines.map((line) => {
      const comment = line.match(/(^|\s)#.*/)?.[0] ?? "";
      // What is commented out of a Secret is still its data.
      return Boolean(comment) && (childOf(real, "kind") === "Secret" || this.ofFiles.text(comment) !== comment);
    });
    const root = parsedNodes(text);
    const lineAt = (offset: number) => text.slice(0, offset).split("\n").length - 1;
    for (const keys of differingKeys(real, masked)) {
      const node = nodeAt(root, keys);
      if (!isNode(node) || isAlias(node) || !node.range) return lines.map(() => true);
      const [from, to] = [lineAt(node.range[0]), lineAt(node.range[1] - 1)];
      const isLiteral = isScalar(node) && node.type === "BLOCK_LITERAL";
      const shown = new Set(isLiteral ? linesOf(String(at(masked, keys))).map((line) => line.trim()) : []);
      for (let line = isLiteral ? from + 1 : from; line <= to; line++)
        isPrivate[line] ||= !shown.has(lines[line]?.trim() ?? "");
    }
    return isPrivate;
  }

  private restored(real: unknown, masked: unknown): unknown {
    if (Array.isArray(masked)) return masked.map((item, nth) => this.restored(at(real, [nth]), item));
    if (isRecord(masked)) return mapValues(masked, (child, key) => this.restored(childOf(real, key), child));
    if (real === masked || (real !== undefined && this.shown.has(real))) return real;
    // A kustomization has its patches as text.
    const [inner, maskedInner] = [real, masked].map((side) =>
      typeof side === "string" ? documentsIn(side) : undefined,
    );
    const isPatch = inner?.length && inner.every(isComposite) && !String(real).includes("#");
    return isPatch && isDeepStrictEqual(this.restored(inner, maskedInner), inner) ? real : masked;
  }
}

const linesOf = (text: string) => text.replace(/\n$/, "").split("\n");

/** Masks keep a list's length, so its items are compared by position. */
function differingKeys(real: unknown, masked: unknown, keys: Keys = []): Keys[] {
  if (!isComposite(real) || !isComposite(masked)) return isDeepStrictEqual(real, masked) ? [] : [keys];
  return Object.entries(real).flatMap(([key, child]) =>
    differingKeys(child, childOf(masked, key), [...keys, Array.isArray(real) ? Number(key) : key]),
  );
}
