import { present } from "@/lib/base/collections";
import type { Bundle } from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import { secretLeaves } from "@/lib/masking/secret-values";
import { at, edited, editsBetween } from "./edits";
import type { FileChange, PatchedFiles } from "./file-changes";
import { OptionSteps } from "./option-steps";
import type { Origin } from "./origin";
import { PatchMasker } from "./patch-masker";
import type { SpecPatch } from "./scope";
import { stepOf } from "./steps";
import type { PatchStep } from "./types";
import { unifiedDiff } from "./unified-diff";
import { documentsIn, yamlOf } from "./yaml-text";

/** Writes a patch down: as a diff for each file whose text is known and can be quoted, and in words for the rest. */

export interface Patch {
  origin: Origin;
  bundle: Bundle;
  spec: SpecPatch;
  files: PatchedFiles;
  secrets: ReleaseSecrets[];
  /** The live values at the places, as the page shows them. */
  shown: unknown;
  isSnapshot: boolean;
  /** The values of each render. Of no others is it known whether the chart puts them into a Secret. */
  rendered: Values[];
}

const NOT_HELD =
  "Fleet keeps no copy of fleet.yaml, so that part is in words. If the folder has no such file, create it.";
const VALUES_FILES =
  "Fleet merges the files of helm.valuesFiles into helm.values, and they win. Where a key that a step names is in such a file, make the change there. If an entry of targetCustomizations shares that file with another, give it a copy first.";
const TEMPLATED =
  "The patch replaces a template with a fixed value. To keep the template, change the label or the templateValues that it reads on the Cluster instead.";

function documentText(documents: unknown[], nth: number) {
  const [kind, name] = [at(documents, [nth, "kind"]), at(documents, [nth, "metadata", "name"])];
  return kind && name ? `${kind} ${name}` : `document ${nth + 1}`;
}

function fileSteps(name: string, { from, documents }: FileChange, { files }: Patch, masker: PatchMasker): PatchStep[] {
  const masked = (real: unknown[]) => masker.documents(name, real) ?? real.map(() => "[masked]");
  if (documents?.length === 0) return [{ file: name, action: "delete", text: `Delete the file ${name}.` }];
  if (from === undefined) {
    const yaml = masked(documents ?? [])
      .map((it) => yamlOf(it))
      .join("---\n");
    return [{ file: name, action: "create", text: `Create the file ${name}:`, yaml }];
  }
  const steps: PatchStep[] =
    from === name ? [] : [{ file: name, action: "copy", from, text: `Copy ${from} to ${name}.` }];
  let current = documentsIn(`${files.original.get(from)}`) ?? [];
  for (const edit of documents ? editsBetween(current, documents) : []) {
    const before = masked(current);
    const part = documentText(before, Number(edit.keys[0]));
    current = edited(current, edit) as unknown[];
    const value = edit.value === undefined ? undefined : (at(masked(current), edit.keys) ?? "[masked]");
    const spot = { file: name, documents: before, depth: 1, part: before.length > 1 ? part : undefined };
    const whole = { file: name, action: "remove", keys: edit.keys, text: `In ${name}, remove ${part}.` } as const;
    steps.push(edit.keys.length > 1 ? stepOf(spot, { ...edit, value }) : whole);
  }
  return steps;
}

function diffOf(name: string, change: FileChange, { files, isSnapshot }: Patch, masker: PatchMasker) {
  const start = change.from === undefined ? "" : `${files.original.get(change.from)}`;
  // A snapshot has written a file anew as JSON if it had a comment or a secret value.
  if (!files.keepsText(change) || (isSnapshot && /^[{[]/.test(start)) || !/\.(ya?ml|json)$/.test(name))
    return undefined;
  const [before, after] = [files.original, files.all].map((side) => {
    const text = side.get(name)?.toString();
    return text === undefined ? undefined : { text, privateLines: masker.privateLines(name, text) };
  });
  return unifiedDiff(name, before, after);
}

/** Today's Fleet leaves a fleet.yaml out of the Bundle, and keeps a fleet.yml. */
const heldOptions = ({ origin, files }: Patch) =>
  origin.kind === "GitRepo" ? ["fleet.yaml", "fleet.yml"].find((name) => files.original.has(name)) : undefined;

function diffOfOptions(name: string, options: OptionSteps, patch: Patch) {
  const documents = options.madeIn(patch.files.documentsOf(name));
  if (!documents) return undefined;
  const { spec = {} } = patch.bundle;
  const known = new Set(secretLeaves(patch.rendered, true));
  const written = [spec, ...(spec.targets ?? [])].map(({ helm }) => helm?.values);
  const credentials = secretLeaves(written, true).filter((value) => !known.has(value));
  const masker = new PatchMasker(
    [...patch.secrets, { paths: [], fromSecrets: [], credentials }],
    patch.shown,
    new Map(),
  );
  return diffOf(name, { from: name, documents }, { ...patch, files: patch.files.withEdited(name, documents) }, masker);
}

export function writtenPatch(patch: Patch) {
  const { bundle, spec, files, secrets, shown } = patch;
  const touched = [...files.changes.keys()].flatMap((name) => {
    const content = files.all.get(name) ?? files.original.get(name);
    return content ? [[name, content] as const] : [];
  });
  const masker = new PatchMasker(secrets, shown, new Map(touched));
  const held = heldOptions(patch);
  const origin = { ...patch.origin, file: held ?? patch.origin.file };
  const options = new OptionSteps(origin, bundle, spec, masker);
  const optionsDiff = held && options.edits.length ? diffOfOptions(held, options, patch) : undefined;
  const inFiles = [...files.changes].map(([name, change]) => ({
    name,
    change,
    diff: diffOf(name, change, patch, masker),
  }));
  const inWords = inFiles.filter(({ diff }) => !diff);
  const optionSteps = optionsDiff ? [] : options.steps;
  const isInFleetYaml = origin.kind === "GitRepo" && optionSteps.length > 0;
  const replacesTemplate = ({ old }: { old: unknown }) =>
    /\$\{|global\.fleet\.clusterLabels\./.test(JSON.stringify(old) ?? "");
  return {
    diff: present([optionsDiff, ...inFiles.map(({ diff }) => diff)]).join("") || undefined,
    // A copy is made before its original changes.
    steps: [
      ...inWords
        .toSorted((a, b) => Number(a.change.from === a.name) - Number(b.change.from === b.name))
        .flatMap(({ name, change }) => fileSteps(name, change, patch, masker)),
      ...optionSteps,
    ],
    changesHeldOptions: Boolean(held && options.edits.length),
    notes: present([
      isInFleetYaml && !held && NOT_HELD,
      isInFleetYaml && optionSteps.some(({ keys }) => keys?.includes("values")) && VALUES_FILES,
      options.edits.some(replacesTemplate) && TEMPLATED,
      inWords.length > 0 &&
        "A file is changed in words where a diff would show a secret value, where YAML's aliases are in the way, or where a snapshot has not kept its text.",
    ]),
  };
}
