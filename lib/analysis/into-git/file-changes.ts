import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { BundleFile } from "@/lib/fleet/types";
import type { Files } from "@/lib/render/files";
import { documentsIn, rewritten, yamlOf } from "./yaml-text";

export interface FileChange {
  /** The bundle's file that it starts as: itself, or the one that it is a copy of. Absent for a new file. */
  from?: string;
  /** Absent for a copy that stays as it is. With none, the file is deleted. */
  documents?: unknown[];
}

/** A bundle's files, with what a patch does to them. */
export class PatchedFiles {
  private patched?: Files;
  private asBundle?: BundleFile[];

  constructor(
    readonly original: Files,
    readonly changes: ReadonlyMap<string, FileChange> = new Map(),
  ) {}

  get all(): Files {
    if (this.patched) return this.patched;
    this.patched = new Map(this.original);
    for (const [name, change] of this.changes) {
      const content = this.contentOf(change);
      if (content) this.patched.set(name, content);
      else this.patched.delete(name);
    }
    return this.patched;
  }

  /** In the order in which Fleet has them. */
  get encoded(): BundleFile[] {
    this.asBundle ??= [...this.all]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, content]) => ({ name, content: content.toString("base64"), encoding: "base64" }));
    return this.asBundle;
  }

  documentsOf(name: string) {
    return documentsIn(this.all.get(name)?.toString() ?? "") ?? [];
  }

  /** Whether the changed file keeps the comments and the layout of the one that it starts as. */
  keepsText({ from, documents }: FileChange) {
    return !from || !documents?.length || rewritten(`${this.original.get(from)}`, documents) !== undefined;
  }

  /** What a file with this name starts as, also when this patch has made it. */
  originOf(name: string) {
    return this.changes.has(name) ? this.changes.get(name)?.from : name;
  }

  withEdited(name: string, documents: unknown[]) {
    return this.with([[name, { from: this.originOf(name), documents }]]);
  }

  /**
   * Adds a folder under the first free name, and gives that name. A folder that this patch has made with the same files is
   * used again. `filesIn` gives them by their names in the folder.
   */
  withFolder(wanted: string, filesIn: (folder: string) => [string, FileChange][]) {
    for (let nth = 1; ; nth++) {
      const folder = nth > 1 ? `${wanted}-${nth}` : wanted;
      const added = filesIn(folder).map(([name, it]): [string, FileChange] => [posix.join(folder, name), it]);
      const isFree = ![...this.all.keys()].some((name) => `${name}/`.startsWith(`${folder}/`));
      if (isFree || added.every(([name, change]) => isDeepStrictEqual(this.changes.get(name), change)))
        return { folder, files: this.with(added) };
    }
  }

  with(changes: [string, FileChange][]) {
    return new PatchedFiles(this.original, new Map([...this.changes, ...changes]));
  }

  private contentOf({ from, documents }: FileChange) {
    const original = from === undefined ? undefined : this.original.get(from);
    if (!documents) return original;
    if (!documents.length) return undefined;
    const kept = original && rewritten(original.toString(), documents);
    return Buffer.from(kept ?? documents.map((document) => yamlOf(document)).join("---\n"));
  }
}
