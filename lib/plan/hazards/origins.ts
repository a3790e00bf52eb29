import { posix } from "node:path";
import { present, unique } from "@/lib/base/collections";
import { dashed, defaultBundleName, LONGEST_RELEASE_NAME } from "@/lib/fleet/release-name";
import { type Bundle, type GitRepo, LABEL } from "@/lib/fleet/types";
import { isWithin } from "@/lib/fleet/version";
import { type Layout, ROOT } from "./layout";

/** Where in git a Bundle came from. It does not record that, so this is worked out from its name and its files. */
export interface Origin {
  name: string;
  bundle: Bundle;
  layout?: Layout;
  /** Whether its name is the one in its fleet.yaml. Absent when its files are unknown. */
  isPinned?: boolean;
  /** Its exact folder, where that is known. */
  folder?: string;
  /** The GitRepo's paths that its name fits. Empty when it is pinned, or left from a path that is gone. */
  fits: string[];
  /** Whether it lacks the commit that its GitRepo and others of its Bundles are at. */
  isOutdated: boolean;
}

export type LayoutOf = (bundle: Bundle) => Layout | undefined;

export const IGNORING_NAMES_IN_FLEET_YAML = "<0.3.8";
const WILDCARD = /\*|\?|\[[^\]]*\]/;
const HASH = /-[0-9a-f]{5}$/;

export const isGlob = (path: string) => WILDCARD.test(path);
export const literalParts = (path: string) => path.split(WILDCARD);
export const commitOf = ({ metadata }: Bundle) => metadata.labels?.[LABEL.commit];

export const pathsOf = ({ spec }: GitRepo) =>
  unique((spec?.paths?.length ? spec.paths : [ROOT]).map((path) => posix.join(ROOT, path).replace(/\/$/, "")));

/** What is left of the full name, when this one was cut and given a hash. */
export const stemOf = (name: string) =>
  name.length >= LONGEST_RELEASE_NAME - 1 && HASH.test(name) ? name.replace(HASH, "") : undefined;

/** Whether a folder in or below this path could have given a bundle this name. */
function fitsPath(name: string, repo: string, path: string) {
  const [start = "", ...pieces] = literalParts(`${posix.join(repo, path)}/`).map(dashed);
  const stem = stemOf(name);
  if (stem) return stem.startsWith(start) || start.startsWith(stem);
  let at = `${name}-`.startsWith(start) ? start.length - 1 : -1;
  for (const piece of pieces) if (at >= 0) at = `${name}-`.indexOf(piece, at);
  return at >= 0;
}

export function originsOf(repo: GitRepo, bundles: Bundle[], layoutOf: LayoutOf, version: string): Origin[] {
  const paths = pathsOf(repo);
  const readsNames = !isWithin(version, IGNORING_NAMES_IN_FLEET_YAML);
  const nameAt = (folder: string, pinned?: string) =>
    (readsNames && pinned) || defaultBundleName(repo.metadata.name, folder, version);
  const layouts = new Map(bundles.map((bundle) => [bundle.metadata.name, layoutOf(bundle)]));
  const folders = new Map(
    paths
      .filter((path) => !isGlob(path))
      .flatMap((path) =>
        [[ROOT, undefined] as const, ...(layouts.get(nameAt(path))?.folders ?? [])].map(([below, pinned]) => {
          const folder = posix.join(path, below);
          return [nameAt(folder, pinned), folder];
        }),
      ),
  );
  const commit = repo.status?.commit;
  const hasReachedCommit = present(bundles.map(commitOf)).includes(commit ?? "");
  return bundles.map((bundle) => {
    const { name } = bundle.metadata;
    const layout = layouts.get(name);
    const isPinned = layout && readsNames && layout.folders.get(ROOT) === name;
    const fits = isPinned ? [] : paths.filter((path) => fitsPath(name, repo.metadata.name, path));
    const isOutdated = hasReachedCommit && commitOf(bundle) !== commit;
    return { name, bundle, layout, isPinned, folder: folders.get(name), fits, isOutdated };
  });
}

/** The folder, below that of `parent`, from which `child` came, as far as the parent's files tell. */
export function folderBelow(parent: Origin, child: Origin): string | undefined {
  const stem = stemOf(child.name);
  const isNamedAfter = (below: string) => {
    const ending = dashed(`-${below}`);
    if (parent.isPinned) return stem !== undefined || child.name.endsWith(ending);
    return stem ? (parent.name + ending).startsWith(stem) : child.name === parent.name + ending;
  };
  const folders = [...(parent.layout?.folders ?? [])];
  return folders.find(
    ([below, pinned]) => below !== ROOT && (pinned === child.name || (!child.isPinned && isNamedAfter(below))),
  )?.[0];
}
