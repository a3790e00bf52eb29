import { isDeepStrictEqual } from "node:util";
import { groupBy } from "@/lib/base/collections";
import { itemsOf } from "@/lib/drift/object/values";
import type { Bundle, BundleTarget } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { at, type Edit, edited, editsBetween, type Keys } from "./edits";
import { hasMask } from "./goal";
import type { Origin } from "./origin";
import type { PatchMasker } from "./patch-masker";
import { customizationCount, type NewTarget, type SpecPatch } from "./scope";
import { stepOf } from "./steps";
import type { PatchStep } from "./types";

/** A patch of a Bundle's options, as edits of the fleet.yaml, HelmOp or Bundle that someone wrote. */

/** Fleet gives such a name to a target that has none. */
function asNamed(target: BundleTarget): BundleTarget {
  const { name = "", ...rest } = target;
  return /^target\d{3}$/.test(name) ? rest : target;
}

export class OptionSteps {
  readonly steps: PatchStep[] = [];
  /** Each with the value that it replaces, not masked. */
  readonly edits: (Edit & { old: unknown })[] = [];
  /** As a file of one document, to which each step is made in turn. */
  private documents: unknown;
  private readonly list: Keys;

  constructor(
    private readonly origin: Origin,
    private readonly bundle: Bundle,
    patch: SpecPatch,
    private readonly masker: PatchMasker,
  ) {
    this.list = [0, ...origin.targets];
    this.documents = this.written(bundle.spec);
    for (const edit of editsBetween(this.documents, this.written(patch.spec))) this.make(edit);
    // From the last, so that each position is still that of the file.
    const groups = [...groupBy(patch.added, ({ before }) => before)].sort(([a], [b]) => b - a);
    for (const [before, added] of groups) this.insert(before, added);
  }

  /** The real file with these edits, if it has all that they rest on. A values file may have put more into the Bundle. */
  madeIn(documents: unknown[]): unknown[] | undefined {
    const mayBeOverridden = JSON.stringify(documents).includes('"valuesFiles"');
    let result: unknown = documents;
    for (const { old, ...edit } of this.edits) {
      const holder = at(result, edit.keys.slice(0, -1));
      const fits = edit.inserts ? Array.isArray(holder) : isDeepStrictEqual(at(result, edit.keys), old);
      if (!fits || !(isRecord(holder) || Array.isArray(holder)) || (mayBeOverridden && old !== undefined))
        return undefined;
      result = edited(result, edit);
    }
    return at(documents, [0, "targets"]) ? undefined : (result as unknown[]);
  }

  private written(spec: Bundle["spec"]) {
    const { targets = [], resources: _, ...options } = spec ?? {};
    const { kind, hasTargets } = this.origin;
    const own = (kind === "GitRepo" ? targets.slice(0, customizationCount(this.bundle)) : targets).map(asNamed);
    const list = { keys: this.list, value: own.length && hasTargets ? own : undefined };
    return edited([kind === "GitRepo" ? options : { spec: options }], list);
  }

  private spotOf({ keys }: Edit, part?: string) {
    const { file, targets } = this.origin;
    const depth = this.list.length + 1;
    const documents = this.masker.options(this.documents);
    if (keys.length <= depth || !isDeepStrictEqual(keys.slice(0, depth - 1), this.list))
      return { file, documents, depth: 1 };
    return {
      file,
      documents,
      depth,
      part: part ?? `${this.entryText(Number(keys[depth - 1]))} of ${targets.join(".")}`,
    };
  }

  private entryText(index: number) {
    const name = at(this.documents, [...this.list, index, "name"]);
    return name ? `the entry "${name}"` : `entry ${index + 1}`;
  }

  private apply(edit: Edit) {
    this.edits.push({ ...edit, old: edit.inserts ? undefined : at(this.documents, edit.keys) });
    this.documents = edited(this.documents, edit);
  }

  private make(edit: Edit, part?: string) {
    const spot = this.spotOf(edit, part);
    this.apply(edit);
    const isShown = edit.value === undefined || this.masker.isFromLive(edit.value);
    const value = isShown ? edit.value : at(this.masker.options(this.documents), edit.keys);
    this.steps.push(stepOf(spot, { ...edit, value }));
  }

  private insert(before: number, added: NewTarget[]) {
    const targets = added.map(({ target }) => target);
    if (!at(this.documents, this.list)) {
      const implied = this.origin.hasTargets ? [] : (this.bundle.spec?.targets ?? []);
      return this.make({ keys: this.list, value: [...targets, ...implied] });
    }
    const masked = itemsOf(this.masker.options(targets));
    const copyOf = added[0]?.copyOf;
    if (copyOf && hasMask(masked)) return this.duplicate(before, asNamed(copyOf), targets);
    const edits = targets.map((value, nth) => ({ keys: [...this.list, before + nth], value, inserts: true }));
    const first = { keys: [...this.list, before], value: masked[0], inserts: true };
    this.steps.push(stepOf(this.spotOf(first), first, masked));
    for (const edit of edits) this.apply(edit);
  }

  /** The old entry has a secret value, which whoever has the file can copy. */
  private duplicate(before: number, old: BundleTarget, targets: BundleTarget[]) {
    const { file, targets: listKeys } = this.origin;
    for (const [nth, target] of targets.entries()) {
      const keys = [...this.list, before + nth];
      const text = `In ${file}, copy ${this.entryText(before + nth)} of ${listKeys.join(".")}, and put the copy directly before it.`;
      this.steps.push({ file, action: "duplicate", keys, text });
      this.apply({ keys, value: old, inserts: true });
      for (const edit of editsBetween(old, target, keys)) this.make(edit, "the copy");
    }
  }
}
