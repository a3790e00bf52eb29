import type { Hold } from "@/lib/holds/records";
import { type Given, WAITS_AHEAD_MS, type World } from "../world";

/** What the invariants remember. Nothing in this folder imports logic from the product, so it cannot share its faults. */

export const MINUTE_MS = 60_000;

export const keyOf = ({ metadata, status }: Hold) => `${metadata.name} ${status.episode}`;
export const isCluster = (hold: Hold) => hold.spec.target.kind === "Cluster";
export const approversAmong = (decisions: Given[]) => new Set(decisions.map(({ by }) => by)).size;

export class History {
  /** Each phase that an episode was stored in, and each pass and keep that it named. */
  readonly recorded = new Set<string>();
  /** The episodes whose deed is done, each with the decisions that were stored by then. */
  readonly done = new Map<string, Given[]>();
  /** The time of the newest reading whose plan an episode had stored before it began. */
  readonly knownAt = new Map<string, number>();
  readonly begunUntil = new Map<string, number>();
  /** Those that arrived when their clearance had ended. */
  readonly latePasses = new Set<string>();
  /** When the Cluster's deletion last began, with grounds. */
  clusterBegunAt = -Infinity;
  /** Also by a write that came too late for its request, which nobody who reads the hold can tell. */
  hasClusterBegun = false;

  /** For each episode that has matched an item ahead: that item, and the earliest time at which it can have done so. */
  readonly matched = new Map<string, { item: string; at: number }>();
  /** The episode that has used up each item ahead. */
  readonly served = new Map<string, string>();
  /** Between these times, the approvals of an episode were last made young again. */
  readonly renewed = new Map<string, { from: number; until: number }>();
  /** When the canary's present change was found to have failed. */
  haltedAt = Infinity;

  constructor(readonly world: World) {}

  /** The stored decisions on this episode that were not refused, oldest first. */
  decisionsOn(hold: Hold) {
    return this.world.decisions
      .filter((given) => given.stored && given.answer !== "refused" && this.isAbout(given, hold))
      .sort((a, b) => (a.stored?.sequence ?? 0) - (b.stored?.sequence ?? 0));
  }

  /** A block on what Fleet has staged stands whether or not a gate has found it. */
  private isAbout({ hold: shown, item }: Given, hold: Hold) {
    if (!item) return shown?.metadata.name === hold.metadata.name && shown.status.episode === hold.status.episode;
    const key = keyOf(hold);
    const isStaged = item.isStaged && item.version === hold.status.upgrade?.target;
    return this.matched.get(key)?.item === item.id || (isStaged && (this.served.get(item.id) ?? key) === key);
  }

  /** An approval ahead is for its content, for a time, and for one change that nobody has blocked since. */
  counts({ item, stored }: Given, hold: Hold) {
    if (!item || !stored) return true;
    const key = keyOf(hold);
    const match = this.matched.get(key);
    const blocksIt = (other: Given) =>
      !other.item &&
      other.verdict === "block" &&
      other.answer === "acknowledged" &&
      (other.stored?.sequence ?? 0) > stored.sequence;
    return (
      match?.item === item.id &&
      match.at < stored.at + WAITS_AHEAD_MS &&
      item.version === hold.status.upgrade?.target &&
      (this.served.get(item.id) ?? key) === key &&
      !this.world.decisions.some(blocksIt)
    );
  }
}
