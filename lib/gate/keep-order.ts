import type { Fleet } from "@/lib/fleet/fleet";
import { contentOf } from "@/lib/fleet/progress";
import { type Hold, isOpen } from "@/lib/holds/records";
import type { Scope } from "@/lib/plan/scope";
import { scopeOfHold } from "./assess";
import { heldObject, type Records, standingDecision } from "./holds";

/**
 * The deployments being kept that this deletion could harm. It can take away the storage or the access that a keep on
 * the same cluster needs, and on Fleet v0.13 the Content that the same bundle's keep needs on another.
 */
export function keepsBefore(fleet: Fleet, hold: Hold, { deployments }: Scope, records: Records) {
  const isBeingKept = (other: Hold) =>
    other.metadata.name !== hold.metadata.name &&
    isOpen(other) &&
    (other.status.phase === "Keeping" || standingDecision(other, records, Date.now())?.spec.verdict === "keep");
  return records.holds
    .filter(isBeingKept)
    .flatMap((other) => {
      const object = heldObject(fleet, other);
      return object ? scopeOfHold(fleet, other, object).deployments : [];
    })
    .filter((other) =>
      deployments.some(
        (own) => own.metadata.namespace === other.metadata.namespace || contentOf(own) === contentOf(other),
      ),
    );
}
