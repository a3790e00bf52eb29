import { isDeepStrictEqual } from "node:util";
import { isBlocked } from "./decisions";
import type { Request } from "./facts";
import { isLive } from "./phases";
import { isOpen, kindOf, type NewHold } from "./records";

/** Whether a webhook may let a request through. If so, it must first store the transition, which a block can beat. */
export function mayProceed(hold: NewHold, { isAllowed = false, permit }: Request, now: number) {
  if (!isOpen(hold)) return isAllowed;
  const { status } = hold;
  // A guard checks each request against what is at stake now, and an attempt has all its decisions at hand.
  if (kindOf(hold) === "attempt") return isAllowed && !isBlocked(status);
  if (status.phase !== "Clearing" && status.phase !== "Begun") return false;
  return isLive(status.clearance, now) && isDeepStrictEqual(permit, status.clearance.permit);
}
