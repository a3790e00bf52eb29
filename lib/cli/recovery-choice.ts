import { InputError } from "@/lib/base/errors";
import type { RecoveryChoice } from "@/lib/holds/state";
import { type Flags, switchFlag } from "./command";

export const RECOVERY_OPTIONS = {
  "for-good": switchFlag("Make no recovery point, so that it cannot be undone"),
  backup: switchFlag("First copy the volumes that no recovery point can keep, where the plan offers that"),
};

/** The terms under which a plan is shown, so that it promises no undo. */
export const FOR_GOOD = { whyNot: "--for-good makes no recovery point" };

export function choiceIn(flags: Partial<Flags<typeof RECOVERY_OPTIONS>>): RecoveryChoice | undefined {
  const { "for-good": isForGood, backup } = flags;
  if (isForGood && backup) throw new InputError("Give only one of --for-good and --backup.");
  if (isForGood) return "none";
  return backup ? "backup" : undefined;
}
