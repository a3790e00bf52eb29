import { faultOf } from "@/lib/policy/terms";
import type { AdmissionAnswer, AdmissionRequest } from "../webhook/review";

export const POLICY_PATH = "/policy";

const CHECKED_AT_ONCE = ["freezes", "waves", "clusterSelector"];

/** Refuses a wrong schedule, time zone or selector, also from kubectl or git. Any other fault makes the gate hold everything. */
export async function checkingPolicy({ object }: AdmissionRequest): Promise<AdmissionAnswer> {
  const fault = object && faultOf(object, (path) => path.some((field) => CHECKED_AT_ONCE.includes(String(field))));
  return fault ? { refusal: fault } : {};
}
