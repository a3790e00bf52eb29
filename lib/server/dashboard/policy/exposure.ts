import type { GuardedCluster } from "@/lib/admission/guard/guarded-cluster";
import { dataText } from "@/lib/admission/guard/losses";
import { NO_FLEET, planHelmUninstall } from "@/lib/analysis/pending/attempt-plans";
import { counted, present } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { releaseOf } from "@/lib/fleet/release-name";
import { addressText } from "@/lib/kube/object";
import { CLAIMS, CRDS } from "@/lib/kube/resources";
import { cause } from "@/lib/plan/causes/cause";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import { refOf } from "@/lib/plan/object-outcomes";
import type { Reading } from "@/lib/plan/plan";
import { planRemoval } from "@/lib/plan/removal";
import { isBoundClaim, storageOf } from "@/lib/plan/storage";
import type { Plan } from "@/lib/plan/types";
import { labelsThatCount } from "@/lib/policy/cluster-labels";
import { rulingOf } from "@/lib/policy/ruling";
import type { PolicySettings } from "@/lib/policy/terms";
import type { CrdRow } from "@/lib/server/views/guard";

/** The data that a policy's exceptions leave open to loss, a sentence each. All pure. */

/** Each costs a reading of the whole cluster, or a plan. */
export const MOST_CLUSTERS = 10;
const MOST_CRDS = 100;

const SUPPOSED = cause("supposed", [], { text: "", summary: "", remedy: "" });

/** A volume counts even where an uninstall would keep it, since an upgrade can still destroy it. */
const dataOf = (index: ClusterIndex, { objects }: Plan) =>
  dataText(
    index,
    objects.filter(({ outcome, storage }) => outcome === "destroyed" || storage),
  );

function passesDataLoss(terms: PolicySettings, fleet: Fleet, cluster: string, release: string) {
  // The present labels, since earlier ones soon stop counting.
  const labelsOf = (id: string) => labelsThatCount(fleet, id, Date.now()).slice(0, 1);
  const nothing = { bundle: "", objects: [], hooks: [], notes: [], unknowns: [], cause: SUPPOSED };
  const plan: Plan = { ...nothing, cluster, release, action: "uninstall", basis: "cluster", risk: "data-loss" };
  return Boolean(rulingOf({ own: new Map(), otherwise: terms, version: "", labelsOf }, { plans: [plan] }).passes);
}

/** By cluster, the releases whose data loss the gate would not hold. */
export const exemptReleases = (terms: PolicySettings, fleet: Fleet, clusters: string[]) =>
  clusters
    .toSorted()
    .map((cluster) => {
      const releases = fleet.deploymentsOn(cluster).map((deployment) => addressText(releaseOf(deployment)));
      return { cluster, releases: releases.filter((release) => passesDataLoss(terms, fleet, cluster, release)) };
    })
    .filter(({ releases }) => releases.length);

type Exempt = ReturnType<typeof exemptReleases>;

function exposedOn({ cluster, releases }: Exempt[number], reading: Reading) {
  if ("unread" in reading)
    return [`The data of ${counted(releases.length, "release")} on ${cluster} is unknown: ${reading.unread}`];
  const known = reading.installed.readable
    .filter((release) => releases.includes(addressText(release)))
    .map((release) => {
      const data = dataOf(reading, planHelmUninstall({ fleet: NO_FLEET, cluster }, release, reading, SUPPOSED));
      return data && `${addressText(release)} on ${cluster}: ${data}.`;
    });
  const [gap] = reading.inventory.gaps;
  return present([...known, gap && `There may be more on ${cluster}: ${gap}`]);
}

export function exposedByGate(exempt: Exempt, read: (cluster: string) => Reading) {
  const rest = exempt.length - MOST_CLUSTERS;
  return present([
    ...exempt.slice(0, MOST_CLUSTERS).flatMap((one) => exposedOn(one, read(one.cluster))),
    rest > 0 && `The policy also exempts releases on ${counted(rest, "more cluster")}, whose data is not listed.`,
  ]);
}

function exposedByCrd(index: ClusterIndex, { id, objects }: CrdRow) {
  const target = index.find(CRDS, { name: id });
  const plan = target && planRemoval({ cluster: "", target, cause: SUPPOSED }, index);
  const lost = plan?.objects.filter(({ outcome, kind }) => outcome === "destroyed" && kind !== CRDS.kind) ?? [];
  return `Deleting ${id} would destroy ${(objects && dataText(index, lost)) || "objects that could not be listed"}.`;
}

/** `allowed` has the CRDs that the policy lets go with their objects. */
export function exposedByGuard({ index, policy }: GuardedCluster, allowed: CrdRow[]) {
  const claims = (policy.guardsVolumes ? [] : index.all(CLAIMS).filter(isBoundClaim)).map((claim) => ({
    ...refOf(claim),
    storage: storageOf(index, claim),
  }));
  return present([
    claims.length > 0 && `Outside an uninstall, nothing guards ${dataText(index, claims)}.`,
    ...allowed.slice(0, MOST_CRDS).map((row) => exposedByCrd(index, row)),
    allowed.length > MOST_CRDS && `The policy also allows deleting ${counted(allowed.length - MOST_CRDS, "more CRD")}.`,
  ]);
}
