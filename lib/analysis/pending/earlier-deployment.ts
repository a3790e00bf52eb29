import type { Source } from "@/lib/cluster/source";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { holdsOn, refTo } from "@/lib/holds/ancestors";
import { HOLDS } from "@/lib/holds/records";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Plan } from "@/lib/plan/types";

/** What the gate's records tell of a cluster that cannot be read: that a bundle was on it before. */

/** Any other kind may stand for data that outlives it, as a StatefulSet's claims or a retained volume do. */
const STATELESS =
  /^(Deployment|ReplicaSet|Pod|(Cron)?Job|Service(Account)?|Endpoint(s|Slice)|Ingress|ConfigMap|Secret|(Cluster)?Role(Binding)?|NetworkPolicy|PodDisruptionBudget|HorizontalPodAutoscaler)$/;

export const leavesNothing = (plans: Plan[]) =>
  plans.every(
    ({ objects }) => objects.length && objects.every(({ kind, outcome }) => isGone(outcome) && STATELESS.test(kind)),
  );

/** Whether an earlier deployment of this name on this cluster was kept, or may have left something behind. */
export const mayHaveLeftovers = (source: Source, { metadata, status }: BundleDeployment) =>
  !status?.release &&
  holdsOn(source.all(HOLDS), refTo(BUNDLE_DEPLOYMENTS, metadata)).some(
    ({ spec, status: { phase, plans } }) =>
      spec.target.uid !== metadata.uid && !(phase === "Deleted" && plans?.leavesNothing),
  );
