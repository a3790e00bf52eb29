import { posix } from "node:path";
import picomatch from "picomatch";
import { unique } from "@/lib/base/collections";
import { defaultReleaseName } from "@/lib/fleet/release-name";
import type { Bundle, GitRepo } from "@/lib/fleet/types";

/** A Bundle does not record its folder. Its name is made from that folder, unless its fleet.yaml gives it another. */

export type DeploymentOutcome = "stays" | "pruned" | "unknown";

const GLOB = /[*?[\\].*/s;
/** Of a long name, this much is left before its hash. */
const KEPT_OF_NAME = 46;
/** Go's globs have none of the shell's extras. */
const GO_GLOB = { dot: true, noglobstar: true, nobrace: true, noextglob: true, nonegate: true };

/** A pattern that ends in a slash matches no folder, so the job prunes all that it had. */
const cleaned = (path: string) =>
  GLOB.test(path) && path.endsWith("/") ? [] : posix.join(".", path, ".").replace(/\/$/, "");

export const pathsOf = ({ spec }: GitRepo) => unique((spec?.paths?.length ? spec.paths : ["."]).flatMap(cleaned));

const names = (path: string, folder: string) =>
  path === folder || (GLOB.test(path) && folder !== "." && picomatch.isMatch(folder, path, GO_GLOB));

const isAtOrBelow = (paths: string[], folder: string): boolean =>
  paths.some((path) => names(path, folder)) || (folder !== "." && isAtOrBelow(paths, posix.dirname(folder)));

export const isNamedAfter = (repo: string, path: string, bundle: Bundle) =>
  !GLOB.test(path) && bundle.metadata.name === defaultReleaseName(posix.join(repo, path));

/** Whether this path, or a folder below it, could give a bundle this name. */
function couldName(repo: string, path: string, { metadata }: Bundle) {
  const start = GLOB.test(path) ? `${repo}/${path.replace(GLOB, "")}` : `${posix.join(repo, path)}/`;
  return `${metadata.name}-`.startsWith(
    start
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, KEPT_OF_NAME),
  );
}

/** Below a path, only a folder with a fleet.yaml is a bundle. Nothing else can set these. */
const hasFleetYaml = ({ spec }: Bundle) =>
  Boolean(
    spec?.defaultNamespace ||
      spec?.helm?.releaseName ||
      spec?.helm?.chart ||
      spec?.valuesHash ||
      spec?.resources?.some(({ name }) => /^fleet\.ya?ml$/.test(name)),
  );

/** Paths that may bring bundles which the GitRepo did not have. */
export const addedPaths = (before: GitRepo, after: GitRepo, bundles: Bundle[]) =>
  pathsOf(after).filter(
    (path) =>
      !pathsOf(before).includes(path) && !bundles.some((bundle) => isNamedAfter(after.metadata.name, path, bundle)),
  );

/** What a change of `paths` does to each of a GitRepo's bundles, as far as their names tell. */
export function bundleOutcomesUnderPaths(
  before: GitRepo,
  after: GitRepo,
  bundles: Bundle[],
): (bundle: Bundle) => DeploymentOutcome {
  const repo = before.metadata.name;
  const [old, now] = [pathsOf(before), pathsOf(after)];
  const removed = old.filter((path) => !now.includes(path));
  const added = addedPaths(before, after, bundles);
  const nameless = old.filter((path) => !bundles.some((bundle) => couldName(repo, path, bundle)));
  const renamed = bundles.filter((bundle) => !old.some((path) => couldName(repo, path, bundle)));
  const isStillRead = (path: string) =>
    isAtOrBelow(now, GLOB.test(path) ? posix.dirname(`${path.replace(GLOB, "")}x`) : path);

  function ofFolder(bundle: Bundle, folder: string): DeploymentOutcome {
    if (now.some((path) => names(path, folder))) return "stays";
    if (!isStillRead(folder)) return "pruned";
    return hasFleetYaml(bundle) ? "stays" : "unknown";
  }

  function ofRenamed(): DeploymentOutcome {
    if (removed.every(isStillRead)) return "stays";
    // Each path that no bundle is named after must hold one of these.
    const origins = nameless.length >= renamed.length ? nameless : old;
    const mayRemain = (origin: string) =>
      now.some((path) => path.startsWith(origin.replace(GLOB, ""))) || isStillRead(origin);
    return added.length || origins.includes(".") || origins.some(mayRemain) ? "unknown" : "pruned";
  }

  function ofSubfolder(bundle: Bundle): DeploymentOutcome {
    const origins = old.filter((path) => couldName(repo, path, bundle));
    const keeps = (path: string) =>
      now.includes(path) || (isStillRead(path) && (!GLOB.test(path) || hasFleetYaml(bundle)));
    // A path that names no bundle may hold this one, under a name that only looks like a folder's.
    const mayBeRenamed = !renamed.length && nameless.some((path) => !keeps(path));
    if (origins.every(keeps)) return mayBeRenamed ? "unknown" : "stays";
    return now.some((path) => couldName(repo, path, bundle)) ? "unknown" : "pruned";
  }

  return (bundle) => {
    if (!removed.length) return "stays";
    const folder = [...now, ...old].find((path) => isNamedAfter(repo, path, bundle));
    if (folder) return ofFolder(bundle, folder);
    return renamed.includes(bundle) ? ofRenamed() : ofSubfolder(bundle);
  };
}
