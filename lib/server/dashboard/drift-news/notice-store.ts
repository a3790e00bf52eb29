import { DRIFT_NOTICES, type DriftNotice } from "@/lib/drift/notices";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { Mirror } from "@/lib/kube/watch";

const UNTIL_INSTALLED_MS = 5_000;

export interface NoticeStore {
  /** The same array until one changes. Absent until they have been read. */
  all(): DriftNotice[] | undefined;
  /** Each does nothing when another dashboard has written the record since `stored`. */
  write(name: string, stored: DriftNotice | undefined, spec: DriftNotice["spec"]): Promise<unknown>;
  remove(stored: DriftNotice): Promise<unknown>;
  close(): void;
}

const { apiVersion, kind } = DRIFT_NOTICES;
const recordOf = (name: string, spec: DriftNotice["spec"]) => ({ apiVersion, kind, metadata: { name }, spec });

export function noticesInCluster(client: KubeClient): NoticeStore {
  const mirror = new Mirror(client, DRIFT_NOTICES, {
    keep: (record) => ({ ...record, metadata: { ...record.metadata, managedFields: undefined } }),
    onChange() {},
    whileAbsentMs: UNTIL_INSTALLED_MS,
  });
  return {
    all() {
      if (mirror.failure) throw new Error(mirror.failure.message);
      return mirror.synced ? mirror.values() : undefined;
    },
    write: (name, stored, spec) =>
      stored
        ? client.update(DRIFT_NOTICES, { ...stored, spec }).catch(ignoring(404, 409))
        : client.create(DRIFT_NOTICES, recordOf(name, spec)).catch(ignoring(409)),
    remove: ({ metadata }) =>
      client
        .delete(DRIFT_NOTICES, metadata, { preconditions: { resourceVersion: metadata.resourceVersion } })
        .catch(ignoring(404, 409)),
    close: () => mirror.stop(),
  };
}

/** With no gate to tell, the notices serve only the metric. */
export function noticesInMemory(): NoticeStore {
  const records = new Map<string, DriftNotice>();
  let listed: DriftNotice[] | undefined;
  return {
    all() {
      listed ??= [...records.values()];
      return listed;
    },
    async write(name, _, spec) {
      records.set(name, recordOf(name, spec));
      listed = undefined;
    },
    async remove({ metadata }) {
      records.delete(metadata.name);
      listed = undefined;
    },
    close() {},
  };
}
