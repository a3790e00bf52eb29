import { LRUCache } from "lru-cache";
import { present } from "@/lib/base/collections";
import { deleteEventsOf, parseManifest } from "@/lib/helm/manifest";
import { decodeRecord, RELEASE_SELECTOR, releaseIdOf } from "@/lib/helm/release";
import type { Subject } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { type Address, addressText, type KubeObject, type Secret, targetOf } from "@/lib/kube/object";
import { kindKey, objectKey } from "@/lib/kube/object-keys";
import { SECRETS } from "@/lib/kube/resources";

const UNINSTALLING = "uninstalling";

export const RELEASE_NAME = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE = "meta.helm.sh/release-namespace";
const LABEL_VALUE = /^[\w.-]{1,63}$/;

/** A Deployment and a DaemonSet copy their annotations to their revisions. Tidying those away is everyday work. */
export function releaseOwning({ metadata }: KubeObject): Required<Address> | undefined {
  if (metadata.ownerReferences?.some(({ kind }) => kind === "Deployment" || kind === "DaemonSet")) return undefined;
  const { [RELEASE_NAME]: name = "", [RELEASE_NAMESPACE]: namespace = "" } = metadata.annotations ?? {};
  return LABEL_VALUE.test(name) && LABEL_VALUE.test(namespace) ? { namespace, name } : undefined;
}

const revisionOf = ({ metadata }: Secret) => Number(metadata.labels?.version);

/** Only their metadata, newest first. */
async function recordsOf(client: KubeClient, { namespace, name }: Address) {
  const labelSelector = `${RELEASE_SELECTOR},name=${name}`;
  const records = await client.list(SECRETS, { namespace, labelSelector, metadataOnly: true });
  return records.sort((a, b) => revisionOf(b) - revisionOf(a));
}

export const newestRecord = async (client: KubeClient, release: Address) => (await recordsOf(client, release))[0];

/** The release's newest record, if that says that it is being uninstalled. */
export async function uninstallingRecord(client: KubeClient, release: Address) {
  const newest = await newestRecord(client, release);
  return newest?.metadata.labels?.status === UNINSTALLING ? newest : undefined;
}

export const uninstallOf = (record: Secret): Subject => ({
  target: targetOf(SECRETS, record),
  release: record.metadata.labels?.name ?? record.metadata.name,
});

/** What an uninstall of one revision deletes, and the hooks that it creates. */
interface Contents {
  objects: KubeObject[];
  hooks: KubeObject[];
}

function contentsOf(secret: Secret | undefined): Contents {
  try {
    const { manifest, hooks } = decodeRecord(secret as Secret);
    const running = (hooks ?? []).filter((hook) => deleteEventsOf(hook).length > 0);
    // A manifest has the values of Secrets, which are not needed here.
    const named = (text: string | null | undefined) =>
      parseManifest(text).objects.map(({ apiVersion, kind, metadata: { namespace, name } }) => ({
        apiVersion,
        kind,
        metadata: { namespace, name },
      }));
    return { objects: named(manifest), hooks: running.flatMap((hook) => named(hook.manifest)) };
  } catch {
    // Helm cannot uninstall a release whose record is corrupt or gone.
    return { objects: [], hooks: [] };
  }
}

const isStoredAs = (live: KubeObject, { metadata, ...type }: KubeObject, releaseNamespace: string | undefined) =>
  kindKey(type) === kindKey(live) &&
  metadata.name === live.metadata.name &&
  (!live.metadata.namespace || (metadata.namespace || releaseNamespace) === live.metadata.namespace);

/** The record of the upgrade or rollback that is under way, and what it drops from the deployed manifest. */
export async function upgradeUnderWay(client: KubeClient, release: Required<Address>) {
  const records = await recordsOf(client, release);
  const [record] = records;
  if (!record?.metadata.labels?.status?.startsWith("pending-")) return undefined;
  const deployed = records.find(({ metadata }) => metadata.labels?.status === "deployed");
  const objectsOf = async (one: Secret | undefined) =>
    contentsOf(one && (await client.find(SECRETS, one.metadata))).objects;
  const [before, after] = await Promise.all([objectsOf(deployed), objectsOf(record)]);
  const kept = new Set(after.map(objectKey));
  const dropped = before.filter((stored) => !kept.has(objectKey(stored)));
  const isIn = (manifest: KubeObject[], live: KubeObject) =>
    manifest.some((stored) => isStoredAs(live, stored, release.namespace));
  return {
    record,
    deployedAt: deployed?.metadata.creationTimestamp,
    droppedKinds: dropped.map(({ kind }) => kind),
    drops: (live: KubeObject) => isIn(dropped, live) && !isIn(after, live),
  };
}

/**
 * Finds the uninstalls that a request may be part of. A hook does not name its release, and Helm deletes all that is in
 * its manifest, also what another release has since marked as its own.
 */
export class BegunUninstalls {
  private readonly contents = new LRUCache<string, Contents>({ max: 100 });

  constructor(private readonly client: KubeClient) {}

  async behind(object: KubeObject, isCreated: boolean): Promise<Secret[]> {
    const owner = isCreated ? undefined : releaseOwning(object);
    if (!(isCreated ? /-delete\b/i.test(object.metadata.annotations?.["helm.sh/hook"] ?? "") : owner)) return [];
    const labelSelector = `${RELEASE_SELECTOR},status=${UNINSTALLING}`;
    const candidates = await this.client.list(SECRETS, { labelSelector, metadataOnly: true });
    const found = candidates.map(async (record) => {
      const { namespace, labels, uid } = record.metadata;
      const listed = (await this.contentsOf(record))[isCreated ? "hooks" : "objects"];
      const isItsOwn = owner && addressText(owner) === releaseIdOf(record);
      if (!isItsOwn && !listed.some((stored) => isStoredAs(object, stored, namespace))) return undefined;
      const newest = await uninstallingRecord(this.client, { namespace, name: labels?.name ?? "" });
      return newest?.metadata.uid === uid ? newest : undefined;
    });
    return present(await Promise.all(found));
  }

  private async contentsOf({ metadata }: Secret) {
    const uid = metadata.uid ?? "";
    const contents = this.contents.get(uid) ?? contentsOf(await this.client.find(SECRETS, metadata));
    this.contents.set(uid, contents);
    return contents;
  }
}
