import { present, someOf } from "@/lib/base/collections";
import type { ReleaseRecord } from "@/lib/helm/release";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CLAIMS, SECRETS, type Workload } from "@/lib/kube/resources";
import { soundsLikeCredential } from "@/lib/masking/credential-names";
import { secretLeaves } from "@/lib/masking/secret-values";
import { mountsOf } from "./mounts";
import { described, type ObjectOutcomes } from "./object-outcomes";
import { referencesOfPods } from "./references/of-pods";
import { entriesOf } from "./upgrade/entries";
import { isWorkloadKind } from "./workloads";

export const SAVE_IT_FIRST = "Save the Secret first.";

/** Whether the data outlives the workload: a StatefulSet's claims, a kept claim, or a retained volume. */
function leavesData(outcomes: ObjectOutcomes, workload: KubeObject) {
  const { namespace } = workload.metadata;
  const deletesClaims = (workload as Workload).spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === "Delete";
  return mountsOf(workload).some(({ claim, isFromTemplate }) =>
    isFromTemplate
      ? !deletesClaims && !outcomes.goes({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace ?? "" } })
      : !claim || outcomes.outcomeOf({ ...CLAIMS, metadata: { namespace, name: claim } }) !== "destroyed",
  );
}

/** A value that is in neither the release's values nor the chart's defaults comes from the chart itself. */
function generatedKeys(secret: KubeObject, { config, chart }: ReleaseRecord) {
  const given = secretLeaves([config, chart.values], true).map((text) => Buffer.from(text).toString("latin1"));
  return Object.entries(entriesOf(secret))
    .filter(([key, value]) => soundsLikeCredential(key) && /^[\x21-\x7e]{8,}$/.test(value))
    .filter(([, value]) => !given.some((text) => text === value || (text.length >= 8 && value.includes(text))))
    .map(([key]) => key);
}

/** For an uninstall. `stored` is the release's manifest, whose Secrets have their values. */
export function lostPasswordNotes(outcomes: ObjectOutcomes, record: ReleaseRecord, stored: KubeObject[]): string[] {
  const keepers = stored.filter(
    (object) => isWorkloadKind(object) && outcomes.goes(object) && leavesData(outcomes, object),
  );
  const secrets = stored.filter((object) => isA(object, SECRETS) && outcomes.goes(object));
  return present(
    secrets.map((secret) => {
      const users = keepers.filter((workload) =>
        referencesOfPods(workload).some(({ type, name }) => type === SECRETS && name === secret.metadata.name),
      );
      const keys = users.length ? generatedKeys(secret, record) : [];
      return (
        keys.length > 0 &&
        `${described(secret)} goes with the only copy of ${someOf(keys)}, which is not in the release's values, while the data of ${someOf(users.map(described))} stays. A new install would find that data and may not have its password. ${SAVE_IT_FIRST}`
      );
    }),
  );
}
