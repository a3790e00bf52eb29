import { isDeepStrictEqual } from "node:util";
import { releaseOwning } from "@/lib/admission/guard/releases";
import { messageOf } from "@/lib/base/errors";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, KubeError } from "@/lib/kube/errors";
import { type Address, addressText, type KubeObject, type Resource } from "@/lib/kube/object";
import { type Signature, signed, withDeletionNote } from "@/lib/policy/signatures";

/** Writes a GatePolicy or a GuardPolicy. Each write fails with 409 unless the stored policy is the one that was opened. */

type Policy = KubeObject & { spec?: unknown };
type Client = Pick<KubeClient, "find" | "create" | "update" | "delete">;

export interface Saving extends Signature {
  /** The `resourceVersion` that was opened. Absent when there was no policy. */
  revision?: string;
}

export function whyOnlyInGit(policy: Policy | undefined) {
  const release = policy && releaseOwning(policy);
  return (
    release && `It comes with the release ${addressText(release)}. Change it in git, or the next deploy undoes this.`
  );
}

const conflict = ({ kind }: Resource, address: Address, what: string) =>
  new KubeError(409, `${kind} ${addressText(address)} ${what}.`);

const CHANGED = "has changed since it was opened. Load it again";
const DELETED = "is not stored. It has been deleted since it was opened, or had another name";

async function findAsOpened(client: Client, type: Resource<Policy>, address: Address, revision: string | undefined) {
  const stored = await client.find(type, address);
  const onlyInGit = whyOnlyInGit(stored);
  if (onlyInGit) throw new KubeError(409, onlyInGit);
  if (stored?.metadata.resourceVersion === revision) return stored;
  throw conflict(type, address, !stored ? DELETED : revision ? CHANGED : "already exists. Load it to change it");
}

const explaining = (type: Resource, address: Address) => (error: unknown) => {
  if (hasStatus(error, 422)) throw new KubeError(400, messageOf(error));
  if (hasStatus(error, 404, 409)) throw conflict(type, address, hasStatus(error, 404) ? DELETED : CHANGED);
  throw error;
};

export async function savePolicy(client: Client, type: Resource<Policy>, draft: Policy, saving: Saving) {
  const stored = await findAsOpened(client, type, draft.metadata, saving.revision);
  // Such a write would make no new generation, and would take the credit for the last one.
  if (stored && isDeepStrictEqual(stored.spec, draft.spec)) return stored;

  const policy = { ...draft, metadata: signed((stored ?? draft).metadata, saving) };
  return (stored ? client.update(type, policy) : client.create(type, policy)).catch((error) => {
    if (!stored && hasStatus(error, 404))
      throw new KubeError(409, `This cluster does not know the kind ${type.kind} yet. Install Holdfast there first.`);
    return explaining(type, draft.metadata)(error);
  });
}

/** Kubernetes does not tell who deleted an object, so the policy is first given a note for the audit log. */
export async function deletePolicy(client: Client, type: Resource<Policy>, address: Address, saving: Saving) {
  const stored = await findAsOpened(client, type, address, saving.revision);
  if (!stored) throw conflict(type, address, DELETED);
  const note = (policy: Policy, signature?: Signature) =>
    client.update(type, { ...policy, metadata: withDeletionNote(policy.metadata, signature) });
  const noted = await note(stored, saving).catch(explaining(type, address));
  const { uid, resourceVersion } = noted.metadata;
  await client.delete(type, address, { preconditions: { uid, resourceVersion } }).catch(async (error) => {
    // If this fails too, the note expires.
    await note(noted).catch(() => {});
    explaining(type, address)(error);
  });
}
