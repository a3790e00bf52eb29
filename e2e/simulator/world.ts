import type { BundleDeployment } from "@/lib/fleet/types";
import type { Hold } from "@/lib/holds/records";
import type { HoldVerdict } from "@/lib/holds/state";
import { KubeError } from "@/lib/kube/errors";
import type { KubeObject } from "@/lib/kube/object";

/** What is true in one schedule: the API server's objects, the cluster, and what the admins were told. */

export const GATES = ["gate A", "gate B"];
export const HOLD_KINDS = ["Hold", "UpgradeHold", "Attempt"];
export const START = Date.UTC(2030, 0);
export const WAITS_AHEAD_MS = 30 * 60_000;

/** The canary's objects are stored as kinds of their own, so that there is one object of each kind that a webhook guards. */
export const canaryKind = (kind: string) => `canary ${kind}`;

/** All that decides whether a deletion or an upgrade needs approvals. */
export interface Conditions {
  /** How many volumes it would destroy. With none, it is routine. */
  stake: number;
  approvers: number;
  policy: "holds" | "waives" | "observes";
}

/** A change that can be decided before it is held: in a review, or as Fleet has staged it. A deletion has no version. */
export interface ItemAhead {
  id: string;
  version?: string;
  isStaged?: boolean;
}

/** A decision as its admin knows it. Its place in `World.decisions` is its `requestId`. */
export interface Given {
  by: string;
  verdict: HoldVerdict;
  /** The hold as it was shown. A decision ahead has one only if it came too late for that. */
  hold?: Hold;
  item?: ItemAhead;
  shown: Conditions;
  isForGood?: boolean;
  stored?: { sequence: number; at: number };
  answer?: "acknowledged" | "refused";
  hasLapsed?: boolean;
  isUsed?: boolean;
}

/** A DELETE that has committed, or a write that gave the agent another version. */
export interface Deed {
  kind: string;
  version?: string;
  /** The holds that were open when the webhook was asked. */
  open: Hold[];
  sentAt: number;
}

const NONE: never[] = [];

export class World {
  now = START;
  /** By kind. A list is replaced and never changed, so that a watch which lags can keep it. */
  readonly stored: Record<string, KubeObject[]> = {};
  readonly lagging = new Map<string, KubeObject[]>();
  /** Writes whose senders have given up on them. */
  readonly onTheirWay: (() => unknown)[] = [];
  revision = 0;

  conditions: Conditions = { stake: 1, approvers: 1, policy: "holds" };
  readonly earlier: (Conditions & { until: number })[] = [];
  volumes = 1;
  release: "installed" | "uninstalling" | "gone" = "installed";
  isKept = false;
  isReachable = true;
  versionInGit = "v1";
  versionGiven = "v1";
  readonly decisions: Given[] = [];
  /** When the cluster was read for each summary of a plan. */
  readonly readAt = new Map<unknown, number>();
  /** When a gate's transition gave each status. It can be stored much later. */
  readonly decidedAt = new Map<unknown, number>();
  /** Each time that a gate looked for a freeze, with the newest decision that it had. */
  readonly timingsRead: { at: number; newest: number }[] = [];
  /** What the canary has run, and how it has fared. */
  readonly canary: { version?: string; isReady: boolean; since: number }[] = [
    { version: "v1", isReady: true, since: 0 },
  ];
  /** What has happened, such as "applied v2". */
  readonly happened = new Set(["applied v1"]);

  broken?: { invariant: string; text: string };
  onWrite = (_object: KubeObject, _before?: KubeObject) => {};
  onDeed = (_deed: Deed) => {};
  onAnswer = (_given: Given) => {};
  onVolumeDeleted = (_volume: KubeObject) => {};

  constructor(
    private readonly counts: Record<string, number>,
    readonly trace?: string[],
  ) {}

  count(what: string) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  /** It does not throw, since the code under test would catch that. */
  breaks(invariant: string, text: string) {
    this.broken ??= { invariant, text };
  }

  setVolumes(volumes: number) {
    this.volumes = volumes;
    this.change();
  }

  change(changes: Partial<Conditions> = {}) {
    this.earlier.push({ ...this.conditions, until: this.now });
    const stake = this.isKept || this.happened.has("deleted BundleDeployment") ? 0 : this.volumes;
    this.conditions = { ...this.conditions, stake, ...changes };
  }

  all<T extends KubeObject>(kind: string) {
    return (this.stored[kind] ?? NONE) as T[];
  }

  watched<T extends KubeObject>(watcher: string, kind: string) {
    return ((this.lagging.size && this.lagging.get(`${watcher} ${kind}`)) || this.all(kind)) as T[];
  }

  get holds() {
    return this.all<Hold>("Hold").concat(this.all("UpgradeHold"), this.all("Attempt"));
  }

  /** Whether the scene has a real claim, so that approvals count down and recovery points are made. */
  get hasStorage() {
    return this.all("Namespace").length > 0;
  }

  /** Whether the scene has a real policy, with freezes. */
  get hasPolicy() {
    return this.all("GatePolicy").length > 0;
  }

  get hasCanary() {
    return this.all(canaryKind("BundleDeployment")).length > 0;
  }

  get deployment() {
    return this.all<BundleDeployment>("BundleDeployment")[0];
  }

  find<T extends KubeObject>(kind: string, name: string) {
    return this.all<T>(kind).find(({ metadata }) => metadata.name === name);
  }

  /** Fails unless the stored object is at this one's `resourceVersion`, or is absent if this one has none. */
  write<T extends KubeObject>(object: T): T {
    const { kind, metadata } = object;
    const before = this.find(kind, metadata.name);
    if (before?.metadata.resourceVersion !== metadata.resourceVersion) {
      this.count("conflict");
      throw new KubeError(409, "conflict");
    }
    const written = { ...object, metadata: { ...metadata, resourceVersion: `${++this.revision}` } };
    this.stored[kind] = before
      ? this.all(kind).map((one) => (one === before ? written : one))
      : [...this.all(kind), written];
    this.onWrite(written, before);
    return written;
  }

  remove(kind: string, name: string) {
    this.revision++;
    this.stored[kind] = this.all(kind).filter(({ metadata }) => metadata.name !== name);
  }
}

/** The stake of an upgrade is that of the cluster, and v3 always destroys one volume more. */
export const stakeOf = ({ stake }: Conditions, version?: string) => stake + (version === "v3" ? 1 : 0);
