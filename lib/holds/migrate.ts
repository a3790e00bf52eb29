import { digest } from "@/lib/plan/coverage";
import { moved, timeOf } from "./phases";
import type { Hold } from "./records";
import type { Clearance, Decided, HoldStatus, Keep, Known } from "./state";

/** Opens what the first release stored. Each record takes today's form at its next write. */

const APPROVAL_LASTED_MS = 3600_000;

interface FirstStatus extends Known {
  phase: string;
  keep?: Keep;
  clearance?: Omit<Clearance, "newest"> & { newest?: number };
  decision?: Omit<Decided, "sequence"> & { approval?: string };
  firstApproval?: Omit<Decided, "sequence">;
}

/** It did not note which decisions it had seen. So none is refused after the fact, and each can stop what is unused. */
const ALL = Number.MAX_SAFE_INTEGER;

function ofClearing({ metadata }: Hold, first: FirstStatus): HoldStatus {
  const { keep, clearance, plans, episode } = first;
  // With no clearance, the gate had only marked the hold.
  if (!clearance) return moved(first as HoldStatus, { phase: "Held" });
  const passes = { id: digest([metadata.name, episode]), clusters: plans?.clusters ?? [], at: clearance.until };
  const own = { ...clearance, keep, newest: clearance.decision ?? 0, passes: passes.id };
  return moved(first as HoldStatus, { phase: "Clearing", clearance: own }, { passes: [passes] });
}

function ofGate(hold: Hold, first: FirstStatus): HoldStatus | undefined {
  const { phase, keep, clearance, message } = first;
  if (clearance?.newest !== undefined || "newest" in first) return undefined;
  switch (phase) {
    case "Clearing":
      return ofClearing(hold, first);
    case "Keeping":
      return keep && moved(hold.status, { phase, keep, newest: keep.decision }, { message });
    case "Withdrawn":
    case "Lost":
      return (clearance ?? keep) && moved(hold.status, { phase });
    case "Deleted":
    case "Kept":
    case "Passed":
    case "Released": {
      // What went with another deletion had no clearance of its own.
      const used = clearance ?? { kind: phase === "Deleted" ? "approval" : "observed", until: first.heldAt };
      return moved(hold.status, { phase, clearance: { ...used, keep, newest: ALL } });
    }
    default:
      return undefined;
  }
}

function ofGuard({ decision, firstApproval, ...first }: FirstStatus): HoldStatus {
  const { approval, ...given } = decision ?? { ...firstApproval, approval: undefined };
  const decisions = (decision ?? firstApproval) ? [{ ...given, sequence: 1 } as Decided] : (first.decisions ?? []);
  const status = { ...first, decisions, approvers: firstApproval && 2 } as HoldStatus;
  const until = timeOf((Date.parse(decision?.at ?? "") || 0) + APPROVAL_LASTED_MS);
  const passes = approval?.replace(/^approval-/, "");
  const clearance = passes && ({ kind: "approval", decision: 1, newest: 1, until, passes } as const);
  if (first.phase === "Held")
    return clearance
      ? moved(status, { phase: "Clearing", clearance }, { passes: [{ id: passes, clusters: [""], at: until }] })
      : status;
  if (first.events.at(-1)?.kind === "withdrawn") return moved(status, { phase: "Withdrawn" });
  return moved(status, clearance ? { phase: "Deleted", clearance } : { phase: "Lost" });
}

export function migrate(hold: Hold): Hold {
  const first = hold.status as FirstStatus | undefined;
  // A list of metadata has no status.
  if (!first?.events) return hold;
  const isOfGuard = hold.kind === "Attempt";
  // A guard of the first release may still be writing on its cluster, and leaves the fields that it does not know.
  const status = isOfGuard ? (!first.decisions || first.phase === "Ended") && ofGuard(first) : ofGate(hold, first);
  return status ? { ...hold, status } : hold;
}
