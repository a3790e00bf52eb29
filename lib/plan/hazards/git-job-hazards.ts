import { defaultBundleName, LONGEST_LABEL, LONGEST_RELEASE_NAME, needsHash } from "@/lib/fleet/release-name";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import type { GitTree } from "./git-tree";
import { ROOT } from "./layout";
import { IGNORING_NAMES_IN_FLEET_YAML, type Origin } from "./origins";
import { FLEET_ON_GITHUB, type Hazard, may, type VersionChange, will } from "./types";

interface BundleSubject {
  origin: Origin;
  tree: GitTree;
}

interface GitJobHazard extends Hazard<BundleSubject> {
  /** Set when the bundle goes on under another name. */
  renames?: boolean;
  /** What it cannot see without the git tree, and for which bundles. */
  blindSpot?: { text: string; hides(origin: Origin): boolean };
}

const PIN_THE_NAME =
  "Before the upgrade, set name and helm.releaseName in each bundle's fleet.yaml to the names that its Bundle and its release have now.";

const whose = ({ origin, tree }: BundleSubject) => `bundle ${origin.name} of GitRepo ${tree.repo.metadata.name}`;

/** `isRenamed` decides for a bundle whose exact folder is unknown. */
function renamed(subject: BundleSubject, { to }: VersionChange, isRenamed: boolean) {
  const { origin, tree } = subject;
  const name = origin.folder && defaultBundleName(tree.repo.metadata.name, origin.folder, to);
  const isSetInFile = origin.layout?.folders.get(ROOT) !== undefined;
  if (isSetInFile || (name ? name === origin.name : !isRenamed || !origin.fits.length)) return undefined;
  const text = `Fleet ${to} gives ${whose(subject)} ${name ? `the name ${name}` : "another name"}, and deletes the old Bundle`;
  const verdict = origin.layout
    ? will(text)
    : may(`${text}, unless its fleet.yaml, which could not be read, sets its name`);
  return { ...verdict, renamedTo: name || defaultBundleName(origin.name, ROOT, to) };
}

/** What the git job of a new version deletes, though nothing changed in git. A pause does not stop it. */
export const GIT_JOB_HAZARDS: GitJobHazard[] = [
  {
    id: "pruned-per-path",
    title: "Each path of a GitRepo deletes the bundles of its other paths",
    from: "<0.3.10",
    to: "0.3.10",
    versions: "v0.3.10",
    source: "https://github.com/rancher/rancher/issues/38672",
    remedy: "Skip this version: go straight to Fleet v0.3.11, which comes with Rancher v2.6.8.",
    predictedUninstalls(subject) {
      const { origin, tree } = subject;
      const others = tree.walks.length > 1 ? tree.walks.filter((walk) => !tree.makes(walk, origin)) : [];
      const text = `Fleet v0.3.10 prunes after each folder that the paths match (${tree.paths.join(", ")}), which deletes ${whose(subject)}`;
      if (others.some((walk) => walk.isCertain && tree.makes(walk, origin) === false)) return will(text);
      return others.length > 0 && may(`${text} if one of those folders does not hold it. Only git can tell`);
    },
  },
  {
    id: "leftovers-pruned",
    title: "Bundles whose folders left git long ago are deleted",
    from: "<0.3.10",
    to: ">=0.3.10",
    versions: "v0.3.10 and newer, after a version that never pruned",
    source: `${FLEET_ON_GITHUB}/commit/17c46aca8`,
    remedy: "To keep one, restore its folder and path, or remove the label fleet.cattle.io/repo-name from its Bundle.",
    blindSpot: {
      text: "A Bundle whose folder has left git is deleted, and Holdfast cannot recognise every such Bundle",
      hides: () => true,
    },
    predictedUninstalls(subject) {
      const { origin, tree } = subject;
      const { metadata, status } = tree.repo;
      const text = `Git no longer produces ${whose(subject)}, and Fleet now deletes such Bundles`;
      const isUnmade = tree.walks.every((walk) => tree.makes(walk, origin) === false);
      if ((isUnmade && origin.layout) || (origin.isOutdated && status?.gitJobStatus === "Current")) return will(text);
      if (origin.isOutdated)
        return may(`The last git job did not write ${whose(subject)}. If its folder is gone, Fleet now deletes it`);
      const isUnplaced =
        !origin.layout && !origin.folder && !origin.fits.length && origin.name.startsWith(`${metadata.name}-`);
      return (
        (isUnmade || isUnplaced) &&
        may(`No path accounts for ${whose(subject)}. Unless a fleet.yaml sets that name, Fleet now deletes it`)
      );
    },
  },
  {
    id: "renamed-by-fleet-yaml",
    title: "Bundles take the name in their fleet.yaml, and long names are cut",
    from: IGNORING_NAMES_IN_FLEET_YAML,
    to: ">=0.3.10",
    versions: "v0.3.8 renames them, and v0.3.10 or newer deletes the old Bundles",
    source: `${FLEET_ON_GITHUB}/blob/v0.3.8/pkg/bundle/read.go`,
    remedy: PIN_THE_NAME,
    renames: true,
    blindSpot: { text: "A bundle is renamed if its fleet.yaml sets a name", hides: ({ layout }) => !layout },
    predictedUninstalls(subject, crossing) {
      const { name, layout } = subject.origin;
      const pinned = layout?.folders.get(ROOT);
      if (!pinned) return isWithin(crossing.to, "<0.4.0") && renamed(subject, crossing, name.length >= LONGEST_LABEL);
      return (
        pinned !== name &&
        will(`Fleet ${crossing.to} gives ${whose(subject)} the name ${pinned}, and deletes the old Bundle`)
      );
    },
  },
  {
    id: "renamed-for-helm",
    title: "Bundles are renamed when their path is long, or has a capital, a dot or an underscore",
    from: "<0.4.0",
    to: ">=0.4.0",
    versions: "v0.4.0 and newer, after v0.3",
    source: `${FLEET_ON_GITHUB}/issues/1509`,
    remedy: PIN_THE_NAME,
    renames: true,
    blindSpot: {
      text: "A bundle is renamed if its folder's name has a capital, a dot or an underscore",
      hides: ({ folder, isPinned }) => !folder && !isPinned,
    },
    predictedUninstalls(subject, crossing) {
      const { origin, tree } = subject;
      const longest = LONGEST_RELEASE_NAME - (isWithin(crossing.to, VERSIONS.shorteningAtTheLimit) ? 1 : 0);
      return renamed(subject, crossing, origin.name.length > longest || needsHash(tree.spellingOf(origin) ?? ""));
    },
  },
  {
    id: "renamed-at-53",
    title: "Bundles whose full name has exactly 53 characters are renamed",
    from: ">=0.4.0 <0.5.3",
    to: ">=0.5.3",
    versions: "v0.5.3 and newer, after v0.4.0 to v0.5.2",
    source: `${FLEET_ON_GITHUB}/blob/v0.5.3/pkg/name/name.go`,
    remedy: PIN_THE_NAME,
    renames: true,
    predictedUninstalls(subject, crossing) {
      const { folder, name, fits, isPinned } = subject.origin;
      if (folder)
        return (
          defaultBundleName(subject.tree.repo.metadata.name, folder, "v0.5.3") !== name &&
          renamed(subject, crossing, true)
        );
      return (
        name.length === LONGEST_RELEASE_NAME &&
        fits.length > 0 &&
        !isPinned &&
        may(`The name of ${whose(subject)} was cut. If it had exactly 53 characters, Fleet ${crossing.to} renames it`)
      );
    },
  },
  {
    id: "root-bundle-dropped",
    title: "A path with no fleet.yaml and no YAML of its own loses its bundle",
    from: "<0.7.0",
    to: ">=0.7.0",
    versions: "v0.7.0 and newer",
    source: `${FLEET_ON_GITHUB}/blob/v0.7.0/modules/cli/apply/apply.go`,
    remedy: "If the bundle deploys anything, such as JSON files, add a fleet.yaml to its folder before the upgrade.",
    blindSpot: {
      text: "A path that has only JSON files and no fleet.yaml loses its bundle",
      hides: ({ layout }) => !layout,
    },
    predictedUninstalls(subject, { to }) {
      const { layout, folder } = subject.origin;
      if (!layout || layout.folders.has(ROOT) || layout.hasLooseYaml) return undefined;
      const text = `Fleet ${to} no longer makes ${whose(subject)}, whose folder has no fleet.yaml and no YAML of its own`;
      return folder === ROOT ? may(`${text}, unless a hidden file or folder has some`) : will(text);
    },
  },
  {
    id: "renamed-at-a-dash",
    title: "Bundles whose long name was cut at a dash are renamed",
    from: ">=0.4.0 <0.7.1",
    to: ">=0.7.1",
    versions: "v0.7.1 and newer, after v0.4.0 to v0.7.0",
    source: `${FLEET_ON_GITHUB}/commit/2bc22311b`,
    remedy: PIN_THE_NAME,
    renames: true,
    predictedUninstalls: (subject, crossing) =>
      /^.{46}--[0-9a-f]{5}$/.test(subject.origin.name) && renamed(subject, crossing, true),
  },
];
