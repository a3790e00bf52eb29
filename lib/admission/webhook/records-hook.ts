import type { Address } from "@/lib/kube/object";
import type { AdmissionAnswer, AdmissionRequest } from "./review";

/**
 * Fleet's agent is cluster-admin, so RBAC would let a bundle deploy an approval. These hooks are sent only the writes that
 * must be refused. All others never meet the webhook, and so work while it is down.
 */

export const RECORDS_PATH = "/records";
export const SERVICE_ACCOUNT = "system:serviceaccount:";

export const usernameOf = ({ namespace, name }: Required<Address>) => `${SERVICE_ACCOUNT}${namespace}:${name}`;

export const isRecordsHook = ({ name }: { name: string }) => name.startsWith("records");

/** A probe is a dry run. */
export const IS_FOR_REAL = { name: "is-no-dry-run", expression: "!has(request.dryRun) || !request.dryRun" };

/** The webhook's own account passes, whether or not install was told of it. */
export const refusingAllBut =
  (own: string, why: string) =>
  async ({ userInfo: { username }, resource }: AdmissionRequest): Promise<AdmissionAnswer> =>
    username === own ? {} : { refusal: `${username} may not write Holdfast's ${resource.resource}. ${why}` };
