import { isDeepStrictEqual } from "node:util";
import { isBlocked } from "./decisions";
import type { Request } from "./facts";
import { givenClearance, isLive } from "./phases";
import { isOpen, kindOf, type NewHold } from "./records";

/** Whether a webhook may let a request through. If so, it must first store the transition, which a block can beat. */
export function mayProceed(hold: NewHold, { isAllowed = false, permit, passes }: Request, now: number) {
  // A guard asks only of attempts that it has just seen open, and may have counted an approval that has ended since.
  if (kindOf(hold) === "attempt" && hold.status?.phase === "Withdrawn") return false;
  if (!isOpen(hold)) return isAllowed;
  const { status } = hold;
  const own = givenClearance(status);
  const live = own && isLive(own, now) ? own : undefined;
  // A guard checks each request against what is at stake now, and an attempt has all its decisions at hand.
  if (kindOf(hold) === "attempt") return isAllowed && !isBlocked(status) && (!passes || passes === live?.passes);
  return live !== undefined && isDeepStrictEqual(permit, live.permit);
}
