import { gt, major, minor } from "semver";
import type { Fleet } from "@/lib/fleet/fleet";
import { imageVersion, isWithin, rancherImage } from "@/lib/fleet/version";
import { DEPLOYMENTS } from "@/lib/kube/resources";

/** The last patch of each line, from Fleet's tags. */
const FLEET_LINES = {
  "0.3": 11,
  "0.4": 1,
  "0.5": 3,
  "0.6": 0,
  "0.7": 1,
  "0.8": 6,
  "0.9": 18,
  "0.10": 16,
  "0.11": 14,
  "0.12": 19,
  "0.13": 15,
  "0.14": 10,
  "0.15": 6,
  "0.16": 1,
};
const NEVER_RELEASED = ["v0.9.7"];

/** The Fleet that each patch of Rancher pins, from patch 0 on. */
const RANCHER_LINES = {
  "2.6": "0.3.6 0.3.7 0.3.7 0.3.8 0.3.9 0.3.9 0.3.9 0.3.10 0.3.11 0.4.0 0.5.1 0.5.3 0.5.3 0.5.3 0.5.3",
  "2.7":
    "0.5.0 0.5.1 0.6.0 0.6.0 0.6.0 0.7.0 0.7.1 0.8.0 0.8.0 0.8.0 0.8.0 0.8.2 0.8.3 0.8.4 0.8.5 0.8.5 0.8.6 0.8.6 0.8.6",
  "2.8": "0.9.0 0.9.0 0.9.0 0.9.2 0.9.4 0.9.5 0.9.6 0.9.8 0.9.9 0.9.10 0.9.11 0.9.12 0.9.13 0.9.15 0.9.16 0.9.17",
  "2.9": "0.10.0 0.10.1 0.10.2 0.10.4 0.10.6 0.10.7 0.10.8 0.10.9 0.10.10 0.10.12 0.10.13 0.10.15 0.10.16",
  "2.10": "0.11.1 0.11.2 0.11.3 0.11.4 0.11.5 0.11.7 0.11.8 0.11.9 0.11.9 0.11.10 0.11.11 0.11.12 0.11.14",
  "2.11":
    "0.12.0 0.12.2 0.12.3 0.12.4 0.12.5 0.12.6 0.12.7 0.12.8 0.12.9 0.12.10 0.12.11 0.12.12 0.12.13 0.12.14 0.12.15 0.12.17 0.12.18",
  "2.12": "0.13.0 0.13.1 0.13.2 0.13.4 0.13.5 0.13.6 0.13.7 0.13.8 0.13.9 0.13.10 0.13.11 0.13.13 0.13.14",
  "2.13": "0.14.0 0.14.1 0.14.2 0.14.3 0.14.4 0.14.5 0.14.6 0.14.8 0.14.9",
  "2.14": "0.15.0 0.15.1 0.15.2 0.15.4 0.15.5",
  "2.15": "0.16.0",
};

/** These versions of Rancher take the newest Fleet in their chart repository, and their pin is only a minimum. */
export const PINNING_A_MINIMUM = "<2.8.0";

export interface KnownVersion {
  version: string;
  fleet: string;
}

export interface VersionTable {
  name: string;
  /** Oldest first. */
  known: KnownVersion[];
  /** The first version of the oldest line that still gets patches. Before it, what the table lacks does not exist. */
  maintainedFrom: string;
}

export const TABLES = {
  fleet: {
    name: "Fleet",
    known: Object.entries(FLEET_LINES)
      .flatMap(([line, last]) => Array.from({ length: last + 1 }, (_, patch) => `v${line}.${patch}`))
      .filter((version) => !NEVER_RELEASED.includes(version))
      .map((version) => ({ version, fleet: version })),
    maintainedFrom: "v0.12.0",
  },
  rancher: {
    name: "Rancher",
    known: Object.entries(RANCHER_LINES).flatMap(([line, pins]) =>
      pins.split(" ").map((pin, patch) => ({ version: `v${line}.${patch}`, fleet: `v${pin}` })),
    ),
    maintainedFrom: "v2.11.0",
  },
} satisfies Record<string, VersionTable>;

export const entryOf = ({ known }: VersionTable, version: string) => known.find((entry) => entry.version === version);

export const newestUpTo = ({ known }: VersionTable, version: string) =>
  known.findLast((entry) => !gt(entry.version, version));

/** The Fleet that runs after an upgrade to this version. */
export const fleetWith = ({ version, fleet }: KnownVersion, running: string) =>
  isWithin(version, PINNING_A_MINIMUM) && gt(running, fleet) ? running : fleet;

export const lineOf = (version: string) => `v${major(version)}.${minor(version)}`;

export const runningVersions = (fleet: Fleet) => ({
  fleet: fleet.version,
  rancher: imageVersion(fleet.all(DEPLOYMENTS).map(rancherImage).find(Boolean)),
});
