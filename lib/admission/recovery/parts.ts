import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { InputError } from "@/lib/base/errors";
import { POINT_LABEL, RECOVERY_PARTS, type RecoveryPoint } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { addressText, type KubeObject, type Secret } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";

/**
 * Stores a point's objects on their own cluster. They include Secrets, and a custom resource is not as well protected
 * as one, so they are encrypted with a key that is.
 */

/** No other namespace is on every cluster and cannot be deleted. */
const KEY = { namespace: "kube-system", name: "holdfast-recovery-key" };
const CIPHER = "aes-256-gcm";
const [IV_BYTES, TAG_BYTES] = [12, 16];
/** In base64 this stays under the 1.5 MiB at which etcd refuses an object. */
const PART_BYTES = 700_000;
export const LARGEST_SAVED_BYTES = 32 * 2 ** 20;

const keyIn = (secret: Secret | undefined) => Buffer.from(secret?.data?.key ?? "", "base64");

/** It is immutable, so that of two who make it at once the second is refused, and takes the first one's. */
async function keyOf(client: KubeClient) {
  const stored = await client.find(SECRETS, KEY);
  if (stored) return keyIn(stored);
  const { apiVersion, kind } = SECRETS;
  const made = { apiVersion, kind, metadata: KEY, immutable: true, data: { key: randomBytes(32).toString("base64") } };
  return keyIn((await client.apply<Secret>(SECRETS, made).catch(ignoring(422))) ?? (await client.get(SECRETS, KEY)));
}

/** Each call writes parts of its own, so two who make one point at once cannot mix theirs. */
export async function storeObjects(client: KubeClient, point: RecoveryPoint, objects: KubeObject[]) {
  const { name, uid = "" } = point.metadata;
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, await keyOf(client), iv).setAAD(Buffer.from(name));
  const packed = await promisify(gzip)(JSON.stringify(objects));
  const sealed = Buffer.concat([iv, cipher.update(packed), cipher.final(), cipher.getAuthTag()]);
  const ownerReferences = [{ apiVersion: point.apiVersion, kind: point.kind, name, uid }];
  const { apiVersion, kind } = RECOVERY_PARTS;
  const parts: string[] = [];
  for (let from = 0; from < sealed.length; from += PART_BYTES) {
    const metadata = {
      name: `${name}-${iv.toString("hex", 0, 4)}-${parts.length}`,
      labels: { [POINT_LABEL]: name },
      ownerReferences,
    };
    const spec = { data: sealed.toString("base64", from, from + PART_BYTES) };
    parts.push((await client.create(RECOVERY_PARTS, { apiVersion, kind, metadata, spec })).metadata.name);
  }
  return { parts, savedBytes: sealed.length };
}

export async function loadObjects(client: KubeClient, { metadata, status }: RecoveryPoint): Promise<KubeObject[]> {
  const key = keyIn(await client.find(SECRETS, KEY));
  const pieces: Buffer[] = [];
  for (const name of status.parts)
    pieces.push(Buffer.from((await client.get(RECOVERY_PARTS, { name })).spec.data, "base64"));
  const sealed = Buffer.concat(pieces);
  try {
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(metadata.name)).setAuthTag(sealed.subarray(-TAG_BYTES));
    const packed = Buffer.concat([decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
    return JSON.parse((await promisify(gunzip)(packed, { maxOutputLength: 2 * LARGEST_SAVED_BYTES })).toString());
  } catch {
    throw new InputError(
      `The saved objects cannot be opened. They have been changed, or the Secret ${addressText(KEY)} is not the one that they were saved with.`,
    );
  }
}

export async function deleteParts(client: KubeClient, point: string) {
  const parts = await client.list(RECOVERY_PARTS, { labelSelector: `${POINT_LABEL}=${point}`, metadataOnly: true });
  for (const { metadata } of parts) await client.delete(RECOVERY_PARTS, metadata).catch(ignoring(404));
}
