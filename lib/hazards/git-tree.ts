import picomatch from "picomatch";
import { present, unique } from "@/lib/collections";
import type { GitRepo } from "@/lib/fleet/types";
import { isInside, ROOT } from "./layout";
import { commitOf, folderBelow, isGlob, literalParts, type Origin, pathsOf, stemOf } from "./origins";

/** Yes, no, or `undefined` when only git could tell. */
type Answer = boolean | undefined;

/** One folder that a path matches. The git job walks each, and makes its bundle and those of the folders below it. */
export interface Walk {
  folder?: string;
  /** The bundle of the folder itself. */
  origin?: Origin;
  isCertain: boolean;
}

/** Go's globs have no braces, no `**`, and no exception for a leading dot. */
const GO_GLOB = { dot: true, nobrace: true, noextglob: true, noglobstar: true, nonegate: true };
const matches = (folder: string, path: string) =>
  isGlob(path) ? folder !== ROOT && picomatch.isMatch(folder, path, GO_GLOB) : folder === path;

/** What a GitRepo's Bundles tell of its folders. */
export class GitTree {
  readonly paths: string[];
  readonly walks: Walk[];
  /** Paths whose own bundle is not known: it has a name of its own, or the folder does not exist. */
  private readonly unclaimed: string[];

  constructor(
    readonly repo: GitRepo,
    readonly origins: Origin[],
  ) {
    this.paths = pathsOf(repo);
    this.unclaimed = this.paths.filter((path) => !origins.some(({ folder }) => folder === path));
    const shownByNames = this.unclaimed.filter(
      (path) =>
        !isGlob(path) && origins.some(({ folder, fits, isOutdated }) => !folder && !isOutdated && fits.join() === path),
    );
    this.walks = [
      ...origins.flatMap((origin) => {
        const isWalked = this.isWalked(origin);
        return isWalked === false
          ? []
          : [{ folder: origin.folder, origin, isCertain: Boolean(isWalked) && !origin.isOutdated }];
      }),
      ...shownByNames.map((folder) => ({ folder, isCertain: true })),
    ];
  }

  /** Whether this walk makes this bundle. */
  makes({ folder, origin: parent }: Omit<Walk, "isCertain">, origin: Origin): Answer {
    if (parent === origin) return true;
    if (folder && origin.folder) return isInside(origin.folder, folder);
    // A Bundle's files leave out hidden folders, which the job walks too, and which mostly lie at the top.
    if (folder === ROOT && parent && commitOf(parent.bundle) === commitOf(origin.bundle)) return true;
    if (parent?.layout) return folderBelow(parent, origin) !== undefined;
    const paths = origin.fits.length ? origin.fits : this.paths;
    if (folder && paths.every((path) => isInside(path, folder))) return true;
    if (!origin.fits.length) return undefined;
    if (!parent)
      return paths.some((path) => isGlob(path) || isInside(folder ?? ROOT, path) || path === folder) && undefined;
    return (!parent.fits.length || origin.name.startsWith(stemOf(parent.name) ?? `${parent.name}-`)) && undefined;
  }

  /** As much as is known of the text that the bundle's name is made from. */
  spellingOf(origin: Origin): string | undefined {
    const { name } = this.repo.metadata;
    if (origin.folder) return `${name}/${origin.folder === ROOT ? "" : origin.folder}`;
    const [nearest] = origin.fits.toSorted((a, b) => b.length - a.length).map((path) => (path === ROOT ? "" : path));
    if (nearest === undefined) return undefined;
    const below = present(this.origins.map((parent) => folderBelow(parent, origin)));
    return [name, ...literalParts(nearest), ...below].join("/");
  }

  private isWalked(origin: Origin): Answer {
    const { folder, fits, isPinned } = origin;
    if (folder) return this.paths.some((path) => matches(folder, path));
    const couldBe = fits.length ? fits.some(isGlob) : isPinned !== false && this.unclaimed.length > 0;
    if (!couldBe) return false;
    const above = this.origins
      .filter((other) => other !== origin)
      .map((other) => this.makes({ folder: other.folder, origin: other }, origin));
    if (above.includes(true)) return (fits.length || this.unclaimed.length) > 1 && undefined;
    return above.includes(undefined) || this.hasLoneCommit(origin) ? undefined : true;
  }

  /** Where the GitRepo does not say which commit is current, a bundle that is alone at its own may be a leftover. */
  private hasLoneCommit({ bundle }: Origin) {
    const commits = this.origins.map((origin) => commitOf(origin.bundle));
    const isKnown = unique(commits).length === 1 || this.origins.some(({ isOutdated }) => isOutdated);
    return !isKnown && commits.filter((commit) => commit === commitOf(bundle)).length === 1;
  }
}
