import picomatch from "picomatch";
import { present, unique } from "@/lib/base/collections";
import type { GitRepo } from "@/lib/fleet/types";
import { isInside, ROOT } from "./layout";
import { commitOf, folderBelow, isGlob, literalParts, type Origin, pathsOf, stemOf } from "./origins";

/** Yes, no, or `undefined` when only git could tell. */
type Answer = boolean | undefined;

interface Place {
  folder?: string;
  /** The bundle of the folder itself. */
  origin?: Origin;
}

/** One folder that a path matches. The git job walks each, and makes its bundle and those of the folders below it. */
interface Walk extends Place {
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

  /** Whether this walk makes this bundle. Below its own folder, it makes only those that have a fleet.yaml. */
  makes(walk: Place, origin: Origin): Answer {
    if (walk.origin === origin) return true;
    if (origin.layout) return origin.layout.folders.has(ROOT) && this.contains(walk, origin);
    const isWithin = this.contains(walk, origin);
    return isWithin && this.paths.length > 1 && this.couldBeWalked(origin) ? undefined : isWithin;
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

  private contains(walk: Place, origin: Origin): Answer {
    const { folder, origin: parent } = walk;
    if (folder && origin.folder) return isInside(origin.folder, folder);
    // A Bundle's files leave out hidden folders, which the job walks too, and which mostly lie at the top.
    if (folder === ROOT && parent && commitOf(parent.bundle) === commitOf(origin.bundle)) return true;
    if (!parent?.layout) return this.containsByName(walk, origin);
    // Below a pinned parent, only the end of a name tells the folder, and that of a shortened name is a hash.
    const isGuess = parent.isPinned && !origin.isPinned && stemOf(origin.name);
    return folderBelow(parent, origin) !== undefined && (isGuess ? undefined : true);
  }

  private containsByName({ folder, origin: parent }: Place, { name, fits }: Origin): Answer {
    if (folder && (fits.length ? fits : this.paths).every((path) => isInside(path, folder))) return true;
    if (!fits.length) return undefined;
    if (!parent) return fits.some((path) => isGlob(path) || isInside(folder ?? ROOT, path)) && undefined;
    return (!parent.fits.length || name.startsWith(stemOf(parent.name) ?? `${parent.name}-`)) && undefined;
  }

  private couldBeWalked({ folder, fits, isPinned }: Origin) {
    if (folder) return this.paths.some((path) => matches(folder, path));
    return fits.length ? fits.some(isGlob) : isPinned !== false && this.unclaimed.length > 0;
  }

  private isWalked(origin: Origin): Answer {
    if (origin.folder || !this.couldBeWalked(origin)) return this.couldBeWalked(origin);
    const above = this.origins
      .filter((other) => other !== origin)
      .map((other) => this.makes({ ...other, origin: other }, origin));
    // A folder inside another is walked by itself only if a second path reaches it.
    if (above.includes(true)) return (origin.fits.length || this.paths.length) > 1 && undefined;
    return above.includes(undefined) || this.hasLoneCommit(origin) ? undefined : true;
  }

  /** Where the GitRepo does not say which commit is current, a bundle that is alone at its own may be a leftover. */
  private hasLoneCommit({ bundle }: Origin) {
    const commits = this.origins.map((origin) => commitOf(origin.bundle));
    const isKnown = unique(commits).length === 1 || this.origins.some(({ isOutdated }) => isOutdated);
    return !isKnown && commits.filter((commit) => commit === commitOf(bundle)).length === 1;
  }
}
