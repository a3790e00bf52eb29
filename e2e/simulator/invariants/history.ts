import type { Hold } from "@/lib/holds/records";
import type { Given, World } from "../world";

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

  constructor(readonly world: World) {}

  /** The stored decisions on this episode that were not refused, oldest first. */
  decisionsOn({ metadata: { name }, status: { episode } }: Hold) {
    return this.world.decisions
      .filter(
        ({ stored, answer, hold }) =>
          stored && answer !== "refused" && hold.metadata.name === name && hold.status.episode === episode,
      )
      .sort((a, b) => (a.stored?.sequence ?? 0) - (b.stored?.sequence ?? 0));
  }
}
