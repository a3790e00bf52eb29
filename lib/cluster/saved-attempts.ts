import { oncePer } from "@/lib/base/memo";
import { ATTEMPTS } from "@/lib/holds/records";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { isA, migrated } from "@/lib/kube/object";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import type { SeenAttempt } from "./guards";
import type { Source } from "./source";

/** The attempts in a snapshot, of the clusters that had a guard. Older snapshots have only their metadata. */
export const savedAttempts = oncePer((source: Source): SeenAttempt[] =>
  source
    .fleet()
    .clusterIds()
    .flatMap((cluster) => {
      const objects = source.cluster(cluster).saved ?? [];
      if (!objects.some((object) => isA(object, VALIDATING_WEBHOOKS) && object.metadata.name === GUARD_NAME)) return [];
      return objects.flatMap((attempt) =>
        isA(attempt, ATTEMPTS) && attempt.status ? { cluster, attempt: migrated(ATTEMPTS, attempt) } : [],
      );
    }),
);
