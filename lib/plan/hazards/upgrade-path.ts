import { gt, lt, valid } from "semver";
import { InputError } from "@/lib/base/errors";
import type { Fleet } from "@/lib/fleet/fleet";
import {
  entryOf,
  fleetWith,
  type KnownVersion,
  lineOf,
  newestUpTo,
  runningVersions,
  TABLES,
  type VersionTable,
} from "./known-versions";
import type { VersionChange } from "./types";

/** Where an upgrade leads. */
export interface UpgradePath {
  rancher?: VersionChange;
  /** The versions whose hazards apply. For a Rancher that is newer than the table, `to` is the likeliest known Fleet. */
  fleet: VersionChange;
  isFleetAssumed: boolean;
  /** Why the table cannot vouch for this upgrade, if it cannot. */
  uncharted?: string;
}

const LONGEST_QUOTED = 40;
const quoted = (text: string) => `"${text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED)}…` : text}"`;

/** Also reads a Helm chart's version, such as 107.0.1+up0.13.1. */
function parseVersion({ name, known }: VersionTable, typed: string): string {
  const text = typed.trim();
  const [, numbers, suffix] = text.match(/^(?:[\d.]+\+up)?v?\s*(\d+\.\d+\.\d+)(-\S+)?$/i) ?? [];
  if (!numbers || !valid(numbers)) {
    throw new InputError(
      `${quoted(text)} is not a version of ${name}. Give three numbers, such as ${known.at(-1)?.version}.`,
    );
  }
  if (suffix) {
    throw new InputError(
      `${quoted(text)} is a pre-release or a special build. Holdfast knows only releases, such as v${numbers}.`,
    );
  }
  return `v${numbers}`;
}

function requireExistence(table: VersionTable, version: string) {
  const { name, known, maintainedFrom } = table;
  const other = Object.values(TABLES).find((candidate) => candidate !== table && entryOf(candidate, version));
  if (other) throw new InputError(`${name} ${version} does not exist. ${other.name} has a version ${version}.`);
  const before = newestUpTo(table, version);
  if (!before)
    throw new InputError(`${name} ${version} is older than Holdfast's table, which starts at ${known[0]?.version}.`);
  if (before.version !== version && lt(version, maintainedFrom)) {
    throw new InputError(`${name} ${version} does not exist. The nearest release before it is ${before.version}.`);
  }
}

function requireUpgrade({ name }: VersionTable, { from, to }: VersionChange) {
  if (from === to) throw new InputError(`${name} ${to} is already running. Choose a newer version.`);
  if (gt(from, to)) {
    throw new InputError(
      `${name} ${from} is running, so ${to} is a downgrade. Holdfast cannot tell what a downgrade deletes.`,
    );
  }
}

export const newerThanTable = ({ name }: VersionTable, version: string) =>
  `${name} ${version} is newer than Holdfast's table, so what it deletes is unknown`;

/** A later patch of Rancher stays on its line of Fleet, and a later line takes at least the newest. */
function likeliestFleet(rancher: string) {
  const before = newestUpTo(TABLES.rancher, rancher) as KnownVersion;
  const isOnLine = ({ version }: KnownVersion) => lineOf(version) === lineOf(before.fleet);
  return (TABLES.fleet.known.findLast(isOnLine) as KnownVersion).version;
}

function rancherRoute(rancher: VersionChange, from: string): UpgradePath {
  const entry = entryOf(TABLES.rancher, rancher.to);
  if (!entry) {
    const likeliest = likeliestFleet(rancher.to);
    const fleet = { from, to: gt(from, likeliest) ? from : likeliest };
    return { rancher, fleet, isFleetAssumed: true, uncharted: newerThanTable(TABLES.rancher, rancher.to) };
  }
  const to = fleetWith(entry, from);
  const uncharted = gt(from, to)
    ? `Rancher ${rancher.to} takes Fleet back from ${from} to ${to}, and what a downgrade deletes is unknown`
    : undefined;
  return { rancher, fleet: { from, to }, isFleetAssumed: false, uncharted };
}

/** Throws an `InputError` for a version that does not exist or is no upgrade, and when what is running is unknown. */
export function routeTo(fleet: Fleet, product: keyof typeof TABLES, typed: string): UpgradePath {
  const table = TABLES[product];
  const to = parseVersion(table, typed);
  requireExistence(table, to);
  const running = runningVersions(fleet);
  if (!running.fleet) {
    throw new InputError(
      "The running version of Fleet is unknown: no Deployment named fleet-controller, with a version in its image's tag, could be read on the management cluster.",
    );
  }
  const from = running[product];
  if (!from) {
    const pin = entryOf(table, to)?.fleet;
    throw new InputError(
      `The running version of Rancher is unknown: no Deployment in cattle-system, with a version in its rancher image's tag, could be read. Choose a version of Fleet instead${pin ? `: Rancher ${to} comes with Fleet ${pin}` : ""}.`,
    );
  }
  requireUpgrade(table, { from, to });
  if (product === "rancher") return rancherRoute({ from, to }, running.fleet);
  const uncharted = entryOf(table, to) ? undefined : newerThanTable(table, to);
  return { fleet: { from, to }, isFleetAssumed: false, uncharted };
}
