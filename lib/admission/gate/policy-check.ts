import { faultOf } from "@/lib/policy/terms";
import type { AdmissionAnswer, AdmissionRequest } from "../webhook/review";

export const POLICY_PATH = "/policy";

const isCheckedAtOnce = ([list, , field]: PropertyKey[]) =>
  ["freezes", "waves", "rules", "alwaysHold"].includes(String(list)) && field !== "hold";

/** Refuses a wrong schedule, time zone or selector, also from kubectl or git. Any other fault makes the gate hold everything. */
export async function checkingPolicy({ object }: AdmissionRequest): Promise<AdmissionAnswer> {
  const fault = object && faultOf(object, isCheckedAtOnce);
  return fault ? { refusal: fault } : {};
}
