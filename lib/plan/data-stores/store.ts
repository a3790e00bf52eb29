import { type SemVer, satisfies } from "semver";

/** How a store is run. Whatever is not known is left out. */
export interface Setup {
  image?: string;
  /** The store's own version, with as many parts as are known: "16", "7.0.12". */
  version?: string;
  /** Its variables as NAME=value, its arguments and its configuration files, on lines of their own. Never shown. */
  settings?: string;
  initImages?: string[];
  hasLivenessProbe?: boolean;
  /** Set when no other version has ever run on its data. */
  hasMadeItsData?: boolean;
}

/** What stands in the way of a change. `unknown` is for what depends on something that no plan can see. */
export interface Obstacle {
  risk: "outage" | "unknown";
  reason: string;
  fix: string;
  /** By default, the store's guide. */
  link?: string;
}

/** It applies to a change that meets all of its conditions. */
export interface VersionRule {
  /** Ranges, as npm writes them. */
  from?: string;
  to?: string;
  when?(from: SemVer, to: SemVer, setups: { old: Setup; next: Setup }): boolean;
  /** Absent for an exception to the rules after it. */
  obstacle?: Obstacle;
}

export interface Store {
  name: string;
  /** The makers' guide to upgrades. */
  guide: string;
  /** Matches the whole name of an image or chart that is the store itself, without registry, owner or tag. */
  names: RegExp;
  /** A number outside this range is the version of something else, such as someone's own build. */
  versions: string;
  /** For images that do not begin their tag with the store's version. Gives the text that does. */
  versionText?(name: string, tag: string): string | undefined;
  /** Its data is not on a volume of the container that runs it. */
  keepsDataElsewhere?: boolean;
  /** The first that applies decides. A change that none applies to is one that the store handles by itself. */
  rules: VersionRule[];
  /** What stands in the way whatever the versions. */
  setupObstacle?(old: Setup, next: Setup): Obstacle | undefined;
  /** By the name of another store: the rules for starting on its data. */
  replaces?: Record<string, VersionRule[]>;
}

export const outage = (reason: string, fix: string, link?: string): Obstacle => ({ risk: "outage", reason, fix, link });
export const unknown = (reason: string, fix: string, link?: string): Obstacle => ({
  ...outage(reason, fix, link),
  risk: "unknown",
});

export const ruleFor = (rules: VersionRule[], from: SemVer, to: SemVer, setups: { old: Setup; next: Setup }) =>
  rules.find(
    (rule) =>
      (!rule.from || satisfies(from, rule.from)) &&
      (!rule.to || satisfies(to, rule.to)) &&
      (rule.when?.(from, to, setups) ?? true),
  );

/** A series is the releases that share their first two numbers. */
export const changesSeries = (from: SemVer, to: SemVer) => from.major !== to.major || from.minor !== to.minor;
export const changesMajor = (from: SemVer, to: SemVer) => from.major !== to.major;
export const goesBack = (from: SemVer, to: SemVer) => to.compare(from) < 0;
export const goesBackASeries = (from: SemVer, to: SemVer) => goesBack(from, to) && changesSeries(from, to);
export const goesBackAMajor = (from: SemVer, to: SemVer) => to.major < from.major;
export const skipsMajor = (from: SemVer, to: SemVer) => to.major - from.major > 1;
export const skipsMinor = (from: SemVer, to: SemVer) => to.major === from.major && to.minor - from.minor > 1;

/** An exception for stores that set new data up with every feature of their version switched on. */
export const MADE_ITS_DATA: VersionRule = { when: (_from, _to, { old }) => Boolean(old.hasMadeItsData) };

export const RESTORE =
  "Keep the newer version, or restore a backup from before it onto a new volume. If the newer version never started on this data, approve.";
export const ONE_MAJOR_AT_A_TIME = "Upgrade one major version at a time.";
export const ONE_MINOR_AT_A_TIME = "Upgrade one minor version at a time.";
export const BACK_UP = "Take a backup, follow the makers' guide, and then approve.";
