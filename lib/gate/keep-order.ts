import type { Fleet } from "@/lib/fleet/fleet";
import { contentOf } from "@/lib/fleet/progress";
import { keepOf } from "@/lib/holds/phases";
import { type Hold, isOpen } from "@/lib/holds/records";
import { oncePer } from "@/lib/memo";
import type { Scope } from "@/lib/plan/scope";
import { scopeOfHold } from "./assess";
import { heldObject, type Records, standingDecision } from "./holds";

const beingKept = oncePer((records: Records) =>
  records.holds
    .filter(isOpen)
    .filter((hold) => keepOf(hold.status) || standingDecision(hold, records, Date.now())?.spec.verdict === "keep"),
);

/**
 * The deployments being kept that this deletion could harm. It can take away the storage or the access that a keep on
 * the same cluster needs, and on Fleet v0.13 the Content that the same bundle's keep needs on another.
 */
export const keepsBefore = (fleet: Fleet, hold: Hold, { deployments }: Scope, records: Records) =>
  beingKept(records)
    .filter((other) => other.metadata.name !== hold.metadata.name)
    .flatMap((other) => {
      const object = heldObject(fleet, other);
      return object ? scopeOfHold(fleet, other, object).deployments : [];
    })
    .filter((other) =>
      deployments.some(
        (own) => own.metadata.namespace === other.metadata.namespace || contentOf(own) === contentOf(other),
      ),
    );
