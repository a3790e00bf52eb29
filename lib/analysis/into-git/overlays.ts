import { posix } from "node:path";
import { present } from "@/lib/base/collections";
import { itemsOf } from "@/lib/drift/object/values";
import { dashed } from "@/lib/fleet/release-name";
import type { DeploymentOptions } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { childOf } from "@/lib/kube/pointer";
import { manifestsAmong } from "@/lib/render/bundle";
import { objectsOf } from "@/lib/render/documents";
import { withOverlays } from "@/lib/render/overlays";
import { at, edited, type Keys } from "./edits";
import type { FileChange, PatchedFiles } from "./file-changes";
import { type Goal, isAt } from "./goal";
import { jsonPatchOf, mergePatchOf } from "./merge-patches";
import { type Place, withPlaces } from "./places";
import { mayBeTemplate } from "./value-search";

/** The ways to change an object by a bundle's files, the plainest first. A render decides which of them works. */

export interface FileWay {
  by: "file" | "overlay" | "kustomize";
  files: PatchedFiles;
  /** To be added to `yaml.overlays`. */
  overlay?: string;
  /** To become `kustomize.dir`. */
  kustomizeDir?: string;
}

export interface FileQuestion {
  goal: Goal;
  places: Place[];
  /** As it is rendered so far. */
  object?: KubeObject;
  files: PatchedFiles;
  options: DeploymentOptions;
  /** Those of the bundle's clusters that must not change. */
  others: DeploymentOptions[];
}

const LONGEST_NAME = 50;

export const nameFor = ({ ref }: Goal) => dashed(`${ref.name}-${ref.kind}`.slice(-LONGEST_NAME)).replace(/^-/, "");

/** Where a file declares the object, which may be as an item of a List. */
export function keysOfObject(documents: unknown[], goal: Goal, namespace?: string): Keys | undefined {
  const isIt = (document: unknown) =>
    isRecord(document) &&
    !("items" in document) &&
    objectsOf(document).some((it) =>
      isAt(goal, { ...it, metadata: { ...it.metadata, namespace: namespace || it.metadata.namespace } }),
    );
  return documents
    .flatMap((document, nth) => [
      [nth],
      ...[...itemsOf(childOf(document, "items")).keys()].map((it) => [nth, "items", it]),
    ])
    .find((keys) => isIt(at(documents, keys)));
}

const withObjectChanged = (documents: unknown[], keys: Keys, places: Place[]) =>
  edited(documents, { keys, value: withPlaces(at(documents, keys), places) }) as unknown[];

function asOverlay({ goal, files }: FileQuestion, name: string, change: FileChange): FileWay {
  const added = files.withFolder(`overlays/${nameFor(goal)}`, () => [[name, change]]);
  return { by: "overlay", files: added.files, overlay: posix.basename(added.folder) };
}

function newManifest(question: FileQuestion): FileWay[] {
  const { goal, places, files, others } = question;
  const change = { documents: [withPlaces(undefined, places)] };
  const name = `${nameFor(goal)}.yaml`;
  if (files.all.has(name)) return [];
  return [others.length ? asOverlay(question, name, change) : { by: "file", files: files.with([[name, change]]) }];
}

/** For a bundle of plain YAML. */
export function plainWays(question: FileQuestion): FileWay[] {
  const { goal, places, object, files, options, others } = question;
  if (!object) return newManifest(question);
  const overlays = options.yaml?.overlays ?? [];
  const sourceOf = (name: string) =>
    overlays.map((it) => `overlays/${it}/${name}`).findLast((path) => files.all.has(path)) ?? name;
  const name = manifestsAmong(withOverlays(files.all, overlays))
    .map(([name]) => name)
    .find((name) => keysOfObject(files.documentsOf(sourceOf(name)), goal, options.namespace));
  // Helm runs what is in this folder as a template.
  if (!name || (name.startsWith("templates/") && mayBeTemplate(places.map(({ value }) => value)))) return [];
  const source = sourceOf(name);
  const documents = files.documentsOf(source);
  const keys = keysOfObject(documents, goal, options.namespace) ?? [];
  const changed = withObjectChanged(documents, keys, places);
  const isShared = others.some(
    ({ yaml }) => source === name || yaml?.overlays?.some((it) => source.startsWith(`overlays/${it}/`)),
  );
  const target = withPlaces(object, places);
  // Fleet's patch of a file loses all documents but the first.
  const patches =
    target && documents.length === 1 && keys.length === 1
      ? [mergePatchOf(object, target), jsonPatchOf(object, target)]
      : [];
  const emptied = { documents: [{ apiVersion: "v1", kind: "List", items: [] }] };
  return present<FileWay>([
    !isShared && { by: "file", files: files.withEdited(source, changed) },
    ...patches.map((patch) => asOverlay(question, name.replace(/\.(?=\w+$)/, "_patch."), { documents: [patch] })),
    asOverlay(question, name, changed.length ? { from: files.originOf(source), documents: changed } : emptied),
  ]);
}

/** For a kustomization: the manifest that it builds the object from, where no other cluster can be using that. */
export function sourceWays({ goal, places, files, others }: FileQuestion, name: string): FileWay[] {
  if (others.length) return [];
  const isIt = (document: unknown) =>
    isRecord(document) &&
    objectsOf(document).some((it) => kindKey(it) === kindKey(goal.ref) && it.metadata.name === name);
  const sources = [...files.all.keys()].filter((it) => /\.(ya?ml|json)$/.test(it) && files.documentsOf(it).some(isIt));
  return sources.slice(0, 2).flatMap((source): FileWay[] => {
    const documents = files.documentsOf(source);
    const changed = withObjectChanged(documents, [documents.findIndex(isIt)], places);
    return changed.length ? [{ by: "file", files: files.withEdited(source, changed) }] : [];
  });
}
