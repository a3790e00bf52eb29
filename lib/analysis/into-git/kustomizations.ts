import { posix } from "node:path";
import { present } from "@/lib/base/collections";
import { itemsOf } from "@/lib/drift/object/values";
import type { DeploymentOptions } from "@/lib/fleet/types";
import { childOf } from "@/lib/kube/pointer";
import { at, edited, leavesOf, withEdits } from "./edits";
import type { FileChange, PatchedFiles } from "./file-changes";
import { jsonPatchOf, mergePatchOf } from "./merge-patches";
import { type FileQuestion, type FileWay, nameFor, sourceWays } from "./overlays";
import { keysIn, withPlaces } from "./places";
import { imageParts } from "./text-values";
import { yamlOf } from "./yaml-text";

/** The ways to change an object with kustomize, which Fleet also runs on what Helm has rendered. */

const FILE = "kustomization.yaml";
const EMPTY = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization" };
const MOST_COPIES = 10;

/** A kustomization with what it is to do, and the files that this needs beside it. */
interface Addition {
  settings: unknown;
  files: [string, FileChange][];
}

const appended = (settings: unknown, field: string, value: unknown) =>
  edited(settings, { keys: [field, itemsOf(childOf(settings, field)).length], value });

/** Patches come before a kustomization's own prefix and suffix. */
function nameBefore(name: string, settings: unknown) {
  const [prefix = "", suffix = ""] = ["namePrefix", "nameSuffix"].map((field) => `${childOf(settings, field) ?? ""}`);
  const isRenamed = name.startsWith(prefix) && name.endsWith(suffix);
  return isRenamed ? name.slice(prefix.length, name.length - suffix.length) : name;
}

/** `images` and `replicas` come after the patches, and would undo them. */
function withOwnFields(settings: unknown, { places, object }: FileQuestion, name: string) {
  const indexIn = (field: string, fits: (entry: unknown) => boolean) =>
    itemsOf(childOf(settings, field)).findIndex(fits);
  const edits = places.flatMap(({ steps, value }) => {
    if (`${steps}` === "spec,replicas")
      return [{ keys: ["replicas", indexIn("replicas", (it) => childOf(it, "name") === name), "count"], value }];
    if (steps.at(-1) !== "image") return [];
    const [old, wanted] = [imageParts(`${at(object, keysIn(object, steps))}`), imageParts(`${value}`)];
    const index = indexIn("images", (it) => (childOf(it, "newName") ?? childOf(it, "name")) === old.name);
    return Object.entries({ newName: "name", newTag: "tag", digest: "digest" } as const)
      .filter(([, part]) => old[part] !== wanted[part])
      .map(([field, part]) => ({ keys: ["images", index, field], value: wanted[part] || undefined }));
  });
  return withEdits(
    settings,
    edits.filter(({ keys }) => !keys.includes(-1)),
  );
}

/** Kustomize trims a patch, so a text at its very end would lose its last newline. Another field then goes last. */
function patchText(patch: object) {
  if (!String(leavesOf(patch).at(-1)).endsWith("\n")) return yamlOf(patch);
  const ending = (map: unknown, key: string) =>
    withEdits(map, [{ keys: [key] }, { keys: [key], value: childOf(map, key) }]);
  return yamlOf(Array.isArray(patch) ? patch.with(-1, ending(patch.at(-1), "path")) : ending(patch, "kind"));
}

function additionsTo(settings: unknown, question: FileQuestion): Addition[] {
  const { goal, places, object } = question;
  const target = withPlaces(object, places);
  if (!object) {
    const name = `${nameFor(goal)}.yaml`;
    return [{ settings: appended(settings, "resources", name), files: [[name, { documents: [target] }]] }];
  }
  const { apiVersion, kind, metadata } = object;
  const name = nameBefore(metadata.name, settings);
  // A target's name is a regular expression. Its namespace is named only where Fleet cannot have given it.
  const namespace =
    metadata.namespace === goal.namespace || childOf(settings, "namespace") ? undefined : metadata.namespace;
  const selector = { kind, name: name.replace(/[^\w:-]/g, "\\$&"), ...(namespace && { namespace }) };
  const named = ({ metadata: own, ...patch }: Record<string, unknown>) => ({
    apiVersion,
    kind,
    metadata: { name, ...(own as object) },
    ...patch,
  });
  const patches = target
    ? [named(mergePatchOf(object, target)), jsonPatchOf(object, target)]
    : [named({ $patch: "delete" })];
  const own = withOwnFields(settings, question, name);
  return [
    ...(own === settings ? [] : [own]),
    ...patches.map((patch) => appended(own, "patches", { target: selector, patch: patchText(patch) })),
  ].map((settings) => ({ settings, files: [] }));
}

function inNewFolder(
  { goal, files }: FileQuestion,
  parent: string,
  filesIn: (folder: string) => [string, FileChange][],
): FileWay {
  const added = files.withFolder(posix.join(parent, nameFor(goal)), filesIn);
  return { by: "kustomize", files: added.files, kustomizeDir: added.folder };
}

/** `base` is the folder of a kustomization to build on. */
const onTop = (question: FileQuestion, base?: string) =>
  additionsTo(EMPTY, question).map(({ settings, files }) =>
    inNewFolder(question, "kustomize", (folder) => {
      const resources = [...(base ? [posix.relative(folder, base)] : []), ...itemsOf(childOf(settings, "resources"))];
      return [
        [FILE, { documents: [{ ...EMPTY, ...(settings as object), ...(resources.length && { resources }) }] }],
        ...files,
      ];
    }),
  );

function inPlace(question: FileQuestion, dir: string, { settings, files: added }: Addition): FileWay | undefined {
  const placed = added.map(([name, change]): [string, FileChange] => [posix.join(dir, name), change]);
  if (placed.some(([name]) => question.files.all.has(name))) return undefined;
  return { by: "kustomize", files: question.files.withEdited(posix.join(dir, FILE), [settings]).with(placed) };
}

/** Helm's output goes only into the kustomization that Fleet builds, and none can build on a folder above itself. */
function inCopy(question: FileQuestion, dir: string, { settings, files: added }: Addition): FileWay | undefined {
  const { files } = question;
  const named = leavesOf(settings).map((leaf) => posix.join(dir, `${leaf}`.replace(/^[^=]*=/, "")));
  const isNamed = (name: string) => named.some((it) => it !== dir && `${name}/`.startsWith(`${it}/`));
  const copies = [...files.original.keys()]
    .filter((name) => isNamed(name) && !posix.relative(dir, name).startsWith(".."))
    .map((from): [string, FileChange] => [posix.relative(dir, from), { from }]);
  if (copies.length > MOST_COPIES) return undefined;
  const own: FileChange = { from: files.originOf(posix.join(dir, FILE)), documents: [settings] };
  return inNewFolder(question, dir === "." ? "kustomize" : posix.dirname(dir), () => [
    [FILE, own],
    ...copies,
    ...added,
  ]);
}

const dirOf = ({ kustomize }: DeploymentOptions) => posix.join(".", kustomize?.dir ?? "", ".").replace(/\/$/, "");

const isBuiltOn = (files: PatchedFiles, dir: string) =>
  [...files.all.keys()]
    .filter((name) => posix.basename(name) === FILE && !files.changes.has(name))
    .some((name) => {
      const [settings] = files.documentsOf(name);
      const bases = ["resources", "bases"].flatMap((field) => itemsOf(childOf(settings, field)));
      return bases.some((base) => !posix.relative(dir, posix.join(posix.dirname(name), `${base}`)));
    });

export function kustomizeWays(question: FileQuestion, hasChart: boolean): FileWay[] {
  const { goal, files, options, others } = question;
  const dir = dirOf(options);
  if (!files.all.has(posix.join(dir, FILE))) return onTop(question);
  const [settings = {}] = files.documentsOf(posix.join(dir, FILE));
  const additions = additionsTo(settings, question);
  const isShared = others.some((other) => dirOf(other) === dir) || (others.length > 0 && isBuiltOn(files, dir));
  const canBuildOn = !hasChart && dir !== ".";
  return present([
    ...(hasChart ? [] : sourceWays(question, nameBefore(goal.ref.name, settings))),
    ...(isShared ? [] : additions.map((addition) => inPlace(question, dir, addition))),
    ...(canBuildOn ? onTop(question, dir) : []),
    ...(isShared && !canBuildOn ? additions.map((addition) => inCopy(question, dir, addition)) : []),
  ]);
}
