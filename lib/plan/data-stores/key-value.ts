import type { SemVer } from "semver";
import {
  BACK_UP,
  changesMajor,
  goesBackASeries,
  ONE_MINOR_AT_A_TIME,
  outage,
  RESTORE,
  type Store,
  skipsMinor,
  unknown,
} from "./store";

/** The releases of Redis that raised the format of its RDB files. */
const NEW_FORMATS = ["3.2.0", "4.0.0", "5.0.0", "7.0.0", "7.2.0", "7.4.0", "8.6.0"];
const formatOf = (version: SemVer) => NEW_FORMATS.filter((first) => version.compare(first) >= 0).length;
const COPY_KEYS = "Start on a new volume, and copy the keys over with ordinary commands if they are needed.";
const NEWER_DATA = unknown(
  "An earlier series may not load the commands and data types that a later one saved.",
  RESTORE,
);

export const REDIS: Store = {
  name: "Redis",
  guide: "https://github.com/redis/redis/issues/14064",
  names: /^redis(-cluster|-stack(-server)?)?$/,
  versions: ">=2 <40",
  rules: [
    {
      when: (from, to) => formatOf(to) < formatOf(from),
      obstacle: outage("Redis does not start on the newer RDB format that the running version saves.", RESTORE),
    },
    { when: goesBackASeries, obstacle: NEWER_DATA },
  ],
  replaces: { Valkey: [{ obstacle: unknown("Redis may not be able to read Valkey's files.", COPY_KEYS) }] },
};

export const VALKEY: Store = {
  name: "Valkey",
  guide: "https://valkey.io/topics/migration/",
  names: /^valkey(-cluster|-bundle)?$/,
  versions: ">=7 <40",
  rules: [
    { from: ">=9", to: "<9", obstacle: outage("Valkey 9 saves a newer RDB format than Valkey 8 reads.", RESTORE) },
    { when: goesBackASeries, obstacle: NEWER_DATA },
  ],
  replaces: {
    Redis: [{ from: ">=7.4", obstacle: outage("Valkey cannot read the files of Redis 7.4 or later.", COPY_KEYS) }],
  },
};

export const ETCD: Store = {
  name: "etcd",
  guide: "https://etcd.io/docs/v3.6/upgrades/upgrading-etcd/",
  names: /^etcd(-(amd|arm)64)?$/,
  versions: ">=2 <10",
  rules: [
    {
      when: goesBackASeries,
      obstacle: outage(
        "etcd goes back a minor version only through its downgrade procedure.",
        "Keep the newer version, or follow that procedure first.",
        "https://etcd.io/docs/v3.6/downgrades/",
      ),
    },
    { when: skipsMinor, obstacle: outage("etcd cannot skip a minor version.", ONE_MINOR_AT_A_TIME) },
    { when: changesMajor, obstacle: outage("etcd needs a migration between major versions.", BACK_UP) },
    {
      from: "<3.5.26",
      to: "3.6",
      obstacle: unknown(
        "Before 3.5.26, etcd may keep a wrong list of members, with which 3.6 fails.",
        "Upgrade to the last 3.5 first.",
        "https://etcd.io/blog/2025/zombie_members_upgrade/",
      ),
    },
  ],
};

export const ZOOKEEPER: Store = {
  name: "ZooKeeper",
  guide: "https://cwiki.apache.org/confluence/spaces/ZOOKEEPER/pages/125308611/Upgrade+FAQ",
  names: /^zookeeper$/,
  versions: ">=3 <10",
  rules: [
    { when: goesBackASeries, obstacle: unknown("ZooKeeper may not read what a later series wrote.", RESTORE) },
    {
      from: "<3.5",
      to: ">=3.5",
      obstacle: unknown(
        "From 3.5 on, ZooKeeper does not start on a data folder that has a log and no snapshot.",
        "Set snapshot.trust.empty=true for this upgrade, and then approve.",
      ),
    },
  ],
};

export const CONSUL: Store = {
  name: "Consul",
  guide: "https://developer.hashicorp.com/consul/docs/upgrade/instructions",
  names: /^consul(-enterprise)?$/,
  versions: ">=1 <10",
  rules: [
    { when: goesBackASeries, obstacle: unknown("Consul may not read what a later series wrote.", RESTORE) },
    {
      when: (from, to) => changesMajor(from, to) || to.minor - from.minor > 2,
      obstacle: unknown("Consul moves at most two series at a time, unless its guide has steps for the jump.", BACK_UP),
    },
  ],
};

export const VAULT: Store = {
  name: "Vault",
  guide: "https://developer.hashicorp.com/vault/docs/upgrading",
  names: /^vault(-enterprise)?$/,
  versions: ">=1 <10",
  rules: [{ when: goesBackASeries, obstacle: unknown("Vault may not read what a later series wrote.", RESTORE) }],
};
